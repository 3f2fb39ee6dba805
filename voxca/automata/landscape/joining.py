"""Finds which cells of one tree its roots still hold. Cells join by a face, an edge or a corner."""

import numpy as np

from voxca.compute.jit import serial
from voxca.core.grid import Array

HELD, STRAY = 0, -1


@serial
def pieces_of(points: Array, wood: Array, rooted: Array) -> tuple[Array, Array]:
    """For each cell: HELD, or the number of a piece that is loose, or STRAY for a leaf with no wood; and the
    steps to it, through wood, from a root. A leaf goes with the wood that is nearest through leaves."""
    low = np.array([points[:, axis].min() - 1 for axis in range(3)])
    width, height, depth = [points[:, axis].max() + 2 - low[axis] for axis in range(3)]
    places = ((points[:, 2] - low[2]) * height + points[:, 1] - low[1]) * width + points[:, 0] - low[0]
    ways = np.array(
        [(z * height + y) * width + x for z in (0, -1, 1) for y in (0, -1, 1) for x in (0, -1, 1)]
    )
    rows = np.zeros(width * height * depth, np.int32)
    rows[places] = np.arange(1, len(points) + 1)
    pieces, steps = np.full(len(points), STRAY), np.zeros(len(points), np.int64)
    queue = np.empty(len(points), np.int64)

    def spread(first: int, end: int, through_wood: bool) -> int:
        while first < end:
            cell = queue[first]
            first += 1
            for way in ways:
                to = rows[places[cell] + way] - 1
                if to >= 0 and pieces[to] == STRAY and wood[to] == through_wood:
                    pieces[to], steps[to], queue[end] = pieces[cell], steps[cell] + 1, to
                    end += 1
        return end

    roots = np.flatnonzero(rooted)
    pieces[roots], queue[: len(roots)] = HELD, roots
    end, count = spread(0, len(roots), True), 0
    for cell in range(len(points)):
        if wood[cell] and pieces[cell] == STRAY:
            count += 1
            pieces[cell], queue[end] = count, cell
            end = spread(end, end + 1, True)
    spread(0, end, False)
    return pieces, steps
