"""Filling a hollow of the ground with water, up to where it would run out."""

import heapq

import numpy as np

from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import FERTILE
from voxca.automata.landscape.tools.earthworks import bed
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Point

_REACH = 128
"""Cells from the point that was chosen. Water that gets further has run out."""


def fill(land: Land, at: Point, water: int, mud: int) -> None:
    """A deep pond stays one cell under its rim, so that ripples do not spill.

    Earth under it becomes mud, since its shallows would soak into anything else.
    """
    x, _, z = at
    near = Box((x - _REACH, 0, z - _REACH), (x + _REACH + 1, 1, z + _REACH + 1)).clipped(land.size)
    if not land.holds(np.array([(x, 0, z)]))[0]:
        return
    corner, sides = near.low[::2], near.size[::2]
    heights = bed(land, np.indices(sides).reshape(2, -1).T + corner)[:, 1].reshape(sides)
    rim, columns = _hollow(heights, (x - corner[0], z - corner[1]))
    if not len(columns):
        raise VoxcaError(
            f"water would run away from {(x, z)}; lower the ground into a hollow, clear of the world's edge"
        )
    beds = heights[*columns.T]
    level = rim - (rim - beds.min() > 2)
    floor = np.insert(columns + corner, 1, beds, axis=1)[beds < level]
    land.put(floor[land.traits_at(floor) & FERTILE != 0], mud)
    for y in range(beds.min() + 1, level + 1):
        points = np.insert(columns[beds < y] + corner, 1, y, axis=1)
        land.put(points[land.is_free(points)], water)


def _hollow(heights: Array, start: tuple[int, int]) -> tuple[int, Array]:
    """The height at which rising water reaches the edge of a map, and the columns that it has covered."""
    ground, last = heights.tolist(), (heights.shape[0] - 1, heights.shape[1] - 1)
    shore, seen = [(ground[start[0]][start[1]], start)], {start}
    covered: list[tuple[int, tuple[int, int]]] = []
    while True:
        level, (x, z) = heapq.heappop(shore)
        if x in (0, last[0]) or z in (0, last[1]):
            return level, np.array([column for reached, column in covered if reached < level])
        covered.append((level, (x, z)))
        for column in ((x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)):
            if column not in seen:
                seen.add(column)
                heapq.heappush(shore, (max(level, ground[column[0]][column[1]]), column))
