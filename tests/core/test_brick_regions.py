"""Each way of reading `Bricks`, against the same done to a dense array."""

import tracemalloc
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from voxca.core.bricks import Bricks
from voxca.core.grid import Box

MARGIN = 100
corners = st.tuples(*[st.integers(-20, 50)] * 3)
sizes = st.tuples(*[st.sampled_from([1, 5, 16, 17, 32, 45])] * 3)


@st.composite
def arrays(draw):
    """An array with a uniform part and scattered cells, and its bricks, with rubbish past its edges."""
    shape, rng = draw(sizes), np.random.default_rng(draw(st.integers(0, 99)))
    array = np.zeros(shape, np.uint8)
    array[:16, 16:32, : draw(st.sampled_from([0, 16, 20]))] = 7
    array[rng.random(shape) < draw(st.sampled_from([0, 0.0005, 0.3]))] = 3
    packed = Bricks.pack(array)
    data = packed.data.copy()
    for axis, place in enumerate(np.unravel_index(packed.index, packed.grid)):
        data.swapaxes(1, axis + 1)[place == shape[axis] // 16, shape[axis] % 16 :] = 99
    return array, replace(packed, data=data)


def cut(array, low, size, outside):
    padded = np.pad(array, MARGIN, constant_values=outside)
    return padded[
        tuple(slice(MARGIN + a, MARGIN + a + n) for a, n in zip(low[::-1], size[::-1], strict=True))
    ]


@given(arrays(), corners, sizes, st.sampled_from([0, 7]))
def test_a_region_and_a_move(both, low, size, outside):
    array, bricks = both
    wanted = cut(array, low, size, outside)
    assert np.array_equal(bricks.region(Box(low, tuple(np.add(low, size))), outside), wanted)
    assert np.array_equal(bricks.moved(tuple(np.negative(low)), size, outside).unpack(), wanted)


def test_a_large_region():
    array = np.random.default_rng(0).integers(0, 9, (130, 100, 140), np.uint8)
    assert np.array_equal(
        Bricks.pack(array).region(Box((3, -5, 9), (133, 90, 125))), cut(array, (3, -5, 9), (130, 95, 116), 0)
    )


def test_a_move_by_whole_bricks():
    array = np.random.default_rng(0).integers(0, 9, (32, 32, 48), np.uint8)
    array[:16, :16] = 5
    moved = Bricks.pack(array).moved((-16, 0, 16), (48, 16, 64))
    assert np.array_equal(moved.unpack(), cut(array, (16, 0, -16), (48, 16, 64), 0))


@given(arrays())
def test_bounds_cells_and_tiles(both):
    array, bricks = both
    points = np.argwhere(array)[:, ::-1]
    box = Box(tuple(points.min(axis=0)), tuple(points.max(axis=0) + 1)) if len(points) else None
    assert bricks.bounds() == box
    assert np.array_equal(bricks.at(points), array[array > 0])
    from_cells, from_tiles = np.zeros((2, *array.shape), np.uint8)
    for places, values in bricks.cells():
        from_cells[*places.T[::-1]] = values
    for tile in bricks.tiles(32):
        from_tiles[tile.slices] = bricks.region(tile)
    assert np.array_equal(from_cells, array) and np.array_equal(from_tiles, array)


def test_packing_and_unpacking_take_little_beyond_their_result():
    array = np.random.default_rng(0).integers(0, 9, (250, 250, 500), np.uint8)
    tracemalloc.start()
    packed = Bricks.pack(array)
    assert tracemalloc.get_traced_memory()[1] < 1.25 * packed.nbytes
    tracemalloc.reset_peak()
    packed.unpack()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < packed.nbytes + 1.25 * array.nbytes


@given(arrays(), st.integers(0, 40))
def test_setting_cells_leaves_the_original_alone(both, count):
    array, bricks = both
    cells = np.random.default_rng(count).permutation(array.size)[:count]
    wanted, values = array.copy(), np.arange(len(cells), dtype=np.uint8)
    wanted.flat[cells] = values
    points = np.stack(np.unravel_index(cells, array.shape)[::-1], axis=1)
    assert np.array_equal(bricks.with_cells(points, values).unpack(), wanted)
    assert np.array_equal(bricks.unpack(), array)
