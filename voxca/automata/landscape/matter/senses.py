"""Light and soil moisture. Both are worked out from the matter, over blocks, wherever they are asked for."""

import numpy as np

from voxca.automata.landscape.matter.cells import (
    BLOCK,
    SHADE,
    SHED,
    TIMBER_AT,
    WET_AT,
    HostCells,
    brick_at,
    sum_at,
    weight_of,
)
from voxca.automata.landscape.matter.traits import OPAQUE
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Box, Point

FULL = 255
"""The light under an open sky, and the moisture at the water's edge."""
_LIGHT_MARGIN = 6
"""Blocks. What stands further than this to one side casts no shade."""
_BEAMS = 9
"""One from straight above, which counts twice, and eight slanting."""
_SIDEWAYS = 200
"""The share, in 256, of a block's light that reaches the next on its level. It leads tips out of shade."""
_WATER_REACH = 14
"""Blocks to one side at which water no longer wets the soil."""
_WATER_RISE = 6
"""The same, above the water."""
_WET_BLOCK = 6
"""Cells of water. Fewer are a puddle."""

Daylight = tuple[Point, Array, Array]
"""The first block of a box of them; and [y, z, x], the light that enters each, up to FULL, and its sum."""


@inline
def shade_of(total: int) -> int:
    """What a block with this sum gives, from 0 to OPAQUE."""
    return min(total & SHADE, OPAQUE)


@inline
def timber_of(total: int) -> int:
    return total >> TIMBER_AT & 255


@inline
def light_at(daylight: Daylight, x: int, y: int, z: int) -> int:
    (left, bottom, front), light, _ = daylight
    return light[(y >> 2) - bottom, (z >> 2) - front, (x >> 2) - left]


