"""The landscape family: a sandbox's matter, and a forest that grows in it."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape import (
    damage,
    growing,
    life,
    props,
    saving,
    sowing,
    terrain,
    tools,
    weather,
)
from voxca.automata.landscape.cover import Cover
from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.growing import ROUND
from voxca.automata.landscape.land import Land
from voxca.automata.landscape.life import TENDING
from voxca.automata.landscape.picture import Picture
from voxca.automata.landscape.rain import Shower, stored_showers
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.seasons import season_name
from voxca.automata.landscape.support import Support
from voxca.automata.landscape.traits import traits_of
from voxca.automata.landscape.tree import Tree, TreeRecord, box_of
from voxca.automata.model.rule import model_of
from voxca.automata.sandbox.exchange import KIND
from voxca.automata.sandbox.simulation import Sandbox
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Point, Size, size_text
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Stroke, Tool

_OWN_FIELDS = {"tree": np.uint16, "shed": np.uint8}


class Landscape(Simulation[LandscapeRule]):
    dispatches = ("fused", "per-type")
    land: Land
    forest: Forest

    def __init__(self, rule: LandscapeRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        if size[2] == 1:
            raise VoxcaError(f"a landscape needs depth, and {size_text(size)} has none; give three numbers")
        self.matter = Sandbox(rule.matter, size, seed, device)
        self.matter.scope.what = self.scope.what
        self.scope.own(self.matter.scope)
        self._forest_scope = self.scope.child()
        self._tools: tuple[Tool, ...] | None = None
        self._showers: list[Shower] = []
        self._picture = Picture(self.scope, self.matter, seed)

    # Running

    def start(self) -> None:
        self.matter.exchange.load(terrain.draw(self.rule, self.size, self.seed))
        self._open({}, None)
        sowing.open_scene(self.forest)
        self.land.flush()

    def step(self, count: int) -> None:
        end = self.generation + count
        while self.generation < end:
            stop = self._next_stop()
            try:
                self.matter.step(min(stop, end) - self.generation)
            finally:
                self.generation = self.forest.generation = self.matter.generation
            if self.generation == stop:
                self._take_turn()

    def _next_stop(self) -> int:
        """The next generation after which anything but the matter acts."""
        forest, first = self.forest, self.generation // ROUND * ROUND + ROUND
        rounds = itertools.count(first, ROUND)
        return next(n for n in rounds if n % TENDING == 0 or forest.falls or growing.due(forest, n))

    def _take_turn(self) -> None:
        land, forest = self.land, self.forest
        land.notice()
        try:
            for fall in list(forest.falls):
                damage.move(forest, fall)
            for nursery in growing.due(forest, self.generation):
                growing.grow(forest, nursery, self.dispatch)
            if self.generation % TENDING == 0:
                damage.count_losses(forest)
                life.tend(forest)
                self._support.check()
                self._cover.patrol()
                self._weather.act()
        finally:
            land.flush()

    def adopt(self, rule: LandscapeRule) -> bool:
        """Whatever cannot go on under the new rule is ended first."""
        forest, same_kinds = self.forest, rule.kinds[: len(self.rule.kinds)] == self.rule.kinds
        self.land.notice()
        while forest.falls and not same_kinds:
            damage.move(forest, forest.falls[0])
        for tree in list(forest.trees.values()):
            old, new = forest.species_of(tree).rule, rule.species_named(tree.species)
            if new is None or new.rule.type_names != old.type_names:
                forest.forget(tree)
            elif tree.stage == "growing" and new.rule is not old and new.rule != old:
                growing.stop_growing(forest, tree)
        self.land.flush()
        self.matter.adopt(rule.matter)
        self.rule, self._tools = rule, None
        forest.set_rule(rule)
        if same_kinds:
            self.land.set_traits(traits_of(rule))
        else:
            self._reopen(self._own_fields())
        self._picture.edited()
        return True

    def status(self) -> str:
        living = life.census(self.forest).total()
        trees = f"{living:,} tree{'s' * (living != 1)}"
        return f"{trees}, {season_name(self.rule, self.generation)}" if self.rule.seasons else trees

    def _open(
        self,
        fields: Mapping[str, Bricks],
        stored: saving.Stored | None,
        replace_matter: Callable[[], None] = lambda: None,
    ) -> None:
        """Takes some trees, and the matter that a function leaves. If it raises, the old ones stay."""
        forest = Forest(self.scope.child(), self.rule, self.seed)
        try:
            if stored is not None:
                stored.fill(forest, fields)
            replace_matter()
        except BaseException:
            self.scope.free(forest.scope)
            raise
        owners, shed = (
            fields.get(name) or Bricks.zeros(self.size[::-1], dtype) for name, dtype in _OWN_FIELDS.items()
        )
        self.scope.free(self._forest_scope)
        self.land = Land(self.matter.exchange, traits_of(self.rule), owners, shed)
        forest.stand_on(self.land)
        self.generation = forest.generation = self.matter.generation
        self.forest, self._forest_scope = forest, forest.scope
        self._support, self._cover = Support(self.land), Cover(forest)
        self._weather = weather.Weather(forest, self._showers)
        self._picture.edited()

    # State

    @property
    def type_names(self) -> tuple[str, ...]:
        return self.rule.type_names

    def types(self, box: Box | None = None) -> Array:
        return self.matter.types(box)

    def type_bricks(self) -> Bricks:
        return self.matter.type_bricks()

    def set_types(self, types: Array) -> None:
        self.matter.set_types(types)
        self._reopen(self._own_fields())

    def totals(self) -> dict[str, float]:
        return self.matter.totals()

    def escaped(self) -> dict[str, float]:
        return self.matter.escaped()

    def layout(self) -> Layout:
        return self.matter.layout() | {name: (self.size[::-1], dtype) for name, dtype in _OWN_FIELDS.items()}

    def fields(self) -> dict[str, Array]:
        return self.matter.fields() | {name: field.unpack() for name, field in self._own_fields().items()}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        own = {name: Bricks.pack(fields[name]) for name in _OWN_FIELDS}
        self.matter.set_fields({name: fields[name] for name in self.matter.layout()})
        self._reopen(own)

    def _reopen(self, own: dict[str, Bricks]) -> None:
        self._open(own | saving.fields_of(self.forest), saving.Stored.of(self.forest))

    def _own_fields(self) -> dict[str, Bricks]:
        return {"tree": self.land.owners.stored(), "shed": self.land.shed.stored()}

    def extras(self) -> dict[str, Any]:
        return self.matter.extras() | {
            "forest": saving.Stored.of(self.forest).plain(),
            "showers": [*map(list, self._showers)],
        }

    def snapshot(self) -> Snapshot:
        fields = {**self.matter.snapshot().fields, **self._own_fields(), **saving.fields_of(self.forest)}
        return Snapshot(self.rule, self.size, self.seed, self.generation, fields, self.extras())

    def restore(self, snapshot: Snapshot) -> None:
        fields = snapshot.fields
        gridded = {name: field for name, field in fields.items() if not name.startswith(saving.NURSERIES)}
        self.check_layout(replace(snapshot, fields=gridded))
        showers = stored_showers(snapshot.extras.get("showers", []))
        stored = saving.Stored.parse(snapshot.extras.get("forest"), self.rule, self.size)
        matter = replace(snapshot, fields={name: fields[name] for name in self.matter.layout()})
        self._open(fields, stored, lambda: self.matter.restore(matter))
        self._showers[:] = showers

    # Showing

    @property
    def palette(self) -> Palette:
        return self._picture.toning(self.rule, self.generation).palette[: len(self.type_names)]

    @property
    def blocks(self) -> tuple[str | None, ...]:
        return self.rule.blocks

    def drawn(self) -> Drawn:
        return self._picture.drawn(self.rule, self.generation, self.matter.drawn().cells)

    @property
    def overlays(self) -> tuple[str, ...]:
        return ("light", "moisture", *self.matter.overlays)

    def view(self, flat: bool, overlay: str | None = None) -> View:
        view = self._picture.view(self.rule, self.generation, self.land, flat, overlay)
        return view if flat else replace(view, markers=self._weather.rain.streaks())

    def subject(self) -> Box:
        """All of the land, up to the top of what stands on it or is yet to grow."""
        width, height, depth = self.size
        tops = [max(self.land.top_of(Box((0, 0, 0), self.size)), 1)]
        for nursery in self.forest.nurseries:
            feet = (self.forest.trees[number].foot[1] for number in nursery.plots.trees if number)
            tops.append(max(feet) + nursery.rule.subject(nursery.rule.scene.size).high[1])
        return Box((0, 0, 0), (width, min(max(tops), height), depth))

    # Trees

    def trees(self) -> list[TreeRecord]:
        return [tree.record(self.generation) for tree in self.forest.trees.values() if tree.listed]

    def census(self) -> dict[str, int]:
        """The living trees of each species."""
        living = life.census(self.forest)
        return {species.name: living[species.name] for species in self.rule.species}

    def tree_at(self, point: Point) -> TreeRecord | None:
        tree = self._tree_at(point)
        return None if tree is None else tree.record(self.generation)

    def tree_alone(self, point: Point) -> Snapshot:
        """A small world of its own that holds just the tree at a cell, as it is drawn."""
        if (tree := self._tree_at(point)) is None:
            raise VoxcaError(f"there is no tree at {point}; point at its trunk or its leaves")
        self.land.notice()
        points, codes, shed, _ = self.forest.parts(tree)
        box = box_of(points)
        kinds = np.zeros(box.size[::-1], np.uint8)
        kinds[*(points[~shed] - box.low).T[::-1]] = codes[~shed] & KIND
        drawn = self._picture.drawn(self.rule, self.generation, Bricks.pack(kinds))
        return model_of(drawn, self.materials, self.blocks)

    def _tree_at(self, point: Point) -> Tree | None:
        return self.forest.trees.get(int(self.land.owners.at(np.array([point]))[0]))

    def plant(
        self, name: str, rule: GrowthRule | None, at: tuple[int, ...], dials: Mapping[str, float]
    ) -> None:
        """`rule` is needed unless the landscape has a species of that name. `at` is (x, z) or (x, y, z)."""
        self.land.notice()
        foot = sowing.foot_at(self.forest, at[0], at[-1], at[1] if len(at) == 3 else None)
        edited, species = sowing.species_for(self.rule, name, rule, dials)
        if edited is not self.rule:
            self.adopt(edited)
        sowing.plant(self.forest, species, foot, dials, 1)
        self._after_edit()

    def place(self, model: Drawn) -> None:
        """Puts in a prop, whose cells are a grid of this world's size, as stone in its own colours."""
        rule, kinds = props.stamped(self.rule, model)
        if rule is not self.rule:
            self.adopt(rule)
        self._refresh()
        for points, looks in model.cells.cells():
            self.land.put(points, kinds[looks])
        self._after_edit()

    # Editing

    @property
    def tools(self) -> tuple[Tool, ...]:
        if self._tools is None:
            self._tools = tools.with_own(self.matter.tools)
        return self._tools

    def apply(self, stroke: Stroke) -> None:
        self._refresh()
        if not tools.use(self.forest, self._weather, stroke):
            self.matter.apply(stroke)
        self._after_edit()

    def paint(self, mask: Mask, type_index: int) -> None:
        self.matter.paint(mask, type_index)
        self._after_edit()

    def _refresh(self) -> None:
        self.land.notice()
        self.land.refresh()

    def _after_edit(self) -> None:
        self.land.notice()
        damage.count_losses(self.forest)
        self.land.flush()
        self._picture.edited()
