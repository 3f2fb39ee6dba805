"""Finds joined cells among some bricks, on the host. A cell is a flat index into [brick, z, y, x]."""

import numpy as np

from voxca.compute.backends import open_device
from voxca.compute.jit import inline, serial
from voxca.compute.store.cubes import cubes_of
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Point, Size, brick_counts
from voxca.core.mask import Mask

OUTSIDE = -1
UNKNOWN = -2
_STEPS = np.ascontiguousarray(np.indices((3, 3, 3)).reshape(3, 27).T - 1)
"""[direction, (z, y, x)]"""
BELOW, ABOVE = 10, 16
_FACES = (4, BELOW, 12, 14, ABOVE, 22)
_FILL_BYTES = 4
"""For each cell that a fill might reach."""


def neighbours(size: Size, bricks: Array) -> tuple[Array, Array]:
    """For some bricks, ascending, and each of the 27 directions: the brick there, and its row among them."""
    counts = brick_counts(size)[::-1]
    places = np.array(np.unravel_index(bricks, counts))[..., None] + _STEPS.T[:, None]
    inside = ((places >= 0) & (places < np.reshape(counts, (3, 1, 1)))).all(axis=0)
    near = np.ravel_multi_index(tuple(places), counts, mode="clip")
    rows = np.searchsorted(bricks, near).clip(max=len(bricks) - 1)
    return near, np.where(inside, np.where(bricks[rows] == near, rows, UNKNOWN), OUTSIDE)


def of_type(types: Bricks, start: Point) -> Mask:
    """The cells of one type that join `start` face to face."""
    wanted = types.at(np.array([start]))[0]
    bricks = np.union1d(np.flatnonzero(types.fill == wanted), types.index)
    depth = 1 if types.shape[0] == 1 else BRICK
    open_device("cpu").require(len(bricks) * BRICK**3 * _FILL_BYTES, "the fill")
    passable = cubes_of(types.mapped((np.arange(256) == wanted).astype(np.uint8)), bricks)[:, :depth]
    places, within = np.divmod(start[::-1], BRICK)
    row = np.searchsorted(bricks, np.ravel_multi_index(tuple(places), types.grid))
    first = int(np.ravel_multi_index((row, *within), passable.shape))
    reached = _fill(passable.ravel(), neighbours(types.size, bricks)[1], depth, first).reshape(passable.shape)
    touched = reached.any(axis=(1, 2, 3))
    return Mask(
        types.size, bricks[touched], np.pad(reached[touched], ((0, 0), (0, BRICK - depth), (0, 0), (0, 0)))
    )


@inline
def beside(rows: Array, depth: int, at: int, direction: int) -> tuple[int, int]:
    """The cell in one of the 27 directions, or OUTSIDE or UNKNOWN; and the direction of its brick."""
    bits = 12 if depth > 1 else 8
    x, y = (at & 15) + _STEPS[direction, 2], (at >> 4 & 15) + _STEPS[direction, 1]
    z = (at >> 8 & depth - 1) + _STEPS[direction, 0]
    way = (z >> bits - 8) * 9 + (y >> 4) * 3 + (x >> 4) + 13
    row = rows[at >> bits, way]
    return row if row < 0 else row << bits | (z & depth - 1) << 8 | (y & 15) << 4 | x & 15, way


@serial
def _fill(passable: Array, rows: Array, depth: int, start: int) -> Array:
    """The passable cells that join `start` face to face."""
    reached, edge = np.zeros(len(passable), np.bool_), [start]
    reached[start] = True
    while edge:
        at = edge.pop()
        for direction in _FACES:
            to = beside(rows, depth, at, direction)[0]
            if to >= 0 and passable[to] and not reached[to]:
                reached[to] = True
                edge.append(to)
    return reached
