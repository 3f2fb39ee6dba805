"""Finds which cells of one tree its roots still hold. Cells join by a face, an edge or a corner."""

import itertools
import math

import numpy as np

from voxca.automata.landscape.tree import box_of, padded
from voxca.compute.jit import serial
from voxca.core.grid import Array

HELD, STRAY = 0, -1
_NEIGHBOURS = np.array(list(itertools.product((0, -1, 1), repeat=3)))[1:]


def pieces_of(points: Array, wood: Array, rooted: Array) -> tuple[Array, Array]:
    """For each cell: HELD, or the number of a piece that is loose, or STRAY for a leaf with no wood; and the
    steps to it, through wood, from a root. A leaf goes with the wood that is nearest through leaves."""
    box = padded(box_of(points), 1)
    width, height, _ = box.size
    strides = np.array([1, width, width * height])
    places, rows = (points - box.low) @ strides, np.zeros(math.prod(box.size), np.int32)
    rows[places] = np.arange(1, len(points) + 1)
    pieces, steps = np.where(rooted, HELD, STRAY), np.zeros(len(points), np.int64)
    queue = np.resize(np.append(np.flatnonzero(rooted), 0), len(points))
    _spread(rows, places, _NEIGHBOURS @ strides, wood, queue, int(rooted.sum()), pieces, steps)
    return pieces, steps


@serial
def _spread(
    rows: Array, places: Array, ways: Array, wood: Array, queue: Array, end: int, pieces: Array, steps: Array
) -> None:
    """Through the wood from the roots, which start the queue; then from each other cell of wood that has not
    been reached; and last through the leaves, from all of the wood."""
    first, unreached, count, through_wood = 0, 0, 0, True
    while first < end or through_wood:
        if first < end:
            cell = queue[first]
            first += 1
            for way in ways:
                to = rows[places[cell] + way] - 1
                if to >= 0 and pieces[to] == STRAY and wood[to] == through_wood:
                    pieces[to], steps[to], queue[end] = pieces[cell], steps[cell] + 1, to
                    end += 1
        elif unreached == len(wood):
            first, through_wood = 0, False
        elif wood[unreached] and pieces[unreached] == STRAY:
            count += 1
            pieces[unreached], queue[end] = count, unreached
            end += 1
        else:
            unreached += 1
