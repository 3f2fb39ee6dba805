"""Finds which cells of one tree its roots still hold. Cells join by a face, an edge or a corner."""

from typing import NamedTuple

import numpy as np

from voxca.automata.landscape.matter.cells import OWNER_AT, HostCells, cells_of, is_wood, trait_of, word_at
from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import BEARS, BURNT, LIQUID
from voxca.automata.landscape.tree import Tree
from voxca.compute.jit import inline, serial
from voxca.core.grid import Array, Box
from voxca.core.rule import MAX_SIDE

HELD, STRAY = 0, -1


class Structure(NamedTuple):
    """The cells of a tree, and how they hang together."""

    cells: Array
    wood: Array
    pieces: Array
    """HELD, or the number of a piece that is loose, or STRAY for a leaf with no wood. A leaf goes with the
    wood that is nearest through leaves."""
    steps: Array
    """To each cell, through wood, from a root."""
    roots: Array
    """The rows of the wood that rests on the ground."""
    timber: int
    """Cells of wood."""
    burnt: int
    leaves: int
    """That are HELD."""
    loose: int
    """Cells that are not."""


def structures_of(land: Land, trees: list[Tree]) -> list[Structure]:
    """A log may float, and one that has broken off may rest on the ground anywhere."""
    jobs = []
    for tree in trees:
        log = tree.stage == "log"
        level = MAX_SIDE if log and not tree.listed else tree.foot[1]
        jobs.append((tree.number, tree.box, level, BEARS | LIQUID if log else BEARS))
    return list(map(Structure._make, land.each(_structure, jobs, 2)))


@serial
def _structure(cells: HostCells, number: int, box: Box, level: int, bearing: int) -> tuple:
    parts, (x0, y0, z0), (x1, y1, z1) = cells_of(cells, number, box), box.low, box.high
    width, height, count = x1 - x0 + 2, y1 - y0 + 2, len(parts)
    rows, table = np.zeros(width * height * (z1 - z0 + 2), np.int32), np.zeros((4, count), np.int64)
    places, pieces, steps, queue, wood = table[0], table[1], table[2], table[3], np.empty(count, np.bool_)
    roots = timber = burnt = leaves = loose = 0
    for n in range(count):
        x, y, z, word = parts[n, 0], parts[n, 1], parts[n, 2], parts[n, 3]
        places[n] = ((z - z0 + 1) * height + y - y0 + 1) * width + x - x0 + 1
        wood[n], pieces[n] = is_wood(cells, word), STRAY
        rows[places[n]] = n + 1 if wood[n] else -n - 1
        if wood[n]:
            timber, burnt = timber + 1, burnt + (trait_of(cells, word) & BURNT != 0)
            below = word_at(cells, x, y - 1, z)
            if y <= level and (y == 0 or (trait_of(cells, below) & bearing and not below >> OWNER_AT)):
                pieces[n], queue[roots], rows[places[n]] = HELD, n, 0
                roots += 1
    _spread(rows, width, height, places, wood, queue, roots, pieces, steps)
    for n in range(count):
        leaves, loose = leaves + (pieces[n] == HELD and not wood[n]), loose + (pieces[n] != HELD)
    return parts, wood, pieces, steps, queue[:roots], timber, burnt, leaves, loose


@inline
def _spread(
    rows: Array,
    width: int,
    height: int,
    places: Array,
    wood: Array,
    queue: Array,
    end: int,
    pieces: Array,
    steps: Array,
) -> None:
    """Through the wood from the roots, which start the queue; then from each other cell of wood that has not
    been reached; and last through the leaves, from all of the wood. `rows` has each cell that is yet to be
    reached, counted from 1: up for wood, and down for leaves."""
    first, unreached, count, sign = 0, 0, 0, 1
    while (first < end or sign > 0) and end < len(wood):
        if first < end:
            cell = queue[first]
            first += 1
            for way in range(27):
                place = np.uint64(
                    places[cell] + ((way // 9 - 1) * height + way // 3 % 3 - 1) * width + way % 3 - 1
                )
                to = sign * rows[place] - 1
                if to >= 0:
                    pieces[to], steps[to], queue[end], rows[place] = pieces[cell], steps[cell] + 1, to, 0
                    end += 1
        elif unreached == len(wood):
            first, sign = 0, -1
        elif wood[unreached] and pieces[unreached] == STRAY:
            count += 1
            pieces[unreached], queue[end], rows[places[unreached]] = count, unreached, 0
            end += 1
        else:
            unreached += 1
