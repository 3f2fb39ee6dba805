"""The growth family as a `Simulation`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from voxca.automata.growth.engine import Engine
from voxca.automata.growth.heat import HeatMap
from voxca.automata.growth.paging import Pages
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device, Gpu
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.core.look import Palette
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Shape, Stroke, Tool

# Straight-line code takes longer to compile the more taps it has.
_FUSE_UP_TO = 1000
_MOST_FUSED = 5000


class Growth(Simulation[GrowthRule]):
    dispatches = ("fused", "per-type")

    def __init__(self, rule: GrowthRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._engine = _engine_type(device)(device, size, seed, *_dimensions(rule))
        self._pages = Pages(self._engine, rule.passes)
        self._heat = HeatMap(self._engine, self._pages)
        self._edited_under: str | None = None
        """The dispatch that was chosen when the rule was last edited."""

    def start(self) -> None:
        empty = Bricks.zeros(self.size[::-1], np.uint8)
        self._load([replace(empty, fill=empty.fill + np.uint8(value)) for value in self.rule.background])
        if self.rule.scene.extent is not None:
            self._pages.expect(self.subject())
        for box, mask, values in self.rule.plantings(self.size, self.seed):
            self._paint(box, mask, values)

    def step(self, count: int) -> None:
        fused, end = self._fused(), self.generation + count
        while self.generation < end and len(self._pages.awake):
            self._heat.note(self._pages.awake)
            self._pages.step(fused)
            self.generation += 1
        self.generation = end

    def _fused(self) -> bool:
        """An edited rule runs per-type, which needs no compile, until another dispatch is chosen."""
        if self.dispatch == self._edited_under or not isinstance(self.device, Gpu):
            return False
        self._edited_under = None
        taps = sum(len(each.taps) for each in self.rule.passes)
        if self.dispatch == "fused" and taps > _MOST_FUSED:
            raise VoxcaError(
                f"the rule has {taps} taps, and at most {_MOST_FUSED} can be fused; use per-type"
            )
        return self.dispatch == "fused" or (self.dispatch == "auto" and taps <= _FUSE_UP_TO)

    def adopt(self, rule: GrowthRule) -> bool:
        if rule.channel_names != self.rule.channel_names or _dimensions(rule) != _dimensions(self.rule):
            return False
        if rule.passes != self.rule.passes:
            self._pages.set_passes(rule.passes)
            self._edited_under = self.dispatch
        self.rule = rule
        return True

    def release(self) -> None:
        self._heat.release()
        self._engine.release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return self.rule.type_names

    def types(self) -> Array:
        return self._engine.types.read()

    def set_types(self, types: Array) -> None:
        packed = Bricks.pack(types)
        brushes = np.array([self.rule.brush(name) for name in self.type_names], np.uint8)
        self._load([replace(packed, fill=value[packed.fill], data=value[packed.data]) for value in brushes.T])

    def totals(self) -> dict[str, float]:
        cells = self._engine.types.read_bricks(self._pages.resident)
        counts = [int(np.count_nonzero(cells == index)) for index in range(1, len(self.type_names))]
        return dict(zip(self.type_names, [math.prod(self.size) - sum(counts), *counts], strict=True))

    def layout(self) -> Layout:
        return dict.fromkeys(self.rule.channel_names, (self.size[::-1], np.uint8))

    def fields(self) -> dict[str, Array]:
        return {name: bricks.unpack() for name, bricks in self.snapshot().fields.items()}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        self._load([Bricks.pack(fields[name]) for name in self.rule.channel_names])

    def snapshot(self) -> Snapshot:
        fields = dict(zip(self.rule.channel_names, self._pages.store(), strict=True))
        return Snapshot(self.rule, self.size, self.seed, self.generation, fields)

    def restore(self, snapshot: Snapshot) -> None:
        self.check_layout(snapshot)
        self._load([snapshot.fields[name] for name in self.rule.channel_names])
        self.generation = snapshot.generation

    def _load(self, channels: Sequence[Bricks]) -> None:
        self._pages.load(channels)
        self._heat.release()

    @property
    def palette(self) -> Palette:
        return self.rule.palette

    def view(self, flat: bool) -> View:
        if self.overlay is not None:
            return self._heat.view(self.rule.channel_names.index(self.overlay))
        self._heat.release()
        return View(self._engine.types, self.palette)

    def subject(self) -> Box:
        return self.rule.subject(self.size)

    @property
    def overlays(self) -> tuple[str, ...]:
        return self.rule.channel_names

    @property
    def awake(self) -> int:
        """Bricks that the next step will visit."""
        return len(self._pages.awake)

    @property
    def nbytes(self) -> int:
        """Device memory in pages and the type volume."""
        return self._engine.capacity * self._engine.page_bytes + math.prod(self.size)

    def status(self) -> str:
        return f"{self.awake:,} bricks awake" if self.awake else "at rest"

    @property
    def tools(self) -> tuple[Tool, ...]:
        shapes: tuple[Shape, ...] = ("brush", "line", "box")
        painted = zip(self.type_names[1:], self.palette[1:], strict=True)
        return (
            *(Tool(name, look.colour, f"Paint {name}", shapes=shapes) for name, look in painted),
            Tool("erase", "#30343c", "Cut away", aim="inside", shapes=shapes),
            Tool("plant", "#b5d96a", "Plant a new tree on the ground", aim="ground", drags=False),
        )

    def apply(self, stroke: Stroke) -> None:
        if stroke.tool == "plant":
            spot = (stroke.end[0], 0, stroke.end[2])
            self._paint(*Stroke("plant", spot, spot).cells(self.size), self.rule.seedling)
        else:
            self.stamp(
                *stroke.cells(self.size), 0 if stroke.tool == "erase" else self.type_names.index(stroke.tool)
            )

    def stamp(self, box: Box, mask: Array, type_index: int) -> None:
        self._paint(box, mask, self.rule.brush(self.type_names[type_index]))

    def _paint(self, box: Box, mask: Array, values: Sequence[int]) -> None:
        self._pages.paint(box, mask, values)
        self._heat.note(self._pages.awake)


def _dimensions(rule: GrowthRule) -> tuple[int, int, int]:
    return len(rule.channel_names), len(rule.type_names), len(rule.passes)


def _engine_type(device: Device) -> type[Engine]:
    if isinstance(device, Gpu):
        from voxca.automata.growth.gpu import GpuEngine

        return GpuEngine
    from voxca.automata.growth.cpu.engine import CpuEngine

    return CpuEngine
