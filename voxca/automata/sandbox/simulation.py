"""The sandbox family."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from voxca.automata.sandbox import fields, scene, table
from voxca.automata.sandbox.cell import AIR, FULL, STONE
from voxca.automata.sandbox.checkpoint import Checkpoint, KeptFields
from voxca.automata.sandbox.gpu import GpuGrid
from voxca.automata.sandbox.grid import Grid
from voxca.automata.sandbox.rule import ERASER, SandboxRule
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device, Gpu
from voxca.compute.hashing import hash_pair
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.core.look import Palette
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Action, Shape, Stroke, Tool

_SHAPES: tuple[Shape, ...] = ("brush", "line", "box", "fill")


class Sandbox(Simulation[SandboxRule]):
    def __init__(self, rule: SandboxRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._looks = table.palette(rule)
        self._caves_dug = 0
        self._grid: Grid
        if isinstance(device, Gpu):
            self._grid = GpuGrid(device, size, table.build(rule))
        else:
            from voxca.automata.sandbox.cpu.grid import CpuGrid

            self._grid = CpuGrid(device, size, table.build(rule))

    def start(self) -> None:
        self.set_types(scene.draw(self.rule, self.size, self.seed))

    def step(self, count: int) -> None:
        end = self.generation + count
        while self.generation < end and not self._grid.asleep:
            self._grid.step(self.seed, self.generation)
            self.generation += 1
        self.generation = end

    def adopt(self, rule: SandboxRule) -> bool:
        """Cells keep their material by name. One that the new rule lacks turns to air."""
        new = table.build(rule)
        same_cells = rule.type_names == self.type_names and np.array_equal(new.fresh, self._grid.table.fresh)
        state = None if same_cells else self.fields()
        kinds = [rule.type_names.index(name) if name in rule.materials else AIR for name in self.type_names]
        self.rule, self._looks = rule, table.palette(rule)
        self._grid.set_table(new)
        if state is not None:
            self.set_fields(state | {"material": np.array(kinds, np.uint8)[state["material"]]})
        return True

    def release(self) -> None:
        self._grid.release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return self.rule.type_names

    def types(self) -> Array:
        fire = self.type_names.index("fire") if "fire" in self.type_names else AIR
        return fields.types(self._grid.read_cells(), fire)

    def set_types(self, types: Array) -> None:
        self._grid.write(self._grid.table.fresh[types], np.zeros(types.shape, np.int32))

    def totals(self) -> dict[str, float]:
        water, oil = (int(mass.sum(dtype=np.int64)) / FULL for mass in fields.masses(self._grid.read_cells()))
        return super().totals() | {"water": water, "oil": oil}

    def layout(self) -> Layout:
        return {name: (self.size[::-1], dtype) for name, dtype in fields.FIELDS.items()}

    def fields(self) -> dict[str, Array]:
        return fields.unpack(*self._grid.read())

    def set_fields(self, arrays: Mapping[str, Array]) -> None:
        self._grid.write(*fields.pack(arrays, self._grid.table.fresh, len(self.type_names)))

    def extras(self) -> dict[str, Any]:
        return {"caves_dug": self._caves_dug}

    def set_extras(self, extras: dict[str, Any]) -> None:
        dug = extras.get("caves_dug", 0)
        if not isinstance(dug, int) or not 0 <= dug < 2**32:
            raise VoxcaError(f"the stored count of caves is {dug!r:.40}, so the file is damaged")
        self._caves_dug = dug

    def checkpoint(self) -> Snapshot:
        if not isinstance(self._grid, GpuGrid):
            return self.snapshot()
        kept = KeptFields(self._grid.keep())
        return Checkpoint(self.rule, self.size, self.seed, self.generation, kept, self.extras())

    def restore(self, snapshot: Snapshot) -> None:
        kept = snapshot.fields.cells if isinstance(snapshot.fields, KeptFields) else None
        if kept is not None and isinstance(self._grid, GpuGrid) and self._grid.take_back(kept):
            self.generation = snapshot.generation
            self.set_extras(snapshot.extras)
        else:
            super().restore(snapshot)

    @property
    def palette(self) -> Palette:
        return self._looks[: len(self.type_names)]

    def view(self, flat: bool) -> View:
        types, shade = self._grid.volumes(flat)
        return View(types, self._looks, shade)

    def status(self) -> str:
        return "at rest" if self._grid.asleep else ""

    @property
    def tools(self) -> tuple[Tool, ...]:
        air, *others = ((name, self.rule.materials[name]) for name in self.type_names)
        brushes = (Tool(name, each.colour, each.description, shapes=_SHAPES) for name, each in others)
        return (*brushes, Tool(ERASER, air[1].colour, "Leaves air", aim="inside", shapes=_SHAPES))

    def apply(self, stroke: Stroke) -> None:
        kind = AIR if stroke.tool == ERASER else self.type_names.index(stroke.tool)
        if stroke.shape != "fill":
            self._grid.paint(*stroke.cells(self.size), kind)
        elif all(0 <= at < side for at, side in zip(stroke.end, self.size, strict=True)):
            self._grid.flood(stroke.end, kind)

    def stamp(self, box: Box, mask: Array, type_index: int) -> None:
        self._grid.paint(box, mask, type_index)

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
            self._grid.paint(Box((0, 0, 0), self.size), np.ones(self.size[::-1], bool), AIR)
        elif name == "caves":
            self.set_types(scene.caves(self.size, hash_pair(self.seed, self._caves_dug)) * np.uint8(STONE))
            self._caves_dug += 1
        else:
            return self._rotated(-1 if name == "rotate left" else 1)
        return None

    def _rotated(self, quarter_turns: int) -> Snapshot:
        state = self.fields()
        state["pressure"][:] = state["motion"][:] = 0  # they tell of the old way down
        turned = {name: Bricks.pack(np.rot90(array, quarter_turns, (1, 2))) for name, array in state.items()}
        width, height, depth = self.size
        return Snapshot(self.rule, (height, width, depth), self.seed, self.generation, turned, self.extras())
