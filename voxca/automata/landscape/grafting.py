"""Takes what a plot proposes into the world: only cells that are free, and only if they join the tree."""

import numpy as np

from voxca.automata.landscape.land import Land
from voxca.automata.landscape.nursery import Nursery
from voxca.automata.landscape.paged import Pages, value_at
from voxca.automata.landscape.traits import BURNT, FREE, LEAF, WOOD
from voxca.automata.landscape.tree import Tree
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Box, Size

_DEEPEST_ROOT = 3
"""Cells by which wood at the level of the foot reaches down to ground that falls away."""
_NOTHING, _TAKEN = 0, -1
_World = tuple[Pages, Pages, Pages, Array, Size]
"""The codes, the owners, the shed leaves, the traits and the size of a `Land`."""


def graft(land: Land, tree: Tree, nursery: Nursery, changed: Array, parts: Array) -> tuple[Array, Array]:
    """The cells of a tree that change, and their new types. Type 0 means that it gives the cell up.

    `changed` are cells of its plot, and `parts` says of each type whether it is WOOD or LEAF.
    """
    plot, shift, proposed = nursery.plot_of(tree), nursery.shift(tree), nursery.proposed
    low, high = np.array(plot) - shift
    land.refresh(Box(tuple(low), tuple(high)))
    world = land.codes.cells, land.owners.cells, land.shed.cells, land.traits, land.size
    most = len(changed) + BRICK**3 * np.count_nonzero(proposed.table.ravel()[proposed.bricks_in(plot)])
    found, seen = np.empty((most, 4), np.int64), np.zeros(plot.size, bool)
    count = _find(world, tree.number, proposed.cells, shift, low, changed - shift, parts, seen, found)
    points, types = found[:count, :3], found[:count, 3]
    kept = (parts[types] == WOOD) | (points != tree.foot).any(axis=1)
    return _with_roots(land, points[kept], types[kept], (parts[types] == WOOD)[kept], tree.foot[1])


def _with_roots(land: Land, points: Array, types: Array, wood: Array, level: int) -> tuple[Array, Array]:
    """A rule grows as if on a level floor. On a slope, its lowest wood is drawn down to the ground."""
    if not (lowest := wood & (points[:, 1] == level)).any():
        return points, types
    under = points[lowest, None] - np.arange(1, _DEEPEST_ROOT + 2)[:, None] * (0, 1, 0)
    gap = np.logical_and.accumulate(land.is_free(under.reshape(-1, 3)).reshape(len(under), -1), axis=1)
    gap &= ~gap[:, -1:]
    return np.concatenate([points, under[gap]]), np.concatenate(
        [types, types[lowest].repeat(gap.sum(axis=1))]
    )


@inline
def _part(world: _World, number: int, x: int, y: int, z: int) -> int:
    """WOOD or LEAF for a cell of this tree; otherwise whether it is _TAKEN."""
    codes, owners, shed, traits, size = world
    owner, trait = value_at(owners, x, y, z), traits[value_at(codes, x, y, z)]
    if owner == number and trait & FREE:
        return LEAF if value_at(shed, x, y, z) else _TAKEN
    if owner == number and trait & (WOOD | LEAF) and not trait & BURNT:
        return trait & (WOOD | LEAF)
    inside = 0 <= x < size[0] and 0 <= y < size[1] and 0 <= z < size[2]
    return _NOTHING if inside and not owner and trait & FREE else _TAKEN


@inline
def _touches(world: _World, number: int, parts: int, x: int, y: int, z: int) -> bool:
    for way in range(27):
        part = _part(world, number, x + way % 3 - 1, y + way // 3 % 3 - 1, z + way // 9 - 1)
        if part > 0 and part & parts:
            return True
    return False


@serial
def _find(
    world: _World,
    number: int,
    proposed: Pages,
    shift: Array,
    low: Array,
    changed: Array,
    parts: Array,
    seen: Array,
    found: Array,
) -> int:
    """Lists (x, y, z, type) in three rounds: its own cells that change; new wood, which joins wood and may
    replace a leaf; and new leaves, which join either. New cells are sought among those that have changed,
    and then round each that has been found."""
    count = first_new = 0
    for turn in range(3):
        part = (_NOTHING, WOOD, LEAF)[turn]
        at, first_new = -len(changed), count if turn == 1 else first_new
        while at < (27 * (count - first_new) if turn else 0):
            if at < 0:
                x, y, z = changed[at, 0], changed[at, 1], changed[at, 2]
            else:
                cell, way = found[first_new + at // 27], at % 27
                x, y, z = cell[0] + way % 3 - 1, cell[1] + way // 3 % 3 - 1, cell[2] + way // 9 - 1
            at += 1
            kind = value_at(proposed, x + shift[0], y + shift[1], z + shift[2])
            across, up, along = x - low[0], y - low[1], z - low[2]
            in_plot = 0 <= across < seen.shape[0] and 0 <= up < seen.shape[1] and 0 <= along < seen.shape[2]
            if (turn and parts[kind] != part) or not in_plot or seen[across, up, along]:
                continue
            now = _part(world, number, x, y, z)
            if turn:
                wanted = now == _NOTHING or (now == LEAF and part == WOOD)
                wanted = wanted and (at > 0 or _touches(world, number, WOOD | part, x, y, z))
            else:
                wanted = now == WOOD or (now == LEAF and parts[kind] != WOOD)
            if wanted:
                seen[across, up, along] = True
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, z, kind
                count += 1
    return count
