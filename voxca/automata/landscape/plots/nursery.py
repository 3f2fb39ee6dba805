"""A nursery steps the growing trees of one rule together. Each has a plot: its own part of a sparse grid.

A plot is the world round one tree, moved by whole bricks. So two trees never share a channel, and every cell
that is proposed belongs to one of them.

What is done to plots between two turns is sent to the device together, when it is first needed.
"""

import functools
import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.stepping import GrowthSystem
from voxca.automata.landscape.matter.cells import PAGE
from voxca.automata.landscape.plots.grafting import Proposal
from voxca.automata.landscape.plots.proposals import Proposals
from voxca.automata.landscape.plots.sketches import SketchFiller
from voxca.automata.landscape.tree import Count, Tree
from voxca.compute.scope import Scope
from voxca.compute.store import editing
from voxca.compute.store.editing import CellList
from voxca.compute.store.layout import BACKGROUND_SLOT, CONSTANT_PAGES, FIRST_LAYER
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Point, Size, brick_counts, ceil_div
from voxca.core.rule import MAX_SIDE

_PLOTS = 16, 128
"""The fewest and the most. Between them, there is one for each _LAND_A_PLOT."""
_LAND_A_PLOT = 1 << 15
_BRICKS_A_PLOT = 1 << 11
"""Plots that are larger than this are fewer."""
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
    def __init__(
        self, scope: Scope, filler: SketchFiller, plots: Plots, rule: GrowthRule, world: Size, seed: int
    ) -> None:
        """The rule's last channel is its surroundings."""
        self.plots, self.rule, self._owner, self._filler = plots, rule, scope, filler
        width, height, depth = (
            BRICK * ceil_div(min(side, _WIDEST) + 2 * _ROOM, BRICK) for side in rule.scene.size
        )
        self._plot = width, height, depth
        count = min(max(world[0] * world[2] // _LAND_A_PLOT, _PLOTS[0]), _PLOTS[1])
        count = max(
            min(count, count * _BRICKS_A_PLOT * PAGE // (width * height * depth), MAX_SIDE // width), 1
        )
        if len(plots.trees) not in (0, count):
            raise VoxcaError(f"the stored plots of a growing {plots.species} do not match its rule")
        plots.trees = plots.trees or [0] * count
        self.plot_of = {number: plot for plot, number in enumerate(plots.trees) if number}
        """For each tree's number."""
        self.size: Size = count * width, height, depth
        self._version = -1
        """Of the types, when the proposals were last brought up to date."""
        self._cleared: set[int] = set()
        self._sown: dict[int, Array] = {}
        self._erased: dict[int, Array] = {}
        """For each plot, some cells of the nursery."""
        self._surveys: dict[int, tuple[Point, Array, Array]] = {}
        self._scope = scope.child()
        try:
            self._system = GrowthSystem(self._scope, self.size, seed, rule)
            self._system.schedule.busy = True  # or a second kernel would be compiled in the midst of a run
            self._load([Bricks.full(self.size[::-1], np.uint8(value)) for value in rule.background])
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._owner.free(self._scope)

    def proposed_for(self, tree: Tree) -> Proposal:
        table = self._proposals.table_of(self.plot_of[tree.number])
        return table, self._proposals.pages.reshape(-1), self._plot, self._corner(tree)

    def _corner(self, tree: Tree) -> Point:
        """The cell of the world at which the tree's plot starts."""
        (x, y, z), (width, _, depth) = tree.foot, self._plot
        return (
            (x & -BRICK) - (width // 2 & -BRICK),
            (y & -BRICK) - BRICK,
            (z & -BRICK) - (depth // 2 & -BRICK),
        )

    # Plots

    def add(self, tree: Tree) -> None:
        plot = self.plot_of[tree.number] = self.plots.trees.index(0)
        self.plots.trees[plot], cells = tree.number, np.array([tree.foot])
        if self.rule.scene.layout == "trunk":
            trunk = self.rule.scene.sites(self._plot, 0, 1)[0]
            cells = cells + trunk - trunk.mean(axis=0).astype(int) * (1, 0, 1)
        self._sown[plot] = self._in_plot(tree, cells)

    def remove(self, tree: Tree) -> None:
        plot = self.plot_of.pop(tree.number)
        self.plots.trees[plot] = 0
        self._cleared.add(plot)
        for waiting in (self._sown, self._erased, self._surveys):
            waiting.pop(plot, None)

    def erase(self, tree: Tree, points: Array) -> None:
        """Uses the rule's eraser on some cells of the world."""
        plot, cells = self.plot_of[tree.number], self._in_plot(tree, points)
        self._erased[plot] = np.concatenate([self._erased.get(plot, cells[:0]), cells])

    def surround(self, tree: Tree, bricks: Array, sketches: Array) -> None:
        """Takes what a survey has found."""
        self._surveys[self.plot_of[tree.number]] = self._corner(tree), bricks, sketches

    def _in_plot(self, tree: Tree, points: Array) -> Array:
        moved = points - self._corner(tree)
        inside = moved[((moved >= 0) & (moved < self._plot)).all(axis=1)]
        inside[:, 0] += self.plot_of[tree.number] * self._plot[0]
        return inside

    def _catch_up(self) -> None:
        """Clears, sows, erases and surrounds, in that order."""
        system, rule, edits, paints = self._system, self.rule, [], []
        if self._cleared:
            bricks = np.concatenate([self._proposals.bricks_of(plot) for plot in self._cleared])
            edits.append(
                editing.filling(bricks[system.layers.table.take(bricks) != BACKGROUND_SLOT], rule.background)
            )
        for cells, values in ((self._sown, rule.seedling), (self._erased, self._eraser)):
            if cells:
                listed = CellList.of(self.size, np.concatenate(list(cells.values())))
                edits.append(editing.painting(listed, values[:-1]))
                paints.append((listed, int(np.argmax(values[: len(rule.type_names)]))))
        edits += [self._surroundings()] if self._surveys else []
        if any(len(edit.jobs) for edit in edits):
            counts = system.editor.apply(*edits)
            system.schedule.wake_edited(system.editor.jobs, *counts)
        for plot in self._cleared:
            self._proposals.clear(plot)
        for listed, value in paints:
            self._proposals.paint(listed, value)
        self._cleared, self._sown, self._erased, self._surveys = set(), {}, {}, {}

    @functools.cached_property
    def _eraser(self) -> tuple[int, ...]:
        return self.rule.brush(self.rule.type_names[0])

    def _surroundings(self) -> editing.Edit:
        corners, rows, sketches = zip(*self._surveys.values(), strict=True)
        counts, varied, found = list(map(len, rows)), list(map(len, sketches)), np.concatenate(rows)
        places, bases = (found[:, :3] - np.repeat(corners, counts, axis=0)) // BRICK, found[:, 3]
        bases += (bases >= CONSTANT_PAGES) * (np.cumsum(varied) - varied).repeat(counts)
        width, height, _ = sides = brick_counts(self._plot)
        inside, across = ((places >= 0) & (places < sides)).all(axis=1), width * len(self.plots.trees)
        bricks = places @ (1, across, across * height) + np.repeat(list(self._surveys), counts) * width
        channel, cubes = len(self.rule.channel_names) - 1, self._filler.cubes_of(np.concatenate(sketches))
        return editing.replacing(bricks[inside], channel, bases[inside], cubes)

    # Growing

    def grow(self, generations: int, dispatch: str) -> list[tuple[int, Array]]:
        """Each tree whose proposed types have changed, by number, and those cells, as `graft` takes them."""
        self._catch_up()
        self._system.choose(dispatch, may_compile=True)
        self._system.schedule.run(generations)
        changed = self._changes()
        return [(number, changed[plot]) for number, plot in sorted(self.plot_of.items()) if plot in changed]

    def _changes(self) -> dict[int, Array]:
        """Brings the proposals up to date, and gives the cells of each plot that differed."""
        types = self._system.shown_types()
        if types.version == self._version:
            return {}
        if self._version < types.all_changed_at:
            bricks = np.union1d(types.occupied(), self._proposals.occupied())
        else:
            bricks = np.flatnonzero(types.changed_since(self._version))
        self._version = types.version
        return self._proposals.update(bricks, types.read_bricks(bricks))

    # Saving

    def stored(self) -> Bricks:
        """Every channel, one behind the other along z."""
        self._catch_up()
        layers, count = self._system.layers, len(self.rule.channel_names)
        slots = layers.slots()
        slots = slots[np.argsort(slots[:, 0, 0])]
        entries = slots[:, FIRST_LAYER : FIRST_LAYER + count].swapaxes(0, 1)
        bricks = np.arange(count)[:, None] * layers.brick_count + slots[:, 0, 0]
        paged = entries[..., 0] >= CONSTANT_PAGES
        fill = layers.background[:count].repeat(layers.brick_count)
        fill[bricks[~paged]] = entries[~paged, 0]
        return Bricks(
            self._stored_shape, fill, bricks[paged].astype(np.int32), layers.cubes_of(entries[paged])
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
        self._proposals = Proposals(brick_counts(self._plot), len(self.plots.trees))
        self._version = -1
        self._changes()
