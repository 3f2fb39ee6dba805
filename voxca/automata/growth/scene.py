"""How a growth rule opens: where it is planted, and how much room the result takes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from voxca.automata.growth.channels import Cell
from voxca.automata.growth.formulas import NUMBER, WHOLE
from voxca.automata.growth.mould import Mould
from voxca.core.grid import Array, Box, Size
from voxca.core.rule import MAX_SIDE, Scene

Side = Annotated[int, Field(ge=1, le=MAX_SIDE), *WHOLE]

TRUNK_HEIGHT = 10
TRUNK_RADIUS = 2
JITTER = 0.8
"""The share of its plot, along each side, in which a scattered seedling may land."""


class GrowthScene(Scene):
    size: tuple[Side, Side, Side] = (128, 128, 128)
    steps: Annotated[int, Field(ge=0), *WHOLE] = 300
    pace: Annotated[float, Field(gt=0, le=10000), *NUMBER] = 30
    layout: Literal["centre", "scatter", "trunk"] = "centre"
    """One cell in the middle of the floor, one in each plot of the floor, or the classic trunk."""
    spacing: Annotated[int, Field(ge=4), *WHOLE] = 32
    """The side of a plot."""
    margin: Annotated[int, Field(ge=0), *WHOLE] = 0
    """The border of the floor that a scatter leaves bare."""
    mix: Annotated[tuple[Cell, ...], Field(min_length=1, max_length=64)] | None = None
    """The seedlings that a scatter draws from, in place of the rule's one."""
    extent: tuple[Side, Side, Side] | None = None
    """The size of the mature scene, for the camera. A scatter uses only the height."""
    mould: Mould | None = None
    """The shape that it grows inside. Its seedlings take the place of the layout."""

    def sites(self, size: Size, seed: int, kinds: int) -> list[Array]:
        """For each of some kinds of seedling, the cells [n, (x, y, z)] where it is planted."""
        if self.mould is not None:
            cells = np.array(self.mould.seedlings) + self.mould.shift(size)
            return [cells[kind::kinds] for kind in range(kinds)]
        if self.layout == "scatter":
            return self._scatter(size, seed, kinds)
        radius, height = (TRUNK_RADIUS, TRUNK_HEIGHT) if self.layout == "trunk" else (0, 1)
        cells = np.mgrid[-radius : radius + 1, :height, -radius : radius + 1].reshape(3, -1).T
        cells = cells[cells[:, 0] ** 2 + cells[:, 2] ** 2 <= radius**2] + (size[0] // 2, 0, size[2] // 2)
        return [cells[((cells >= 0) & (cells < size)).all(axis=1)]]

    def subject(self, size: Size) -> Box:
        width, height, depth = self.extent or size
        if self.layout == "scatter":
            width, _, depth = size
        x, z = size[0] // 2 - width // 2, size[2] // 2 - depth // 2
        return Box((x, 0, z), (x + width, height, z + depth)).clipped(size)

    def may_not_fit(self, size: Size) -> bool:
        """Whether this is one tree, in a grid that is smaller than its own."""
        return self.extent is not None and self.layout != "scatter" and any(np.less(size, self.size))

    def is_cut_off(self, bounds: Box, size: Size) -> bool:
        """Whether a tree touches the top or a side of a grid, where that is nearer than its own."""
        touches = np.equal(bounds.high, size) | (np.equal(bounds.low, 0) & (True, False, True))
        return any(touches & np.less(size, self.size))

    def _scatter(self, size: Size, seed: int, kinds: int) -> list[Array]:
        (xs, width), (zs, depth) = self._plots(size[0]), self._plots(size[2])
        # The legacy generator's stream is frozen, so a seed gives the same forest under every NumPy.
        across, along, kind = np.moveaxis(np.random.RandomState(seed).rand(len(xs), len(zs), 3), 2, 0)
        x, z = xs[:, None] + JITTER * width * (across - 0.5), zs + JITTER * depth * (along - 0.5)
        cells = np.stack([x, np.zeros_like(x), z], axis=2).astype(np.int64)
        return [cells[(kind * kinds).astype(int) == number] for number in range(kinds)]

    def _plots(self, length: int) -> tuple[Array, float]:
        """The middles of the plots along one edge of the floor, and the side of each."""
        planted = max(length - 2 * self.margin, 0)
        count = max(round(planted / self.spacing), 1)
        side = planted / count
        return (length - planted) / 2 + (np.arange(count) + 0.5) * side, side