@inline
def _span(low: int, high: int, margin: int, side: int) -> tuple[int, int]:
    """The blocks that hold some cells, and `margin` more at each end, within the world."""
    return max(low // BLOCK - margin, 0), min((high - 1) // BLOCK + margin, (side - 1) // BLOCK) + 1


@serial
def daylight(cells: HostCells, box: Box, without: Array) -> Daylight:
    """The light in a box of cells, and round it, if the cells `without` cast no shade."""
    x0, x1 = _span(box.low[0], box.high[0], _LIGHT_MARGIN, cells.size[0])
    z0, z1 = _span(box.low[2], box.high[2], _LIGHT_MARGIN, cells.size[2])
    top = box.high[1]
    for z in range(BLOCK * z0 & -BRICK, BLOCK * z1, BRICK):
        for y in range(top & -BRICK, cells.size[1], BRICK):
            for x in range(BLOCK * x0 & -BRICK, BLOCK * x1, BRICK):
                top = max(top, y + BRICK) if cells.table[brick_at(cells.size, x, y, z)] else top
    y0, y1 = _span(box.low[1], top + 1, 1, cells.size[1])
    sums = np.empty((y1 - y0, z1 - z0, x1 - x0), np.int64)
    for z in range(z0, z1):
        for y in range(y0, y1):
            for x in range(x0, x1):
                sums[y - y0, z - z0, x - x0] = sum_at(cells, BLOCK * x, BLOCK * y, BLOCK * z)
    for n in range(len(without)):
        if not without[n, 3] & SHED:
            x, y, z = without[n, 0] >> 2, without[n, 1] >> 2, without[n, 2] >> 2
            sums[y - y0, z - z0, x - x0] -= weight_of(cells, without[n, 3])
    light = np.empty(sums.shape, np.int32)
    _shine(sums, np.empty((2 * _BEAMS + 2, (z1 - z0 + 2) * (x1 - x0 + 2)), np.int32), light)
    return (x0, y0, z0), light, sums


@inline
def _shine(sums: Array, planes: Array, light: Array) -> None:
    """Beams go down a layer at a time. One that comes in from the side is as bright as it is at the edge.

    The planes have a border. They hold each beam above and below a layer, how clear that is, and its light.
    """
    height, depth, width = sums.shape
    row, clear, total, shaded = width + 2, planes[2 * _BEAMS], planes[2 * _BEAMS + 1], False
    planes.fill(FULL << 8)
    for y in range(height - 1, -1, -1):
        for z in range(depth):
            for x in range(width):
                clear[(z + 1) * row + x + 1] = OPAQUE - shade_of(sums[y, z, x])
                shaded |= sums[y, z, x] & SHADE != 0
        if not shaded:
            light[y].fill(FULL)
            continue
        total.fill(0)
        for beam in range(_BEAMS):
            above, below = planes[y % 2 * _BEAMS + beam], planes[(y + 1) % 2 * _BEAMS + beam]
            source, weight = above[beam // 3 * row + beam % 3 :], np.int32(1 + (beam == _BEAMS // 2))
            target, through, lit = below[row + 1 :], clear[row + 1 :], total[row + 1 :]
            for at in range(depth * row - 2):
                lit[at] += weight * source[at]
                target[at] = source[at] * through[at] >> 7
            for first in range(row, (depth + 1) * row, row):
                below[first], below[first + row - 1] = below[first + 1], below[first + row - 2]
            for x in range(row):
                below[x], below[(depth + 1) * row + x] = below[row + x], below[depth * row + x]
        for z in range(depth):
            for x in range(width):
                light[y, z, x] = (total[(z + 1) * row + x + 1] >> 8) // (_BEAMS + 1)
        _spread(light[y], clear[row + 1 :], row)


@inline
def _spread(light: Array, clear: Array, row: int) -> None:
    """Over one layer: towards greater x and z, and then back."""
    depth, width = light.shape
    for way in range(1, -2, -2):
        for along in range(depth):
            z = along if way > 0 else depth - 1 - along
            back, passed = min(max(z - way, 0), depth - 1), 0
            lit, through = light[z], clear[z * row :]
            behind, through_behind = light[back], clear[back * row :]
            for across in range(width):
                x = np.uint64(across if way > 0 else width - 1 - across)
                lit[x] = max(lit[x], max(passed, behind[x] * through_behind[x]) * _SIDEWAYS >> 15)
                passed = lit[x] * through[x]


@inline
def moisture_at(cells: HostCells, foot: Point, dampness: float) -> int:
    """From 0 to FULL. `dampness` is what is far from water."""
    x0, x1 = _span(foot[0], foot[0] + 1, _WATER_REACH, cells.size[0])
    z0, z1 = _span(foot[2], foot[2] + 1, _WATER_REACH, cells.size[2])
    level, near = foot[1] // BLOCK, 0
    for z in range(z0, z1):
        for y in range(max(level - _WATER_RISE, 0), min(level + 1, (cells.size[1] - 1) // BLOCK) + 1):
            for x in range(x0, x1):
                if sum_at(cells, BLOCK * x, BLOCK * y, BLOCK * z) >> WET_AT & 255 >= _WET_BLOCK:
                    across, along = abs(x - foot[0] // BLOCK), abs(z - foot[2] // BLOCK)
                    aside, above = 2 * max(across, along) + min(across, along), max(level - y - 1, 0)
                    lost = FULL * aside // (2 * _WATER_REACH) + FULL * above // (_WATER_RISE - 1)
                    near = max(near, FULL - lost)
    dry = int(dampness * FULL + 0.5)
    return dry + (FULL - dry) * near // FULL


@inline
def suits(cells: HostCells, foot: Point, soil: tuple[float, float, float]) -> bool:
    """`soil` has the driest and the wettest that will do, from 0 to 1, and the dampness."""
    driest, wettest, dampness = soil
    return (driest <= 0 and wettest >= 1) or driest <= moisture_at(cells, foot, dampness) / FULL <= wettest


@serial
def moisture(cells: HostCells, points: Array, dampness: float) -> Array:
    found = np.empty(len(points), np.int64)
    for n in range(len(points)):
        found[n] = moisture_at(cells, (points[n, 0], points[n, 1], points[n, 2]), dampness)
    return found
