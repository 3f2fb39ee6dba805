"""Finds the cells that the ground holds up, for `collapse`. Cells and rows are as in regions.py."""

import numpy as np

from voxca.automata.sandbox.parts import FRAME, GROUND, HEAP
from voxca.automata.sandbox.regions import ABOVE, BELOW, OUTSIDE, UNKNOWN, beside
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array

_HELD = 4
"""Added to the part of a cell that is known to be held up."""


@serial
def hold_up(parts: Array, rows: Array, depth: int) -> Array:
    """Marks, in `parts`, what the ground in these bricks holds up. Returns the cells that were in doubt.

    Cells that an earlier call has marked, among fewer bricks, stay marked.
    """
    edge = [0][:0]
    for first in range(0, len(parts), BRICK):  # most cells rest on one that is held, which comes earlier
        below, unsure = beside(rows, depth, first, BELOW)[0], False
        for x in range(BRICK):
            unsure |= GROUND < parts[first + x] < _HELD
        for x in range(BRICK * unsure):
            if GROUND < parts[first + x] < _HELD:
                if below == OUTSIDE or (below >= 0 and _is_held(parts[below + x])):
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
            for direction in range(27) if frame else range(ABOVE, ABOVE + 1):
                to = beside(rows, depth, at, direction)[0]
                if to >= 0 and (parts[to] == FRAME or (parts[to] == HEAP and direction == ABOVE)):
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
    for direction in range(27) if parts[at] == FRAME else range(BELOW, BELOW + 1):
        to = beside(rows, depth, at, direction)[0]
        if to >= 0 and _is_held(parts[to]) and (parts[to] != HEAP + _HELD or direction == BELOW):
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
            upright = direction in (BELOW, ABOVE)
            if parts[at] == FRAME or upright:
                to, way = beside(rows, depth, at, direction)
                unknown[at // volume, way] |= to == UNKNOWN
                if to >= 0 and not loose[to] and (parts[to] == FRAME or (upright and parts[to] == HEAP)):
                    loose[to] = True
                    edge.append(to)
    return loose, unknown
