"""Takes what a plot proposes into the world: only cells that are free, and only if they join the tree."""

import numpy as np

from voxca.automata.landscape.paged import Cells, value_at
from voxca.automata.landscape.traits import BEARS, BURNT, FREE, LEAF, WOOD
from voxca.compute.jit import inline, serial
from voxca.core.grid import Array, Point, Size

_DEEPEST_ROOT = 3
"""Cells by which wood at the level of the foot reaches down to ground that falls away."""
_NOTHING, _TAKEN = 0, -1
World = tuple[Cells, Cells, Cells, Array, Size]
"""The codes, the owners, the shed leaves, the traits and the size of a `Land`."""


@inline
def _part(world: World, number: int, x: int, y: int, z: int) -> int:
    """WOOD or LEAF for a cell of this tree; otherwise whether it is _TAKEN."""
    codes, owners, shed, traits, size = world
    owner, trait = value_at(owners, x, y, z), traits[value_at(codes, x, y, z)]
    if owner == number and value_at(shed, x, y, z):
        return LEAF if trait & FREE else _TAKEN
    if owner == number and trait & (WOOD | LEAF) and not trait & BURNT:
        return trait & (WOOD | LEAF)
    inside = 0 <= x < size[0] and 0 <= y < size[1] and 0 <= z < size[2]
    return _NOTHING if inside and not owner and trait & FREE else _TAKEN


@inline
def _touches(world: World, number: int, parts: int, x: int, y: int, z: int) -> bool:
    for way in range(27):
        part = _part(world, number, x + way % 3 - 1, y + way // 3 % 3 - 1, z + way // 9 - 1)
        if part > 0 and part & parts:
            return True
    return False


@serial
def graft(
    world: World, number: int, foot: Point, proposed: Cells, shift: Array, changed: Array, parts: Array
) -> Array:
    """[n, (x, y, z, type)]: the cells of a tree that change. Type 0 means that it gives the cell up.

    `changed` are cells of its plot, and `parts` says of each type whether it is WOOD or LEAF.
    """
    found, seen = [(0, 0, 0, 0)][:0], {(-1, -1, -1)}
    for n in range(len(changed)):
        kind = int(value_at(proposed, changed[n, 0], changed[n, 1], changed[n, 2]))
        x, y, z = changed[n, 0] - shift[0], changed[n, 1] - shift[1], changed[n, 2] - shift[2]
        now = _part(world, number, x, y, z)
        if now > 0 and (now == parts[kind] or (parts[kind] != WOOD and (x, y, z) != foot)):
            found.append((x, y, z, kind))
    first_new = len(found)

    for part in (WOOD, LEAF):  # wood joins wood, and may replace a leaf; a leaf joins either
        for n in range(len(changed)):
            kind = int(value_at(proposed, changed[n, 0], changed[n, 1], changed[n, 2]))
            x, y, z = changed[n, 0] - shift[0], changed[n, 1] - shift[1], changed[n, 2] - shift[2]
            wanted = parts[kind] == part and _takes(world, number, part, x, y, z)
            if wanted and _touches(world, number, WOOD | part, x, y, z):
                seen.add((x, y, z))
                found.append((x, y, z, kind))
        reached = first_new
        while reached < len(found):
            left, bottom, back, _ = found[reached]
            reached += 1
            for way in range(27):
                x, y, z = left + way % 3 - 1, bottom + way // 3 % 3 - 1, back + way // 9 - 1
                kind = int(value_at(proposed, x + shift[0], y + shift[1], z + shift[2]))
                if parts[kind] == part and _takes(world, number, part, x, y, z) and (x, y, z) not in seen:
                    seen.add((x, y, z))
                    found.append((x, y, z, kind))

    for x, y, z, kind in found[first_new:]:
        if y == foot[1] and parts[kind] == WOOD:
            for below in range(y - _gap_under(world, number, x, y, z), y):
                if (x, below, z) not in seen:
                    found.append((x, below, z, kind))
    cells = np.empty((len(found), 4), np.int64)
    for n, cell in enumerate(found):
        cells[n] = cell
    return cells


@inline
def _takes(world: World, number: int, part: int, x: int, y: int, z: int) -> bool:
    now = _part(world, number, x, y, z)
    return now == _NOTHING or (now == LEAF and part == WOOD)


@inline
def _gap_under(world: World, number: int, x: int, y: int, z: int) -> int:
    """The free cells between a cell and the ground, or 0 if that is too far."""
    for gap in range(_DEEPEST_ROOT + 1):
        if _part(world, number, x, y - gap - 1, z) != _NOTHING:
            return gap if world[3][value_at(world[0], x, y - gap - 1, z)] & BEARS else 0
    return 0
