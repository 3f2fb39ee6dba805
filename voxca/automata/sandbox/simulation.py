"""The sandbox family."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from voxca.automata.sandbox import cell, looks, scene, table
from voxca.automata.sandbox.cell import AIR, FULL, STONE
from voxca.automata.sandbox.checkpoint import Checkpoint, KeptFields
from voxca.automata.sandbox.convert import rotated
from voxca.automata.sandbox.exchange import Exchange
from voxca.automata.sandbox.fields import FIELDS, Coder, completed
from voxca.automata.sandbox.packed import kinds_of
from voxca.automata.sandbox.picture import Picture
from voxca.automata.sandbox.reading import census, derive
from voxca.automata.sandbox.rule import ERASER, SandboxRule
from voxca.automata.sandbox.stepping import Stepper, escaped
from voxca.automata.sandbox.storage import Cells
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device, Gpu
from voxca.compute.hashing import hash_pair
from voxca.compute.scope import Scope
from voxca.compute.view import View
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box, Point, Size, brick_counts
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Action, Shape, Stroke, Tool

_SHAPES: tuple[Shape, ...] = ("brush", "line", "box", "fill")
_NO_BRICKS = np.zeros(0, np.int64)


class Sandbox(Simulation[SandboxRule]):
    _cells: Cells
    _stepper: Stepper

    def __init__(self, rule: SandboxRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._take_rule(rule, table.build(rule))
        self._picture: Picture | None = None
        self._caves_dug = 0
        self._escaped: dict[str, int] = {}
        """The mass that had left through the sky when the cells were last replaced."""
        self._cell_scope: Scope | None = None
        self.exchange = Exchange(self._load_kinds, self._touch, lambda: self.rule.collapse)
        self.scope.require(math.prod(size) * 18 if size[2] == 1 else math.prod(brick_counts(size)) * 32)

    def _take_rule(self, rule: SandboxRule, built: table.Table) -> None:
        self.rule, self._table, self._coder = rule, built, Coder(rule, built)
        self._looks, self._heat_map = looks.palette(rule), looks.heat_map(rule)

    # Running

    def start(self) -> None:
        self._load_kinds(scene.draw(self.rule, self.size, self.seed))

    def step(self, count: int) -> None:
        end = self.generation + count
        while self.generation < end:
            clock = self._cells.clock
            try:
                self.generation += self._stepper.advance(self.rule, self.generation, end - self.generation)
            except VoxcaError as error:
                raise VoxcaError(f"the world stopped at generation {self.generation}: {error}") from None
            if self._cells.clock != clock:
                self._touch()

    def adopt(self, rule: SandboxRule) -> bool:
        """Cells keep their material by name. One that the new rule lacks turns to air."""
        old, built, every = (self.rule, self._table), table.build(rule), np.arange(256)
        same_numbers = not self.rule.tones or rule.type_names == self.type_names
        if built.extends(self._table) and same_numbers and rule.sky == self.rule.sky:
            appended = rule.only_adds_to(self.rule)
            self._cells.set_table(built, wake=not appended)
            self._take_rule(rule, built)
            if not appended:
                self._stepper.recheck()
            if self._picture is not None and appended:  # embers and films have moved up the palette
                self._picture.forget_details()
            elif self._picture is not None:
                self._picture.forget()
            return True
        fields, extras = dict(self.snapshot().fields), self.extras()
        numbers = np.zeros(256, np.uint8)
        numbers[: len(self.type_names)] = [
            rule.type_names.index(name) if name in rule.materials else AIR for name in self.type_names
        ]
        fields["material"] = fields["material"].mapped(numbers)
        fields["tone"] = fields["tone"].mapped((every * (every <= len(rule.tones))).astype(np.uint8))
        self._take_rule(rule, built)
        try:
            self._load_fields(fields)
        except VoxcaError:
            self._take_rule(*old)
            raise
        self.set_extras(extras)
        return True

    def status(self) -> str:
        return "at rest" if self._stepper.asleep else ""

    # Replacing every cell

    def _replace_cells(self, make: Callable[[Scope], Cells]) -> None:
        """The old cells are released only once the new ones stand, so a failure loses nothing."""
        scope = self.scope.child()
        try:
            cells = make(scope)
        except BaseException:
            self.scope.free(scope)
            raise
        if self._cell_scope is not None:
            self._escaped = self._all_escaped()
        cells.status.write(np.zeros(len(cells.status) - cell.ESCAPED), cell.ESCAPED)
        self.exchange.follow(cells)
        self.scope.free(self._cell_scope)
        self._cells, self._cell_scope, self._stepper = cells, scope, Stepper(cells, self.seed)
        if self._picture is not None:
            self._picture.forget()

    def _load(self, kinds: Bricks, detailed: Array, words_of: Callable[[Array, Array], Array]) -> None:
        def make(scope: Scope) -> Cells:
            cells = Cells(scope, self.size, self._table)
            cells.load(kinds, detailed, words_of)
            return cells

        self._replace_cells(make)

    def _load_kinds(self, kinds: Bricks) -> None:
        self._load(kinds, _NO_BRICKS, lambda bricks, _: self._table.fresh(kinds.blocks(bricks)))

    def _load_fields(self, fields: Mapping[str, Bricks]) -> None:
        self._coder.check(fields)
        material, tone = fields["material"], fields["tone"]
        index = np.union1d(material.index, tone.index).astype(np.int32)
        data = np.empty((len(index), *brick_shape(material.shape)), np.uint8)
        for start in range(0, len(index), 1024):
            bricks = index[start : start + 1024]
            data[start : start + 1024] = self._coder.kinds(material.blocks(bricks), tone.blocks(bricks))
        kinds = Bricks(material.shape, self._coder.kinds(material.fill, tone.fill), index, data)
        details = [field.occupied() for name, field in fields.items() if name not in ("material", "tone")]

        def words_of(bricks: Array, inside: Array) -> Array:
            return self._coder.pack({name: field.blocks(bricks) for name, field in fields.items()}, inside)

        self._load(kinds, np.unique(np.concatenate(details)), words_of)

    # State

    @property
    def type_names(self) -> tuple[str, ...]:
        return self.rule.type_names

    def type_bricks(self) -> Bricks:
        return derive(self._cells, lambda words: {"types": self._coder.types(words)})["types"]

    def types(self, box: Box | None = None) -> Array:
        if box is None:
            return self.type_bricks().unpack()
        empty = Bricks.zeros(self.size[::-1], np.uint8)
        axes = (np.arange(low // BRICK, -(-high // BRICK)) for low, high in zip(*box, strict=True))
        bricks = np.ravel_multi_index(np.ix_(*reversed(list(axes))), empty.grid).ravel()
        within = (slice(None), *map(slice, empty.data.shape[1:]))
        blocks = [self._coder.types(self._cells.read(batch))[within] for batch in self._cells.batches(bricks)]
        return replace(empty, index=bricks, data=np.concatenate([empty.data, *blocks])).region(box)

    def set_types(self, types: Array) -> None:
        self._load_kinds(Bricks.pack(types))

    def totals(self) -> dict[str, float]:
        counts, masses = census(self._cells, self._coder)
        return {
            name: float(masses[kind]) / FULL
            if self.rule.materials[name].phase == "liquid"
            else int(counts[kind])
            for kind, name in enumerate(self.type_names)
        }

    def escaped(self) -> dict[str, float]:
        return {name: mass / FULL for name, mass in self._all_escaped().items()}

    def _all_escaped(self) -> dict[str, int]:
        gone = dict(self._escaped)
        for name, mass in zip(self._cells.table.names, escaped(self._cells), strict=True):
            if mass:
                gone[name] = gone.get(name, 0) + mass
        return gone

    def layout(self) -> Layout:
        return {name: (self.size[::-1], dtype) for name, dtype in FIELDS.items()}

    def fields(self) -> dict[str, Array]:
        return {name: field.unpack() for name, field in self.snapshot().fields.items()}

    def set_fields(self, arrays: Mapping[str, Array]) -> None:
        self._load_fields({name: Bricks.pack(array) for name, array in arrays.items()})

    def extras(self) -> dict[str, Any]:
        gone = self._all_escaped()
        return {"caves_dug": self._caves_dug} | ({"escaped": gone} if gone else {})

    def set_extras(self, extras: dict[str, Any]) -> None:
        dug, gone = extras.get("caves_dug", 0), extras.get("escaped", {})
        if not isinstance(dug, int) or not 0 <= dug < 2**32:
            raise VoxcaError(f"the stored count of caves is {dug!r:.40}, so the file is damaged")
        if not isinstance(gone, dict) or not all(
            isinstance(n, int) and 0 <= n < 2**63 for n in gone.values()
        ):
            raise VoxcaError(f"the stored count of escaped gas is {gone!r:.40}, so the file is damaged")
        self._caves_dug, self._escaped = dug, dict(gone)

    def snapshot(self) -> Snapshot:
        fields = derive(self._cells, self._coder.unpack)
        return Snapshot(self.rule, self.size, self.seed, self.generation, fields, self.extras())

    def checkpoint(self) -> Snapshot:
        if not isinstance(self.device, Gpu):
            return self.snapshot()
        kept = KeptFields(self._cells.copy(self.scope.temporary()), self._coder)
        return Checkpoint(self.rule, self.size, self.seed, self.generation, kept, self.extras())

    def restore(self, snapshot: Snapshot) -> None:
        if isinstance(kept := snapshot.fields, KeptFields) and kept.cells.scope.device is self.device:
            self._replace_cells(kept.cells.copy)
        else:
            fields = completed(snapshot.fields, self.size)
            self.check_layout(replace(snapshot, fields=fields))
            self._load_fields(fields)
        self.generation = snapshot.generation
        self.set_extras(snapshot.extras)

    # Showing

    @property
    def palette(self) -> Palette:
        return self._looks[: len(self.type_names)]

    def drawn(self) -> Drawn:
        def looks_of(words: Array) -> dict[str, Array]:
            types, kinds = self._coder.types(words), kinds_of(words)
            return {"looks": np.where(self._coder.type_of[kinds] == types, kinds, types)}

        count = len(self.rule.kinds)
        types = tuple(self._coder.type_of[:count].tolist())
        return Drawn(derive(self._cells, looks_of)["looks"], self._looks[:count], types)

    @property
    def overlays(self) -> tuple[str, ...]:
        return ("temperature",)

    def view(self, flat: bool, overlay: str | None = None) -> View:
        self._picture = picture = self._picture or Picture(self.scope, self.size)
        picture.update(self._cells, cell.HEAT_MAP if overlay else cell.SIDE_ON if flat else cell.IN_DEPTH)
        return View(picture.types, self._heat_map if overlay else self._looks, picture.shade)

    def _touch(self, unstirred: Array | None = None) -> None:
        if self._picture is not None:
            self._picture.touch(unstirred)

    # Editing

    @property
    def tools(self) -> tuple[Tool, ...]:
        air, *others = ((name, self.rule.materials[name]) for name in self.type_names)
        brushes = (
            Tool(
                name,
                each.colour,
                each.description,
                shapes=_SHAPES,
                can_fill=True,
                pours=each.phase != "solid",
            )
            for name, each in others
        )
        return (*brushes, Tool(ERASER, air[1].colour, "Leaves air", aim="inside", shapes=_SHAPES))

    def apply(self, stroke: Stroke) -> None:
        kind = AIR if stroke.tool == ERASER else self.type_names.index(stroke.tool)
        self._touch()
        if stroke.shape != "fill":
            self._cells.paint(stroke.mask(self.size), kind, stroke.replace or kind == AIR)
        elif all(0 <= at < side for at, side in zip(stroke.end, self.size, strict=True)):
            self._cells.paint(self._region(stroke.end), kind, True)

    def paint(self, mask: Mask, type_index: int) -> None:
        self._touch()
        self._cells.paint(mask, type_index, True)

    def _region(self, start: Point) -> Mask:
        """The cells of one type that join `start` face to face."""
        from voxca.automata.sandbox import regions

        return regions.of_type(self.type_bricks(), start)

    @property
    def actions(self) -> tuple[Action, ...]:
        return (
            Action("clear", "Empties the world"),
            Action("rotate left", "A quarter turn anticlockwise"),
            Action("rotate right", "A quarter turn clockwise"),
            Action("caves", "Replaces the world with new caves"),
        )

    def act(self, name: str) -> Snapshot | None:
        if name == "clear":
            self._load_kinds(Bricks.zeros(self.size[::-1], np.uint8))
        elif name == "caves":
            self.set_types(scene.caves(self.size, hash_pair(self.seed, self._caves_dug)) * np.uint8(STONE))
            self._caves_dug += 1
        else:
            return rotated(self.snapshot(), left=name == "rotate left")
        return None
