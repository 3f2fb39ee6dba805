"""A creeper world."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from voxca.automata.creeper import looks, tools, words
from voxca.automata.creeper.ground import Ground
from voxca.automata.creeper.opening import opening
from voxca.automata.creeper.pieces import Pieces
from voxca.automata.creeper.rule import CreeperRule
from voxca.automata.creeper.turn import TURN, take_turn
from voxca.automata.creeper.words import FULL
from voxca.automata.dense import DenseSimulation, bands
from voxca.automata.heightmap.columns import stack, under_mask
from voxca.automata.simulation import Layout
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.tools import Action, Stroke, Tool

_AIR, _GROUND, _CREEPER = range(3)


class Creeper(DenseSimulation[CreeperRule]):
    plane = "xz"

    def __init__(self, rule: CreeperRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self.require(Ground.nbytes(size))
        self._ground = Ground(self.scope, size)
        self._pieces = Pieces()
        self._views: dict[bool, View] = {}
        """Those that are up to date, by `flat`."""
        self.adopt(rule)

    def start(self) -> None:
        terrain, fluid, self._pieces = opening(self.rule.scene, self.size, self.seed)
        self._write(terrain, fluid)

    def step(self, count: int) -> None:
        rate = round(self.rule.rate * 2**words.RATE_BITS)
        end = self.generation + count
        while self.generation < end:
            self._views.clear()
            turn, into_turn = divmod(self.generation, TURN)
            if into_turn == 0:
                take_turn(self._pieces, self._ground, self.rule, self.size, turn)
            run = min(TURN - into_turn, end - self.generation)
            self._ground.flow(rate, run * self.rule.substeps)
            self.generation += run

    def adopt(self, rule: CreeperRule) -> bool:
        self.rule, self._looks = rule, looks.palette(rule)
        self._views.clear()
        return True

    def _write(self, terrain: Array, fluid: Array) -> None:
        for rows in self._ground.bands():
            self._ground.write(words.pack(terrain[rows], fluid[rows]), rows.start)
        self._views.clear()

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("air", "ground", "creeper")

    def types(self, box: Box | None = None) -> Array:
        box = box or self.whole()
        self.require_on_host(math.prod(box.size))
        rows, heights, columns = box.slices
        types = np.empty(box.size[::-1], np.uint8)
        for band in bands(len(types), self.size[0]):
            band_words = self._ground.read(slice(rows.start + band.start, rows.start + band.stop))
            types[band] = _columns(band_words[:, columns], heights)
        return types

    def set_types(self, types: Array) -> None:
        terrain, fluid = np.zeros((2, self.size[2], self.size[0]), np.int32)
        for rows in bands(len(types), types[0].size):
            terrain[rows], fluid[rows] = (
                np.count_nonzero(types[rows] == kind, axis=1) for kind in (_GROUND, _CREEPER)
            )
            fluid[rows] *= FULL
            rebuilt = _columns(words.pack(terrain[rows], fluid[rows]), slice(0, self.size[1]))
            if (fluid[rows] > words.capacity(terrain[rows])).any() or (rebuilt != types[rows]).any():
                raise VoxcaError(
                    f"a creeper map has no overhangs; make each column ground (up to {words.MAX_TERRAIN} "
                    "cells), then creeper, then air"
                )
        self._write(terrain, fluid)

    def paint(self, mask: Mask, type_index: int) -> None:
        """A map has no overhangs, so ground or fluid fills all below the shape, and air all above."""
        under, low, high = under_mask(mask)
        cells = under.numbers(self.size[0])
        taken = self._ground.take(cells)
        terrain, fluid = words.terrain_of(taken), words.fluid_of(taken)
        surface = terrain * FULL + fluid
        if type_index == _AIR:
            terrain, surface = np.minimum(terrain, low), np.minimum(surface, low * FULL)
        elif type_index == _GROUND:
            terrain = np.clip(high, terrain, words.MAX_TERRAIN)
        else:
            surface = np.clip(high * FULL, surface, words.FLUID_MASK)
        kept = np.maximum(surface - terrain * FULL, 0)
        self._ground.put(cells, words.pack(terrain, kept))
        self._pieces.brushed += int((kept - fluid).sum())
        self._views.clear()

    def totals(self) -> dict[str, float]:
        air = ground = fluid = 0
        for band in map(self._ground.read, self._ground.bands()):
            air += int(np.maximum(self.size[1] - words.top_of(band), 0).sum())
            ground += int(np.minimum(words.terrain_of(band), self.size[1]).sum())
            fluid += int(words.fluid_of(band).sum())
        return {"air": air, "ground": ground, "creeper": fluid / FULL}

    def layout(self) -> Layout:
        shape = (self.size[2], 1, self.size[0])
        return {"terrain": (shape, np.uint8), "creeper": (shape, np.int32)}

    def field(self, name: str) -> Array:
        part = words.terrain_of if name == "terrain" else words.fluid_of
        return self._ground.extract(part, self.layout()[name][1])[:, None]

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        terrain, fluid = fields["terrain"][:, 0], fields["creeper"][:, 0]
        if fluid.min() < 0 or any(
            (fluid[rows] > words.capacity(terrain[rows])).any() for rows in self._ground.bands()
        ):
            raise VoxcaError(
                f"field 'creeper' is out of range; keep it from 0 to {words.FLUID_MASK:,} "
                f"less {FULL} for each cell of terrain under it"
            )
        self._write(terrain, fluid)

    def extras(self) -> dict[str, Any]:
        return self._pieces.plain()

    def set_extras(self, extras: dict[str, Any]) -> None:
        self._pieces = Pieces.parse(extras, self.size)
        self._views.clear()

    @property
    def palette(self) -> Palette:
        middle_band = 1 + words.BANDS // 3
        return (
            self._looks[0],
            self._looks[middle_band],
            self._looks[middle_band + words.BANDS * (words.LEVELS // 2)],
        )

    def view(self, flat: bool, overlay: str | None = None) -> View:
        if flat not in self._views:
            markers = tuple(looks.markers(self._pieces, self._ground, self.rule, self.size, flat))
            if flat:
                types, heights = self._ground.draw_map()
                self._views[flat] = View(types, self._looks, markers=markers, plane="xz", heights=heights)
            else:
                self._views[flat] = View(self._ground.draw_relief(), self._looks, markers=markers)
        return self._views[flat]

    def status(self) -> str:
        return f"units {len(self._pieces.units)}, emitters {len(self._pieces.emitters)}"

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tools.TOOLS

    def apply(self, stroke: Stroke) -> None:
        tools.use(stroke, self._ground, self._pieces)
        self._views.clear()

    @property
    def actions(self) -> tuple[Action, ...]:
        return (
            Action("select all", "Select every unit"),
            Action("drain all", "Take all the fluid off the map"),
        )

    def act(self, name: str) -> None:
        if name == "select all":
            for unit in self._pieces.units:
                unit.selected = True
        else:
            for rows in self._ground.bands():
                band = self._ground.read(rows)
                self._pieces.brushed -= int(words.fluid_of(band).sum())
                self._ground.write(band - (band & words.FLUID_MASK), rows.start)
        self._views.clear()


def _columns(band: Array, heights: slice) -> Array:
    """The types [z, y, x] of some words [z, x]."""
    return stack(heights, words.terrain_of(band), words.top_of(band), _CREEPER, _GROUND)
