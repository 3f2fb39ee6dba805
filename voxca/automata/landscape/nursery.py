"""A nursery steps the growing trees of one rule together. Each has a plot: its own part of a sparse grid.

A plot is the world round one tree, moved by whole bricks. So two trees never share a channel, and every cell
that is proposed belongs to one of them.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.stepping import GrowthSystem
from voxca.automata.landscape.paged import Paged
from voxca.automata.landscape.tree import Count, Tree
from voxca.compute.scope import Scope
from voxca.compute.store.cubes import CUBE
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box, Size, brick_counts, ceil_div
from voxca.core.mask import Mask

_MOST_PLOTS = 16
_MOST_BRICKS = 1 << 15
"""Large plots are fewer, so as to stay within this."""
_WIDEST = 768
_ROOM = 32
"""Cells added to each side of a rule's own grid, for a tree that is pushed out of shape."""


@dataclass
class Plots:
    """What a nursery grows, and where: all that is saved of it but for its channels."""

    number: Count
    species: str
    dials: dict[str, float]
    slowness: Annotated[int, Field(ge=1)]
    trees: list[int]
    """The number of the tree in each plot, or 0."""


class Nursery:
    def __init__(self, scope: Scope, plots: Plots, rule: GrowthRule, seed: int) -> None:
        """The rule's last channel is its surroundings."""
        self.plots, self.rule, self._owner = plots, rule, scope
        width, height, depth = (
            BRICK * ceil_div(min(side, _WIDEST) + 2 * _ROOM, BRICK) for side in rule.scene.size
        )
        self._plot = width, height, depth
        count = min(max(_MOST_BRICKS // math.prod(brick_counts(self._plot)), 1), _MOST_PLOTS)
        if len(plots.trees) not in (0, count):
            raise VoxcaError(f"the stored plots of a growing {plots.species} do not match its rule")
        plots.trees = plots.trees or [0] * count
        self.size: Size = count * width, height, depth
        self._version = -1
        """Of the types, when `proposed` was last brought up to date."""
        self._scope = scope.child()
        try:
            self._system = GrowthSystem(self._scope, self.size, seed, rule)
            self._load([Bricks.full(self.size[::-1], np.uint8(value)) for value in rule.background])
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._owner.free(self._scope)

    def shift(self, tree: Tree) -> Array:
        """From a cell of the world to the same cell of the tree's plot."""
        width, _, depth = self._plot
        middle = np.array([self.plots.trees.index(tree.number) * width + width // 2, BRICK, depth // 2])
        return (middle // BRICK - np.array(tree.foot) // BRICK) * BRICK

    def plot_of(self, tree: Tree) -> Box:
        """In the nursery's own cells."""
        width, height, depth = self._plot
        left = self.plots.trees.index(tree.number) * width
        return Box((left, 0, 0), (left + width, height, depth))

    # Plots

    def add(self, tree: Tree) -> None:
        self.plots.trees[self.plots.trees.index(0)] = tree.number
        foot, scene = tree.foot + self.shift(tree), self.rule.scene
        cells = scene.sites(self._plot, 0, 1)[0] if scene.layout == "trunk" else np.zeros((1, 3), int)
        self._paint(foot + cells - cells.mean(axis=0).astype(int) * (1, 0, 1), self.rule.seedling)

    def remove(self, tree: Tree) -> None:
        plot = self.plot_of(tree)
        self.plots.trees[self.plots.trees.index(tree.number)] = 0
        if any(self.plots.trees):
            bricks = np.intersect1d(self._system.layers.slots()[:, 0, 0], self.proposed.bricks_in(plot))
            whole = np.broadcast_to(True, (len(bricks), *CUBE))
            self._system.paint(Mask(self.size, bricks, whole), self.rule.background)
            self._changes()

    def erase(self, tree: Tree, points: Array) -> None:
        """Uses the rule's eraser on some cells of the world."""
        self._paint(self._in_plot(tree, points), self.rule.brush(self.rule.type_names[0]))

    def surround(self, tree: Tree, corners: Array, cubes: Array) -> None:
        """Sets the surroundings in some bricks of the world, given by their low corners."""
        moved, plot = corners + self.shift(tree), self.plot_of(tree)
        inside = ((moved >= plot.low) & (moved < plot.high)).all(axis=1)
        bricks = np.ravel_multi_index(tuple((moved[inside] // BRICK).T[::-1]), brick_counts(self.size)[::-1])
        self._system.set_cubes(len(self.rule.channel_names) - 1, bricks, cubes[inside])

    def _in_plot(self, tree: Tree, points: Array) -> Array:
        moved, plot = points + self.shift(tree), self.plot_of(tree)
        return moved[((moved >= plot.low) & (moved < plot.high)).all(axis=1)]

    def _paint(self, points: Array, values: tuple[int, ...]) -> None:
        if len(points):
            self._system.paint(Mask.of_points(self.size, points), values[:-1])

    # Growing

    def grow(self, generations: int, dispatch: str) -> dict[int, Array]:
        """For each tree's number, the cells of its plot whose proposed type has changed."""
        self._changes()
        self._system.choose(dispatch, may_compile=True)
        self._system.schedule.run(generations)
        changed = self._changes()
        within = changed[:, 0] // self._plot[0]
        return {number: changed[within == plot] for plot, number in enumerate(self.plots.trees) if number}

    def _changes(self) -> Array:
        """Brings `proposed` up to date, and gives the cells that differed."""
        types = self._system.shown_types()
        if types.version == self._version:
            return np.zeros((0, 3), np.int64)
        bricks = np.flatnonzero(types.changed_since(self._version))
        if self._version < types.all_changed_at:
            bricks = np.union1d(types.occupied(), self.proposed.occupied())
        self._version = types.version
        blocks = types.read_bricks(bricks)
        changed = Mask(self.size, bricks, blocks != self.proposed.blocks(bricks))
        self.proposed.set_blocks(bricks, blocks)
        return changed.points()

    # Saving

    def stored(self) -> Bricks:
        """Every channel, one behind the other along z."""
        channels = list(self._system.layers.stored(len(self.rule.channel_names)))
        count = len(channels[0].fill)
        return Bricks(
            self._stored_shape,
            np.concatenate([each.fill for each in channels]),
            np.concatenate([each.index + n * count for n, each in enumerate(channels)]).astype(np.int32),
            np.concatenate([each.data for each in channels]),
        )

    def restore(self, stored: Bricks | None) -> None:
        if stored is None or (stored.shape, stored.fill.dtype) != (self._stored_shape, np.uint8):
            raise VoxcaError(f"the stored channels of a growing {self.plots.species} do not match its rule")
        count, channels = math.prod(brick_counts(self.size)), []
        for first in range(0, len(stored.fill), count):
            rows = slice(*np.searchsorted(stored.index, [first, first + count]))
            part = {"fill": stored.fill[first : first + count], "index": stored.index[rows] - first}
            channels.append(replace(stored, shape=self.size[::-1], data=stored.data[rows], **part))
        self._load(channels)

    @property
    def _stored_shape(self) -> tuple[int, int, int]:
        width, height, depth = self.size
        return len(self.rule.channel_names) * depth, height, width

    def _load(self, channels: list[Bricks]) -> None:
        self._system.load(channels)
        self.proposed = Paged(self.size, np.uint8)
        """The type that the rule gives each cell."""
        self._version = -1
        self._changes()
