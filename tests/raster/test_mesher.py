import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxca.render.mesher import mesh_volume

sides = st.sampled_from([1, 2, 5, 63, 64, 65, 70, 129])


def exposed(types):
    """[face, z, y, x]: the type of each cell whose neighbour on that side is empty."""
    solid = np.pad(types != 0, 1)
    return np.stack(
        [types * ~np.roll(solid, shift, axis)[1:-1, 1:-1, 1:-1] for axis in (2, 1, 0) for shift in (1, -1)]
    )


def painted(types, greedy):
    """The same from the quads. They are summed, so that an overlap shows."""
    faces = np.zeros((6, *types.shape), int)
    for origin, quads in mesh_volume(types, greedy):
        for cell, kind, (w, h, d), face in quads.tolist():
            x, y, z = np.add(origin, cell)
            faces[face, z : z + d, y : y + h, x : x + w] += kind
    return faces


@given(sides, sides, st.integers(0, 2), st.sampled_from([0.05, 0.5, 0.97]), st.booleans())
def test_quads_cover_each_exposed_face_once(long, other, axis, density, greedy):
    rng = np.random.default_rng(long * other)
    shape = np.roll([long, min(other, 66), 2], axis)
    types = (rng.choice([1, 1, 1, 1, 1, 1, 1, 255], shape) * (rng.random(shape) < density)).astype(np.uint8)
    assert np.array_equal(painted(types, greedy), exposed(types))


@pytest.mark.parametrize(("greedy", "count"), [(False, 6 * 64 * 64), (True, 6)])
def test_a_full_chunk(greedy, count):
    assert sum(len(quads) for _, quads in mesh_volume(np.ones((64, 64, 64)), greedy)) == count


def test_any_memory_layout_gives_the_same_faces():
    types = np.random.default_rng(1).integers(0, 3, (3, 70, 9), np.uint8).T
    assert np.array_equal(painted(types, False), exposed(types))
