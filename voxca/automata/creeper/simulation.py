"""A creeper world."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from voxca.automata.creeper import field, looks
from voxca.automata.creeper.editor import TOOLS, Editor
from voxca.automata.creeper.field import FULL, Field
from voxca.automata.creeper.gpu import GpuField
from voxca.automata.creeper.landscape import landscape
from voxca.automata.creeper.pieces import Pieces
from voxca.automata.creeper.rule import CreeperRule
from voxca.automata.creeper.turn import TURN, take_turn
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device, Gpu
from voxca.compute.view import View
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.core.look import Palette
from voxca.core.tools import Action, Stroke, Tool

_AIR, _GROUND, _CREEPER = range(3)


def _field(device: Device, size: Size) -> Field:
    if isinstance(device, Gpu):
        return GpuField(device, size)
    from voxca.automata.creeper.cpu import CpuField

    return CpuField(device, size)


class Creeper(Simulation[CreeperRule]):
    plane = "xz"

    def __init__(self, rule: CreeperRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._field = _field(device, size)
        self._pieces = Pieces()
        self._views: dict[bool, View] = {}
        """Those that are up to date, by `flat`."""
        self.adopt(rule)

    def start(self) -> None:
        words, self._pieces = landscape(self.rule.scene, self.size, self.seed)
        self._write(words)

    def step(self, count: int) -> None:
        rate = round(self.rule.rate * 2**field.RATE_BITS)
        end = self.generation + count
        while self.generation < end:
            self._views.clear()
            turn, into_turn = divmod(self.generation, TURN)
            if into_turn == 0:
                take_turn(self._pieces, self._field, self.rule, self.size, turn)
            run = min(TURN - into_turn, end - self.generation)
            self._field.flow(rate, run * self.rule.substeps)
            self.generation += run

    def adopt(self, rule: CreeperRule) -> bool:
        self.rule, self._looks = rule, looks.palette(rule)
        self._views.clear()
        return True

    def release(self) -> None:
        self._field.release()

    def _write(self, words: Array) -> None:
        self._field.write(words)
        self._views.clear()

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("air", "ground", "creeper")

    def types(self) -> Array:
        width, height, depth = self.size
        self.device.require(width * height * depth, "the relief")
        return _columns(self._field.read(), height)

    def set_types(self, types: Array) -> None:
        terrain, fluid = (np.count_nonzero(types == kind, axis=1) for kind in (_GROUND, _CREEPER))
        words = field.pack(terrain, fluid * FULL)
        if (fluid * FULL > field.capacity(terrain)).any() or (_columns(words, self.size[1]) != types).any():
            raise VoxcaError(
                f"a creeper map has no overhangs; make each column ground (up to {field.MAX_TERRAIN} cells), "
                "then creeper, then air"
            )
        self._write(words)

    def stamp(self, box: Box, mask: Array, type_index: int) -> None:
        """A map has no overhangs, so ground or fluid fills all below the shape, and air all above."""
        z, _, x = np.nonzero(covered := mask.any(axis=1, keepdims=True))
        low = box.low[1] + mask.argmax(axis=1, keepdims=True)[covered]
        high = box.high[1] - mask[:, ::-1].argmax(axis=1, keepdims=True)[covered]
        cells = (z + box.low[2]) * self.size[0] + x + box.low[0]
        words = self._field.take(cells)
        terrain, fluid = field.terrain_of(words), field.fluid_of(words)
        surface = terrain * FULL + fluid
        if type_index == _AIR:
            terrain, surface = np.minimum(terrain, low), np.minimum(surface, low * FULL)
        elif type_index == _GROUND:
            terrain = np.clip(high, terrain, field.MAX_TERRAIN)
        else:
            surface = np.clip(high * FULL, surface, field.FLUID_MASK)
        kept = np.maximum(surface - terrain * FULL, 0)
        self._field.put(cells, field.pack(terrain, kept))
        self._pieces.brushed += int((kept - fluid).sum())
        self._views.clear()

    def totals(self) -> dict[str, float]:
        words, height = self._field.read(), self.size[1]
        return {
            "air": int(np.maximum(height - field.top_of(words), 0).sum()),
            "ground": int(np.minimum(field.terrain_of(words), height).sum()),
            "creeper": int(field.fluid_of(words).sum()) / FULL,
        }

    def layout(self) -> Layout:
        shape = (self.size[2], 1, self.size[0])
        return {"terrain": (shape, np.uint8), "creeper": (shape, np.int32)}

    def fields(self) -> dict[str, Array]:
        words = self._field.read()[:, None]
        return {"terrain": field.terrain_of(words).astype(np.uint8), "creeper": field.fluid_of(words)}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        terrain, fluid = fields["terrain"], fields["creeper"]
        if fluid.min() < 0 or (fluid > field.capacity(terrain)).any():
            raise VoxcaError(
                f"field 'creeper' is out of range; keep it from 0 to {field.FLUID_MASK:,} "
                f"less {FULL} for each cell of terrain under it"
            )
        self._write(field.pack(terrain, fluid)[:, 0])

    def extras(self) -> dict[str, Any]:
        return self._pieces.plain()

    def set_extras(self, extras: dict[str, Any]) -> None:
        self._pieces = Pieces.parse(extras, self.size)
        self._views.clear()

    @property
    def palette(self) -> Palette:
        middle_band = 1 + field.BANDS // 3
        return (
            self._looks[0],
            self._looks[middle_band],
            self._looks[middle_band + field.BANDS * (field.LEVELS // 2)],
        )

    def view(self, flat: bool) -> View:
        if flat not in self._views:
            markers = tuple(looks.markers(self._pieces, self._field, self.rule, self.size, flat))
            if flat:
                types, heights = self._field.draw_map()
                self._views[flat] = View(types, self._looks, markers=markers, plane="xz", relief=heights)
            else:
                self._views[flat] = View(self._field.draw_relief(), self._looks, markers=markers)
        return self._views[flat]

    def status(self) -> str:
        return f"units {len(self._pieces.units)}, emitters {len(self._pieces.emitters)}"

    @property
    def tools(self) -> tuple[Tool, ...]:
        return TOOLS

    def apply(self, stroke: Stroke) -> None:
        Editor(self._field, self._pieces, self.size).apply(stroke)
        self._views.clear()

    @property
    def actions(self) -> tuple[Action, ...]:
        return Action("select all", "Select every unit"), Action(
            "drain all", "Take all the fluid off the map"
        )

    def act(self, name: str) -> None:
        if name == "select all":
            for unit in self._pieces.units:
                unit.selected = True
            self._views.clear()
        else:
            words = self._field.read()
            self._pieces.brushed -= int(field.fluid_of(words).sum())
            self._write(words - (words & field.FLUID_MASK))


def _columns(words: Array, height: int) -> Array:
    """The types [z, y, x] of a map."""
    terrain, top = field.terrain_of(words), field.top_of(words)
    types = np.zeros((words.shape[0], height, words.shape[1]), np.uint8)
    for y in range(min(height, top.max())):
        types[:, y] = (top > y) * np.uint8(_CREEPER) - (terrain > y)
    return types
