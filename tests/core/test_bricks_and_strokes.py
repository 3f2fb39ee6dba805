import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from voxca.core.bricks import Bricks
from voxca.core.tools import Stroke

sides = st.tuples(*[st.integers(1, 40)] * 3)
points = st.tuples(*[st.integers(0, 29)] * 3)


@given(sides, st.sampled_from(["u1", "i4", "f4"]), st.sampled_from([0, 0.001, 1]), st.integers(0, 1))
def test_bricks_keep_every_bit(shape, dtype, density, background):
    rng = np.random.default_rng(0)
    array = np.where(rng.random(shape) < density, rng.integers(0, 200, shape), background).astype(dtype)
    array[-1, -1, -1] = -0.0
    assert Bricks.pack(array).unpack().tobytes() == array.tobytes()


def test_uniform_bricks_take_one_value_each():
    array = np.zeros((64, 64, 70), np.uint8)
    array[:32], array[40, 40, 69] = 7, 1
    packed = Bricks.pack(array)
    assert packed.index.tolist() == [(2 * 4 + 2) * 5 + 4]
    assert packed.nbytes < 2 * 16**3


@given(points, points, st.sampled_from([0, 1, 2.5]))
def test_a_stroke_joins_its_ends_with_no_gap(start, end, radius):
    box, mask = Stroke("any", start, end, radius).cells((30, 30, 30))
    world = np.zeros((30, 30, 30), bool)
    world[box.slices] = mask
    assert world[start[::-1]] and world[end[::-1]]
    assert ndimage.label(world, np.ones((3, 3, 3)))[1] == 1


@given(
    st.tuples(*[st.integers(-20, 170)] * 6),
    st.sampled_from([0, 1, 2.5, 30]),
    st.sampled_from(["line", "box"]),
)
def test_a_stroke_has_the_same_cells_brick_by_brick(ends, radius, shape):
    size = (150, 70, 131)
    stroke = Stroke("tool", ends[:3], ends[3:], radius, shape)
    whole, bricked = np.zeros((2, *size[::-1]), bool)
    box, chosen = stroke.cells(size)
    whole[box.slices] = chosen
    for box, chosen in stroke.mask(size).pieces():
        bricked[box.slices] = chosen
    assert np.array_equal(bricked, whole)


def test_a_long_thin_line_costs_what_it_paints():
    tracemalloc.start()
    mask = Stroke("tool", (0, 0, 0), (383, 383, 383), 1).mask((384, 384, 384))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert mask.cells.sum() > 384
    assert peak < 20e6
