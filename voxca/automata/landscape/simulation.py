"""The landscape family: a sandbox's matter, and a forest that grows in it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape import saving
from voxca.automata.landscape.checkpoint import Checkpoint, JoinedFields
from voxca.automata.landscape.clock import TENDING, TURN
from voxca.automata.landscape.cover import Cover
from voxca.automata.landscape.drawing.picture import Picture
from voxca.automata.landscape.matter import support
from voxca.automata.landscape.matter.cells import SHED
from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import traits_of
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.seasons import season_name
from voxca.automata.landscape.terrain import opening, props
from voxca.automata.landscape.tools import toolbox
from voxca.automata.landscape.tree import Tree, TreeRecord, box_of
from voxca.automata.landscape.trees import damage, growing, life, planting, sowing
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.weather import timing
from voxca.automata.landscape.weather.rain import Shower, stored_showers
from voxca.automata.model.rule import model_of
from voxca.automata.sandbox.codes import KIND
from voxca.automata.sandbox.fields import completed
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
        kinds = opening.draw(self.rule, self.size, self.seed)
        self._open({}, None, lambda: self.matter.exchange.load(kinds), kinds)
        planting.open_scene(self.forest)
        sowing.open_scene(self.forest)
        self.land.flush()

    def step(self, count: int) -> None:
        """The host's turn comes before the matter's step to its generation. So in a window, the host works
        while the GPU is still drawing the last frame."""
        end = self.generation + count
        while self.generation < end:
            try:
                if (self.generation + 1) % TURN == 0:
                    self._take_turn()
                stop = self._next_turn() - 1
                self.matter.step(min(stop, end) - self.generation)
            finally:
                self.generation = self.forest.generation = self.matter.generation
            if self.generation == stop:
                self.land.notice()

    def _next_turn(self) -> int:
        """The first generation, after the next, at which the host may have anything to do."""
        idle = not (self.forest.trees or self.rule.seeding) and self.matter.status() == "at rest"
        if idle:
            self.land.notice()
        period = TENDING if idle and self._cover.is_idle else TURN
        return (self.generation + 1) // period * period + period

    def _take_turn(self) -> None:
        land, forest = self.land, self.forest
        forest.generation += 1
        land.notice()
        try:
            damage.count_losses(forest)
            damage.move_falls(forest)
            life.tend(forest)
            self._cover.update()
            if forest.generation % TENDING == 0:
                damage.check_ground(forest)
                support.check(land)
                self._weather.act()
            growing.grow(forest, self.dispatch)
        finally:
            land.flush()

    def adopt(self, rule: LandscapeRule) -> bool:
        """Whatever cannot go on under the new rule is ended first."""
        forest, same_kinds = self.forest, rule.kinds[: len(self.rule.kinds)] == self.rule.kinds
        self.land.notice()
        while forest.falls and not same_kinds:
            damage.move_falls(forest)
        for tree in list(forest.trees.values()):
            old, new = forest.species_of(tree).rule, rule.species_named(tree.species)
            if new is None or new.rule.type_names != old.type_names:
                forest.forget(tree)
            elif tree.stage == "growing" and new.rule is not old and new.rule != old:
                growing.stop_growing(forest, [tree])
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
        living = self.forest.living.total()
        trees = f"{living:,} tree{'s' * (living != 1)}"
        return f"{trees}, {season_name(self.rule, self.generation)}" if self.rule.seasons else trees

    def _open(
        self,
        fields: Mapping[str, Bricks],
        stored: saving.StoredForest | None,
        replace_matter: Callable[[], None] = lambda: None,
        codes: Bricks | None = None,
    ) -> None:
        """Takes some trees, and the matter that a function leaves. If it raises, the old ones stay."""
        forest = Forest(self.scope.child(), self.rule, self.size, self.seed)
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
        exchange = self.matter.exchange
        self.land = Land(exchange, traits_of(self.rule), codes or exchange.codes(), owners, shed)
        forest.stand_on(self.land)
        self.generation = forest.generation = self.matter.generation
        self.forest, self._forest_scope = forest, forest.scope
        self._cover = Cover(forest)
        self._weather = timing.Weather(forest, self._showers)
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
        self._open(own | saving.fields_of(self.forest), saving.StoredForest.of(self.forest))

    def _own_fields(self) -> dict[str, Bricks]:
        return dict(zip(_OWN_FIELDS, self.land.stored(), strict=True))

    def extras(self) -> dict[str, Any]:
        return self.matter.extras() | {
            "forest": saving.StoredForest.of(self.forest).plain(),
            "showers": [*map(list, self._showers)],
        }

    def snapshot(self) -> Snapshot:
        fields = {**self.matter.snapshot().fields, **self._own_fields(), **saving.fields_of(self.forest)}
        return Snapshot(self.rule, self.size, self.seed, self.generation, fields, self.extras())

    def checkpoint(self) -> Snapshot:
        fields = JoinedFields(self._own_fields() | saving.fields_of(self.forest), self.matter.checkpoint())
        return Checkpoint(self.rule, self.size, self.seed, self.generation, fields, self.extras())

    def restore(self, snapshot: Snapshot) -> None:
        if isinstance(fields := snapshot.fields, JoinedFields):
            matter = fields.matter
        else:
            fields = completed(fields, self.size)
            gridded = {name: field for name, field in fields.items() if not name.startswith(saving.NURSERIES)}
            self.check_layout(replace(snapshot, fields=gridded))
            matter = replace(snapshot, fields={name: fields[name] for name in self.matter.layout()})
        showers = stored_showers(snapshot.extras.get("showers", []))
        stored = saving.StoredForest.parse(snapshot.extras.get("forest"), self.rule, self.size)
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
        tops = [max(self.land.top(), 1)]
        for nursery in self.forest.nurseries:
            feet = (self.forest.trees[number].foot[1] for number in nursery.plots.trees if number)
            tops.append(max(feet) + nursery.rule.subject(nursery.rule.scene.size).high[1])
        return Box((0, 0, 0), (width, min(max(tops), height), depth))

    # Trees

    def trees(self) -> list[TreeRecord]:
        return [tree.record(self.generation) for tree in self.forest.trees.values() if tree.listed]

    def census(self) -> dict[str, int]:
        """The living trees of each species."""
        living = self.forest.living
        return {species.name: living[species.name] for species in self.rule.species}

    def tree_at(self, point: Point) -> TreeRecord | None:
        tree = self._tree_at(point)
        return None if tree is None else tree.record(self.generation)

    def tree_alone(self, point: Point) -> Snapshot:
        """A small world of its own that holds just the tree at a cell, as it is drawn."""
        if (tree := self._tree_at(point)) is None:
            raise VoxcaError(f"there is no tree at {point}; point at its trunk or its leaves")
        self.land.notice()
        cells = self.forest.cells_of(tree)
        points, shed = cells[:, :3], cells[:, 3] & SHED != 0
        box = box_of(points)
        kinds = np.zeros(box.size[::-1], np.uint8)
        kinds[*(points[~shed] - box.low).T[::-1]] = cells[~shed, 3] & KIND
        drawn = self._picture.drawn(self.rule, self.generation, Bricks.pack(kinds))
        return model_of(drawn, self.materials, self.blocks)

    def _tree_at(self, point: Point) -> Tree | None:
        return self.forest.trees.get(int(self.land.owners_at(np.array([point]))[0]))

    def plant(
        self, name: str, rule: GrowthRule | None, at: tuple[int, ...], dials: Mapping[str, float]
    ) -> None:
        """`rule` is needed unless the landscape has a species of that name. `at` is (x, z) or (x, y, z)."""
        self.land.notice()
        foot = planting.foot_at(self.forest, at[0], at[-1], at[1] if len(at) == 3 else None)
        edited, species = planting.species_for(self.rule, name, rule, dials)
        if edited is not self.rule:
            self.adopt(edited)
        planting.plant(self.forest, species, foot, dials, 1)
        self._after_edit()

    def place(self, model: Drawn) -> None:
        """Puts in a prop, whose cells are a grid of this world's size, as stone in its own colours."""
        rule, kinds = props.stamped(self.rule, model)
        if rule is not self.rule:
            self.adopt(rule)
        self.land.notice()
        for points, looks in model.cells.cells():
            self.land.put(points, kinds[looks])
        self._after_edit()

    # Editing

    @property
    def tools(self) -> tuple[Tool, ...]:
        if self._tools is None:
            self._tools = toolbox.with_own(self.matter.tools)
        return self._tools

    def apply(self, stroke: Stroke) -> None:
        self.land.notice()
        if not toolbox.use(self.forest, self._weather, stroke):
            self.matter.apply(stroke)
        self._after_edit()

    def paint(self, mask: Mask, type_index: int) -> None:
        self.matter.paint(mask, type_index)
        self._after_edit()

    def _after_edit(self) -> None:
        self.land.notice()
        damage.count_losses(self.forest)
        damage.check_ground(self.forest)
        self.land.flush()
        self._picture.edited()
