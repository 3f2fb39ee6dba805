"""Light and soil moisture. Both are worked out from the matter, over blocks, wherever they are asked for."""

from typing import NamedTuple

import numpy as np

from voxca.automata.landscape.land import BLOCK, SHADE, WETNESS, Land
from voxca.automata.landscape.traits import OPAQUE, SHADE_AT
from voxca.compute.jit import serial
from voxca.core.grid import Array, Box, Point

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

    def at(self, points: Array) -> Array:
        x, y, z = (points // BLOCK - self.corner).T
        return self.light[y, z, x]


def daylight(land: Land, box: Box, without: Array | None = None) -> Daylight:
    """The light in a box of cells, and round it, if the cells `without` cast no shade."""
    (x0, y0, z0), (x1, _, z1) = land.blocks_round(box, _LIGHT_MARGIN)
    low, high = (x0, max(y0, box.low[1] // BLOCK - 1), z0), (x1, -(-land.size[1] // BLOCK), z1)
    land.refresh(_cells_of(low, high))
    shade = land.block_sums(low, high, SHADE)
    if without is not None:
        _subtract(shade, low, without, land.traits_at(without))
    np.minimum(shade, OPAQUE, out=shade)
    return Daylight(low, _light(shade), shade)


def moisture(land: Land, points: Array, dampness: float) -> Array:
    """From 0 to FULL, at some points that lie near each other. `dampness` is what is far from water."""
    lowest, highest = points.min(axis=0).tolist(), (points.max(axis=0) + 1).tolist()
    (x0, y0, z0), (x1, y1, z1) = land.blocks_round(Box(tuple(lowest), tuple(highest)), _WATER_REACH)
    low = x0, max(y0, lowest[1] // BLOCK - _WATER_RISE), z0
    high = x1, min(y1, highest[1] // BLOCK + 2), z1
    land.refresh(_cells_of(low, high))
    near = _nearness(land.block_sums(low, high, WETNESS), points // BLOCK - low)
    dry = round(dampness * FULL)
    return dry + (FULL - dry) * near // FULL


def _cells_of(low: Point, high: Point) -> Box:
    (x0, y0, z0), (x1, y1, z1) = ([BLOCK * at for at in corner] for corner in (low, high))
    return Box((x0, y0, z0), (x1, y1, z1))


@serial
def _subtract(shade: Array, corner: Point, points: Array, traits: Array) -> None:
    for n in range(len(points)):
        x, y, z = points[n, 0] // BLOCK, points[n, 1] // BLOCK, points[n, 2] // BLOCK
        shade[y - corner[1], z - corner[2], x - corner[0]] -= traits[n] >> SHADE_AT


@serial
def _light(shade: Array) -> Array:
    """Beams go down a layer at a time. One that comes in from the side is as bright as it is at the edge."""
    height, depth, width = shade.shape
    light = np.full(shade.shape, FULL, np.int32)
    beams = np.full((_BEAMS, depth + 2, width + 2), FULL << 8, np.int32)
    after = beams.copy()
    while height and not shade[height - 1].any():
        height -= 1
    for y in range(height - 1, -1, -1):
        layer, clear = light[y], OPAQUE - shade[y]
        layer[:] = beams[_BEAMS // 2, 1:-1, 1:-1]
        for beam in range(_BEAMS):
            for z in range(depth):
                above, below = beams[beam, z + beam // 3, beam % 3 :], after[beam, z + 1]
                for x in range(width):
                    layer[z, x] += above[x]
                    below[x + 1] = above[x] * clear[z, x] // OPAQUE
                below[0], below[width + 1] = below[1], below[width]
            for x in range(width + 2):
                after[beam, 0, x], after[beam, depth + 1, x] = after[beam, 1, x], after[beam, depth, x]
        beams, after = after, beams
        layer //= (_BEAMS + 1) << 8
        _spread(layer, clear)
        _spread(layer[::-1, ::-1], clear[::-1, ::-1])
    return light


@serial
def _spread(light: Array, clear: Array) -> None:
    """Towards greater x and z."""
    for z in range(light.shape[0]):
        for x in range(light.shape[1]):
            left, back = max(x - 1, 0), max(z - 1, 0)
            best = max(light[z, left] * clear[z, left], light[back, x] * clear[back, x])
            light[z, x] = max(light[z, x], best * _SIDEWAYS // (256 * OPAQUE))


@serial
def _nearness(wetness: Array, blocks: Array) -> Array:
    """From 0 to FULL, for each of some blocks (x, y, z): how near the nearest water is."""
    near = np.zeros(len(blocks), np.int64)
    for y, z, x in np.argwhere(wetness >= _WET_BLOCK):
        for n in range(len(blocks)):
            across, along, above = abs(blocks[n, 0] - x), abs(blocks[n, 2] - z), blocks[n, 1] - y
            if above > -2:
                aside = 2 * max(across, along) + min(across, along)
                lost = FULL * aside // (2 * _WATER_REACH) + FULL * max(above - 1, 0) // (_WATER_RISE - 1)
                near[n] = max(near[n], FULL - lost)
    return near
