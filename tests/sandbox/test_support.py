"""The search for what hangs, on cells that come from no sandbox."""

import itertools

import numpy as np
import pytest

from tests.sandbox.scenes import cubes
from voxca.automata.sandbox.collapse import hanging
from voxca.automata.sandbox.parts import EMPTY, FRAME, GROUND, HEAP


def hangs(parts):
    """Spreads the support of the ground a cell at a time, through the whole of a dense array."""
    held = parts == GROUND
    held[:, 0] = parts[:, 0] != EMPTY
    while True:
        padded, frames = np.pad(held, 1), np.pad(held & (parts != HEAP), 1)
        now = held | (parts != EMPTY) & padded[1:-1, :-2, 1:-1]
        for corner in itertools.product(range(3), repeat=3):
            now |= (parts == FRAME) & frames[tuple(map(slice, corner, np.add(corner, parts.shape)))]
        if np.array_equal(now, held):
            return (parts == FRAME) & ~held
        held = now


@pytest.mark.parametrize("frames", [0.06, 0.1, 0.14])
def test_what_hangs_is_what_the_ground_does_not_reach(frames):
    shares = [0.799 - frames, 0.001, frames, 0.2]
    parts = (
        np.random.default_rng(0).choice([EMPTY, GROUND, FRAME, HEAP], (20, 40, 35), p=shares).astype(np.uint8)
    )
    expected, every = cubes(hangs(parts)), np.arange(18)
    assert expected.any() and not expected[cubes(parts) == FRAME].all()
    for suspects in (every, every[4:5]):
        bricks, loose = hanging((35, 40, 20), suspects, lambda bricks: cubes(parts)[bricks])
        found = np.zeros_like(expected)
        found[bricks] = loose
        assert np.array_equal(found[suspects], expected[suspects]) and not (found & ~expected).any()
