"""Light and soil moisture. Both are worked out from the matter, over blocks, wherever they are asked for."""

from typing import NamedTuple

import numpy as np

from voxca.automata.landscape.land import BLOCK, SHADE, TIMBER, WETNESS, Land
from voxca.automata.landscape.traits import LEAF, OPAQUE, SHADE_AT, WOOD
from voxca.compute.jit import inline, serial
from voxca.core.grid import Array, Box, Point, ceil_div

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


class Daylight(NamedTuple):
    corner: Point
    """Of the first block, in blocks."""
    light: Array
    """[y, z, x]: what enters each block, from 0 to FULL."""
    shade: Array
    """[y, z, x]: what each block gives, from 0 to OPAQUE."""
    timber: Array
    """[y, z, x]: its cells of wood and leaf."""

    def at(self, points: Array) -> Array:
        x, y, z = (points // BLOCK - self.corner).T
        return self.light[y, z, x]


def daylight(land: Land, box: Box, without: Array | None = None) -> Daylight:
    """The light in a box of cells, and round it, if the cells `without` cast no shade."""
    (x0, y0, z0), (x1, _, z1) = land.blocks_round(box, _LIGHT_MARGIN)
    bottom, ceiling = max(y0, box.low[1] // BLOCK - 1), ceil_div(land.size[1], BLOCK)
    land.refresh(_cells_of((x0, bottom, z0), (x1, ceiling, z1)))
    top = max(land.top_of(_cells_of((x0, 0, z0), (x1, 0, z1))), box.high[1])
    low, high = (x0, bottom, z0), (x1, min(top // BLOCK + 2, ceiling), z1)
    shade, timber = (land.block_sums(low, high, which) for which in (SHADE, TIMBER))
    if without is not None:
        _subtract(shade, timber, low, without, land.traits_at(without))
    np.minimum(shade, OPAQUE, out=shade)
    light = np.full(shade.shape, FULL, np.int32)
    shaded = int(np.flatnonzero(shade.any(axis=(1, 2))).max(initial=-1)) + 1
    beams = np.full((2, _BEAMS, shade.shape[1] + 2, shade.shape[2] + 2), FULL << 8, np.int32)
    _shine(OPAQUE - shade[:shaded], beams, light)
    return Daylight(low, light, shade, timber)


def moisture(land: Land, points: Array, dampness: float) -> Array:
    """From 0 to FULL, at some points that lie near each other. `dampness` is what is far from water."""
    lowest, highest = points.min(axis=0).tolist(), (points.max(axis=0) + 1).tolist()
    (x0, y0, z0), (x1, y1, z1) = land.blocks_round(Box(tuple(lowest), tuple(highest)), _WATER_REACH)
    low = x0, max(y0, lowest[1] // BLOCK - _WATER_RISE), z0
    high = x1, min(y1, highest[1] // BLOCK + 2), z1
    land.refresh(_cells_of(low, high))
    near, wet = np.zeros(len(points), np.int64), np.nonzero(land.block_sums(low, high, WETNESS) >= _WET_BLOCK)
    _find_water(np.stack(wet, axis=1), np.ascontiguousarray(points // BLOCK - low), near)
    dry = round(dampness * FULL)
    return dry + (FULL - dry) * near // FULL


def _cells_of(low: Point, high: Point) -> Box:
    (x0, y0, z0), (x1, y1, z1) = ([BLOCK * at for at in corner] for corner in (low, high))
    return Box((x0, y0, z0), (x1, y1, z1))


@serial
def _subtract(shade: Array, timber: Array, corner: Point, points: Array, traits: Array) -> None:
    for n in range(len(points)):
        x, y, z = points[n, 0] // BLOCK, points[n, 1] // BLOCK, points[n, 2] // BLOCK
        shade[y - corner[1], z - corner[2], x - corner[0]] -= traits[n] >> SHADE_AT
        timber[y - corner[1], z - corner[2], x - corner[0]] -= traits[n] & (WOOD | LEAF) != 0


@serial
def _shine(clear: Array, beams: Array, light: Array) -> None:
    """Beams go down a layer at a time. One that comes in from the side is as bright as it is at the edge."""
    height, depth, width = clear.shape
    for y in range(height - 1, -1, -1):
        before, after = beams[y % 2], beams[1 - y % 2]
        for z in range(depth):
            row, through, straight = light[y, z], clear[y, z], before[_BEAMS // 2, z + 1, 1:]
            for x in range(width):
                row[x] = straight[x]
            for beam in range(_BEAMS):
                above, below = before[beam, z + beam // 3, beam % 3 :], after[beam, z + 1, 1:]
                for x in range(width):
                    row[x] += above[x]
                    below[x] = above[x] * through[x] // OPAQUE
                after[beam, z + 1, 0], below[width] = below[0], below[width - 1]
            for x in range(width):
                row[x] = (row[x] >> 8) // (_BEAMS + 1)
        for beam in range(_BEAMS):
            for x in range(width + 2):
                after[beam, 0, x], after[beam, depth + 1, x] = after[beam, 1, x], after[beam, depth, x]
        _spread(light[y], clear[y])


@inline
def _spread(light: Array, clear: Array) -> None:
    """Over one layer: towards greater x and z, and then back."""
    depth, width = light.shape
    for way in range(1, -2, -2):
        for along in range(depth):
            z = along if way > 0 else depth - 1 - along
            back, passed = min(max(z - way, 0), depth - 1), 0
            for across in range(width):
                x = across if way > 0 else width - 1 - across
                best = max(passed, light[back, x] * clear[back, x])
                light[z, x] = max(light[z, x], best * _SIDEWAYS // (256 * OPAQUE))
                passed = light[z, x] * clear[z, x]


@serial
def _find_water(wet: Array, blocks: Array, near: Array) -> None:
    """For each of some blocks (x, y, z): from 0 to FULL, how near the nearest wet block (y, z, x) is."""
    for water in range(len(wet)):
        for n in range(len(blocks)):
            across, along = abs(blocks[n, 0] - wet[water, 2]), abs(blocks[n, 2] - wet[water, 1])
            above = blocks[n, 1] - wet[water, 0]
            if above > -2:
                aside = 2 * max(across, along) + min(across, along)
                lost = FULL * aside // (2 * _WATER_REACH) + FULL * max(above - 1, 0) // (_WATER_RISE - 1)
                near[n] = max(near[n], FULL - lost)
