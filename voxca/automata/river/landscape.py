"""The scenery that a map implies: beaches, meadows, woods and hills on the banks, and depth in the water.

It follows from the cells, the terrain and the seed, so it reshapes itself round every edit, and it has no
effect on the flow.
"""

from typing import NamedTuple

import numpy as np

from voxca.automata.river import looks
from voxca.automata.river.cells import Cell, is_solid
from voxca.core import noise
from voxca.core.grid import Array

WATER_LEVEL = 0.08
"""Above the terrain. Every height here is a share of the world's."""


class Scenery(NamedTuple):
    """Arrays [z, x]."""

    look: Array
    tint: Array
    """The shade of dry ground, from 0 to 1."""
    ground: Array
    """The top of a bank or the bed of the water, above the terrain."""
    surface: Array
    """The top of a bank or of the water, above the terrain."""


class Landscape:
    def __init__(self, width: int, depth: int, seed: int) -> None:
        shape = (depth, width)
        self._scale = scale = max(min(shape) / 320, 0.25)
        self._hills = noise.fractal(shape, 120 * scale, seed + 2, 4)
        self._woods = noise.fractal(shape, 70 * scale, seed + 3, 3)
        self._crowns = np.abs(noise.fractal(shape, 9 * scale, seed + 4, 2))

    def scenery(self, cells: Array) -> Scenery:
        dry = is_solid(cells)
        near = self._blur(dry.astype(np.float32), 3)
        middle = self._blur(near, 7)
        far = self._blur(middle, 16)

        stony = middle < 0.36
        beach = _ramp(middle + 0.25 * self._woods, 0.66, 0.52)
        inland = _ramp(far, 0.5, 1) * _ramp(middle, 0.5, 1)
        wooded = _ramp(self._woods + 0.3 * middle + 0.3 * self._crowns, 0.36, 0.42) * _ramp(middle, 0.7, 0.9)
        height = WATER_LEVEL + 0.02 + 0.05 * _ramp(near, 0.4, 1) + inland * (0.16 + 0.34 * self._hills)
        height += stony * 0.1 * near + wooded * (0.02 + 0.08 * self._crowns)

        deep = _ramp(0.35 * near + 0.45 * middle + 0.2 * far, 0.55, 0.03)
        water = looks.WATER + looks.FOAM_LEVELS * (deep * (looks.DEPTH_LEVELS - 1) + 0.5).astype(np.uint8)
        lush = np.clip(0.25 + 0.35 * inland + 0.7 * self._woods, 0, 1)
        kinds = [stony, beach > 0, wooded > 0.5]
        look = np.where(dry, np.select(kinds, [looks.STONE, looks.BEACH, looks.WOOD], looks.MEADOW), water)
        tint = np.select(
            kinds, [_ramp(near, 0.2, 0.8), beach, 2.5 * self._crowns], lush * _ramp(middle, 0.6, 0.9)
        )
        for cell, own in looks.FIXTURES.items():
            look[cells == cell] = own
        return Scenery(
            look,
            np.minimum(tint, 1) * (cells == Cell.BANK),
            np.where(dry, height, WATER_LEVEL * 0.7 * (1 - deep)),
            np.where(dry, height, np.float32(WATER_LEVEL)),
        )

    def _blur(self, image: Array, radius: float) -> Array:
        """A tent filter: two box filters along each axis."""
        reach = max(round(radius * self._scale), 1)
        for _ in range(4):
            sums = np.cumsum(np.pad(image, ((0, 0), (reach + 1, reach)), "edge"), axis=1).T
            image = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
        return image


def _ramp(values: Array, zero: float, one: float) -> Array:
    return np.clip((values - zero) / (one - zero), 0, 1)
