"""How a growth rule opens: where it is planted, and how much room the result takes."""

import itertools
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from voxca.automata.growth.channels import Cell
from voxca.core.grid import Array, Box, Size
from voxca.core.rule import Scene, Side

Planting = tuple[Box, Array, tuple[int, ...]]
"""A box, a [z, y, x] mask of the cells in it to write, and the value of each channel."""

TRUNK_HEIGHT = 10
TRUNK_RADIUS = 2
JITTER = 0.8
"""The share of its plot, along each side, in which a scattered seedling may land."""


class GrowthScene(Scene):
    layout: Literal["centre", "scatter", "trunk"] = "centre"
    """One cell in the middle of the floor, one in each plot of the floor, or the classic trunk."""
    spacing: int = Field(32, ge=4)
    """The side of a plot."""
    margin: int = Field(0, ge=0)
    """The border of the floor that a scatter leaves bare."""
    mix: Annotated[tuple[Cell, ...], Field(min_length=1, max_length=64)] | None = None
    """The seedlings that a scatter draws from, in place of the rule's one."""
    extent: tuple[Side, Side, Side] | None = None
    """The size of the mature scene, for the camera. A scatter uses only the height."""

    def plantings(self, size: Size, seed: int, seedlings: list[tuple[int, ...]]) -> list[Planting]:
        x, z = size[0] // 2, size[2] // 2
        if self.layout == "centre":
            return [_one_cell(x, z, seedlings[0])]
        if self.layout == "scatter":
            return self._scatter(size, seed, seedlings)
        r = TRUNK_RADIUS
        box = Box((x - r, 0, z - r), (x + r + 1, TRUNK_HEIGHT, z + r + 1)).clipped(size)
        zs, _, xs = np.mgrid[box.slices]
        return [(box, (xs - x) ** 2 + (zs - z) ** 2 <= r * r, seedlings[0])]

    def subject(self, size: Size) -> Box:
        width, height, depth = self.extent or size
        if self.layout == "scatter":
            width, _, depth = size
        x, z = size[0] // 2 - width // 2, size[2] // 2 - depth // 2
        return Box((x, 0, z), (x + width, height, z + depth)).clipped(size)

    def _scatter(self, size: Size, seed: int, seedlings: list[tuple[int, ...]]) -> list[Planting]:
        # The legacy generator's stream is frozen, so a seed gives the same forest under every NumPy.
        random = np.random.RandomState(seed)
        plantings = []
        for plots in itertools.product(self._plots(size[0]), self._plots(size[2])):
            x, z = (int(middle + JITTER * side * (random.rand() - 0.5)) for middle, side in plots)
            plantings.append(_one_cell(x, z, seedlings[int(random.rand() * len(seedlings))]))
        return plantings

    def _plots(self, length: int) -> list[tuple[float, float]]:
        """The middle and the side of each plot along one edge of the floor."""
        planted = max(length - 2 * self.margin, 0)
        count = max(round(planted / self.spacing), 1)
        side = planted / count
        return [((length - planted) / 2 + (plot + 0.5) * side, side) for plot in range(count)]


def _one_cell(x: int, z: int, values: tuple[int, ...]) -> Planting:
    return Box((x, 0, z), (x + 1, 1, z + 1)), np.ones((1, 1, 1), bool), values
