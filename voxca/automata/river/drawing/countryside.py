"""The scenery that a map implies: beaches, meadows, woods and hills on the banks, and depth in the water.

It follows from the cells, the terrain and the seed, so it reshapes itself round every edit, and it has no
effect on the flow.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from voxca.automata.river.cells import CellKind, is_solid
from voxca.automata.river.drawing import looks
from voxca.core import noise
from voxca.core.grid import Array

WATER_LEVEL = 0.08
"""Above the terrain. Every height here is a share of the world's."""
_TURF = 0.07
"""The thickness of a bank's top layer. It is enough that the steps of a slope show no soil."""


class Cover(NamedTuple):
    """What lies on the terrain, as arrays [z, x]."""

    look: Array
    tint: Array
    """The shade of dry ground, from 0 to 1."""
    ground: Array
    """The top of the soil, under the turf or the water, above the terrain."""
    surface: Array
    """The top of a bank or of the water, above the terrain."""


class Countryside:
    def __init__(self, width: int, depth: int, seed: int) -> None:
        shape = (depth, width)
        self._scale = scale = max(min(width / 512, depth / 320), 0.4)
        self._hills = 0.16 + 0.34 * noise.fractal(shape, 120 * scale, seed + 2, 4)
        self._woods = noise.fractal(shape, 70 * scale, seed + 3, 3)
        self._crowns = np.abs(noise.fractal(shape, 9 * scale, seed + 4, 2))

    def cover(self, cells: Array) -> Cover:
        dry = is_solid(cells)
        land = Image.fromarray(dry * np.uint8(255))
        # The share of land within three distances of each cell.
        near, middle, far = (
            np.asarray(land.filter(ImageFilter.GaussianBlur(reach * self._scale))) * np.float32(1 / 255)
            for reach in (2.5, 6, 14)
        )
        inland = _ramp(far, 0.5, 1) * _ramp(middle, 0.5, 1)
        beach = _ramp(middle + 0.35 * self._woods, 0.74, 0.6)
        wooded = _ramp(self._woods + 0.3 * self._crowns, 0.08, 0.14) * _ramp(middle, 0.75, 0.9)
        stony = _ramp(middle, 0.48, 0.38)
        height = WATER_LEVEL + 0.015 + 0.03 * _ramp(near, 0.5, 1) + inland * self._hills
        height += 0.1 * stony * near + wooded * (0.02 + 0.09 * self._crowns)

        look = np.full(cells.shape, looks.MEADOW, np.uint8)
        tint = (0.25 + 0.35 * inland + 0.7 * self._woods) * _ramp(middle, 0.7, 0.9)
        for where, own_look, own_tint in (
            (wooded > 0.5, looks.WOOD, 2.5 * self._crowns),
            (beach > 0, looks.BEACH, beach),
            (stony > 0.5, looks.STONE, near),
        ):
            look[where] = own_look
            np.copyto(tint, own_tint, where=where)

        deep = _ramp(0.25 * near + 0.45 * middle + 0.3 * far, 0.55, 0.05)
        level = (deep * (looks.DEPTH_LEVELS - 1) + 0.5).astype(np.uint8)
        np.copyto(look, looks.WATER + looks.FOAM_LEVELS * level, where=~dry)
        for cell, own_look in looks.FIXTURES.items():
            look[cells == cell] = own_look
        return Cover(
            look,
            np.clip(tint, 0, 1) * (cells == CellKind.BANK.value),
            np.where(dry, height - _TURF, WATER_LEVEL * 0.7 * (1 - deep)),
            np.where(dry, height, np.float32(WATER_LEVEL)),
        )


def _ramp(values: Array, zero: float, one: float) -> Array:
    return np.clip((values - zero) * (1 / (one - zero)), 0, 1)
