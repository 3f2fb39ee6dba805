"""Draws a landscape's opening land."""

from collections.abc import Iterator

import numpy as np

from voxca.automata.landscape.rule import LandscapeRule
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Point, Size
from voxca.core.noise import fractal


def draw(rule: LandscapeRule, size: Size, seed: int) -> Bricks:
    """The matter's kind in each cell."""
    scene, kind = rule.scene, rule.type_names.index
    noise = fractal((size[2], size[0]), scene.hill_width, seed)
    heights = (scene.ground + scene.relief * (noise + 0.5).clip(0, 1)).astype(np.int32)

    def tiles() -> Iterator[tuple[Point, Array]]:
        y = np.arange(min(max(heights.max(), scene.water_level) // BRICK * BRICK + BRICK, size[1]))[:, None]
        for z in range(0, size[2], BRICK):
            top = heights[z : z + BRICK, None]
            layers = [y < top - scene.soil, y < top - 1, (y < top) & (top < scene.water_level), y < top]
            names = ["stone", "soil", "mud", "grass", "water"]
            kinds = np.select([*layers, y < scene.water_level], [np.uint8(kind(name)) for name in names], 0)
            yield (0, 0, z), kinds

    return Bricks.of_tiles(size[::-1], np.uint8(0), tiles())
