"""Takes what a plot proposes into the world: only cells that are free, and only if they join the tree."""

import numpy as np

from voxca.automata.landscape.matter.cells import (
    OWNER_AT,
    PAGE,
    SHED,
    SHED_AT,
    HostCells,
    brick_at,
    cell_in,
    int64,
    is_free,
    is_inside,
    put_row,
    taken,
    trait_of,
    word_at,
)
from voxca.automata.landscape.matter.traits import BURNT, FREE, LEAF, WOOD
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Point, Size

_DEEPEST_ROOT = 3
"""Cells by which wood at the level of the foot reaches down to ground that falls away."""
_NOTHING, _TAKEN = 0, -1

Proposal = tuple[Array, Array, Size, Point]
"""What a plot proposes: its table of pages, their types, its size, and its low corner in the world."""


@serial
def graft(
    cells: HostCells, number: int, foot: Point, bare: bool, kinds: Array, plot: Proposal, changed: Array
) -> Array:
    """The cells of a tree that change. `changed` are its plot's, each as a brick and a place in that."""
    table, _, (width, height, _), (left, bottom, front) = plot
    parts = np.empty(len(kinds), np.int64)
    for n in range(len(kinds)):
        parts[n] = trait_of(cells, kinds[n]) & (WOOD | LEAF)
    room = 2 * len(changed) + PAGE
    while True:
        found = np.empty((len(changed) + room, 4), np.int64)
        for n in range(len(changed)):
            at, column = changed[n] % PAGE, changed[n] // PAGE // (width // BRICK)
            x = left + changed[n] // PAGE % (width // BRICK) * BRICK + (at & 15)
            y = bottom + column % (height // BRICK) * BRICK + (at >> 4 & 15)
            put_row(found, n, x, y, front + column // (height // BRICK) * BRICK + (at >> 8), 0)
        end = _find(
            cells, number, plot, parts, np.zeros(len(table) * PAGE // 8, np.uint8), found, len(changed)
        )
        if end < len(found):
            break
        room *= 4

    level = 0
    for n in range(len(changed), end):
        level += found[n, 1] == foot[1]
    rows, count = np.empty((end - len(changed) + _DEEPEST_ROOT * level, 4), np.int64), 0
    for n in range(len(changed), end):
        x, y, z, kind = found[n, 0], found[n, 1], found[n, 2], found[n, 3]
        if parts[kind] != WOOD and x == foot[0] and y == foot[1] and z == foot[2]:
            continue
        word = (kind << SHED_AT if bare and parts[kind] == LEAF else kinds[kind]) | number << OWNER_AT
        count = put_row(rows, count, x, y, z, word if kind else taken(word_at(cells, x, y, z)))
        # A rule grows as if on a level floor. On a slope, its lowest wood is drawn down to the ground.
        gap = 0
        while (
            parts[kind] == WOOD
            and y == foot[1]
            and gap <= _DEEPEST_ROOT
            and is_free(cells, x, y - gap - 1, z)
        ):
            gap += 1
        for down in range(gap if gap <= _DEEPEST_ROOT else 0):
            count = put_row(rows, count, x, y - down - 1, z, word)
    return rows[:count]


@inline
def _part(cells: HostCells, number: int, x: int, y: int, z: int) -> int:
    """WOOD or LEAF for a cell of this tree; otherwise whether it is _TAKEN."""
    word = word_at(cells, x, y, z)
    owner, trait = word >> OWNER_AT, trait_of(cells, word)
    if owner == number and trait & FREE:
        return LEAF if word & SHED else _TAKEN
    if owner == number and trait & (WOOD | LEAF) and not trait & BURNT:
        return trait & (WOOD | LEAF)
    return _NOTHING if is_inside(cells.size, x, y, z) and not owner and trait & FREE else _TAKEN


@inline
def _touches(cells: HostCells, number: int, parts: int, x: int, y: int, z: int) -> bool:
    for way in range(27):
        part = _part(cells, number, x + way % 3 - 1, y + way // 3 % 3 - 1, z + way // 9 - 1)
        if part > 0 and part & parts:
            return True
    return False


@inline
def _find(
    cells: HostCells, number: int, plot: Proposal, parts: Array, seen: Array, found: Array, changed: int
) -> int:
    """After the cells that have changed, lists (x, y, z, type) in three phases: its own cells that change;
    new wood, which joins wood and may replace a leaf; and new leaves, which join either. New cells are sought
    among those that have changed, and then round each that has been found. Returns the end of the list."""
    table, types, size, (left, bottom, front) = plot
    count = first_new = changed
    for phase in range(3):
        part = (_NOTHING, WOOD, LEAF)[phase]
        row, first_new = 0, count if phase == 1 else first_new
        while row < (count if phase else changed):
            reach = int(row >= changed)
            for z in range(found[row, 2] - reach, found[row, 2] + reach + 1):
                for y in range(found[row, 1] - reach, found[row, 1] + reach + 1):
                    for x in range(found[row, 0] - reach, found[row, 0] + reach + 1):
                        if not is_inside(size, x - left, y - bottom, z - front):
                            continue
                        brick = brick_at(size, x - left, y - bottom, z - front)
                        kind, at = types[cell_in(table[brick], x, y, z)], cell_in(int64(brick), x, y, z)
                        if (phase and parts[kind] != part) or seen[at >> np.uint64(3)] >> (x & 7) & 1:
                            continue
                        now = _part(cells, number, x, y, z)
                        if phase:
                            wanted = now == _NOTHING or (now == LEAF and part == WOOD)
                            wanted = wanted and (reach == 1 or _touches(cells, number, WOOD | part, x, y, z))
                        else:
                            wanted = now == WOOD or (now == LEAF and parts[kind] != WOOD)
                        if wanted and count < len(found):
                            seen[at >> np.uint64(3)] |= 1 << (x & 7)
                            count = put_row(found, count, x, y, z, kind)
            row = first_new if phase and row + 1 == changed else row + 1
    return count
