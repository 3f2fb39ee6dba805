"""Finds joined cells among some bricks, on the host. A cell is a flat index into [brick, z, y, x]."""

import numpy as np

from voxca.automata.sandbox.collapse import FRAME, GROUND, LOAD
from voxca.compute.backends import open_device
from voxca.compute.jit import inline, serial
from voxca.compute.store.cubes import cubes_of
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Point, Size, brick_counts
from voxca.core.mask import Mask

_OUTSIDE = -1
_UNKNOWN = -2
_STEPS = np.ascontiguousarray(np.indices((3, 3, 3)).reshape(3, 27).T - 1)
"""[direction, (z, y, x)]"""
_BELOW, _ABOVE = 10, 16
_FACES = (4, _BELOW, 12, 14, _ABOVE, 22)
_FILL_BYTES = 4
"""For each cell that a fill might reach."""
_HELD = 4
"""Added to the part of a cell that is known to be held up."""


def neighbours(size: Size, bricks: Array) -> tuple[Array, Array]:
    """For some bricks, ascending, and each of the 27 directions: the brick there, and its row among them."""
    counts = brick_counts(size)[::-1]
    places = np.array(np.unravel_index(bricks, counts))[..., None] + _STEPS.T[:, None]
    inside = ((places >= 0) & (places < np.reshape(counts, (3, 1, 1)))).all(axis=0)
    near = np.ravel_multi_index(tuple(places), counts, mode="clip")
    rows = np.searchsorted(bricks, near).clip(max=len(bricks) - 1)
    return near, np.where(inside, np.where(bricks[rows] == near, rows, _UNKNOWN), _OUTSIDE)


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
def _beside(rows: Array, depth: int, at: int, direction: int) -> tuple[int, int]:
    """The cell in one of the 27 directions, or _OUTSIDE or _UNKNOWN; and the direction of its brick."""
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
            to = _beside(rows, depth, at, direction)[0]
            if to >= 0 and passable[to] and not reached[to]:
                reached[to] = True
                edge.append(to)
    return reached


@serial
def hold_up(parts: Array, rows: Array, depth: int) -> Array:
    """Marks, in `parts`, what the ground in these bricks holds up. Returns the cells that were in doubt.

    Cells that an earlier call has marked, among fewer bricks, stay marked.
    """
    edge = [0][:0]
    for first in range(0, len(parts), BRICK):  # most cells rest on one that is held, which comes earlier
        below, unsure = _beside(rows, depth, first, _BELOW)[0], False
        for x in range(BRICK):
            unsure |= GROUND < parts[first + x] < _HELD
        for x in range(BRICK * unsure):
            if GROUND < parts[first + x] < _HELD:
                if below == _OUTSIDE or (below >= 0 and _is_held(parts[below + x])):
                    parts[first + x] += _HELD
                else:
                    edge.append(first + x)
    searched = np.array(edge)
    # A cell is held if it leans on one that is. Then those that lean on it are held too.
    for start in searched:
        edge = [start for _ in range(_leans(parts, rows, depth, start))]
        parts[start] += _HELD * len(edge)
        while edge:
            at = edge.pop()
            frame = parts[at] == FRAME + _HELD
            for direction in range(27) if frame else range(_ABOVE, _ABOVE + 1):
                to = _beside(rows, depth, at, direction)[0]
                if to >= 0 and (parts[to] == FRAME or (parts[to] == LOAD and direction == _ABOVE)):
                    parts[to] += _HELD
                    edge.append(to)
    return searched


@inline
def _is_held(part: int) -> bool:
    return part == GROUND or part >= _HELD


@inline
def _leans(parts: Array, rows: Array, depth: int, at: int) -> bool:
    """Whether a cell that is not known to be held has a neighbour that holds it."""
    if parts[at] >= _HELD:
        return False
    for direction in range(27) if parts[at] == FRAME else range(_BELOW, _BELOW + 1):
        to = _beside(rows, depth, at, direction)[0]
        if to >= 0 and _is_held(parts[to]) and (parts[to] != LOAD + _HELD or direction == _BELOW):
            return True
    return False


@serial
def unheld(parts: Array, rows: Array, depth: int, searched: Array, suspect: Array) -> tuple[Array, Array]:
    """After `hold_up`: the cells that nothing holds, and that join one of the suspect bricks.

    Also gives, for each brick and direction, whether they reach a brick that is not known.
    """
    volume = depth * BRICK**2
    loose, unknown = np.zeros(len(parts), np.bool_), np.zeros(rows.shape, np.bool_)
    edge = [at for at in searched if parts[at] < _HELD and suspect[at // volume]]
    for at in edge:
        loose[at] = True
    while edge:
        at = edge.pop()
        for direction in range(27):
            upright = direction in (_BELOW, _ABOVE)
            if parts[at] == FRAME or upright:
                to, way = _beside(rows, depth, at, direction)
                unknown[at // volume, way] |= to == _UNKNOWN
                if to >= 0 and not loose[to] and (parts[to] == FRAME or (upright and parts[to] == LOAD)):
                    loose[to] = True
                    edge.append(to)
    return loose, unknown
