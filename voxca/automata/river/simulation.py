"""The river family. The water stays on the back end; the map, which only edits change, stays on the host."""

import warnings
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from voxca.automata.river import brushes, constants, looks, picture, scene
from voxca.automata.river.cells import Cell, is_open
from voxca.automata.river.engine import Grid, open_engine
from voxca.automata.river.flow import STATE, Flow
from voxca.automata.river.landscape import Landscape, Scenery
from voxca.automata.river.rule import RiverRule
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Array, Size, size_text
from voxca.core.look import Palette
from voxca.core.tools import Action, Stroke, Tool

_BYTES_PER_CELL = 240
"""About half is the fields, and half the arrays from which the host works out the weights and scenery."""
_RANGES: dict[str, tuple[float, float]] = {
    "cells": (Cell.BANK.value, max(Cell).value),
    "terrain": (-1e3, 1e3),
    **dict.fromkeys(("dye", "foam"), (0, 1)),
    **dict.fromkeys(("u", "v", "pressure"), (-1e9, 1e9)),
}
_ACTIONS = {
    "still the water": (("u", "v"), "Stops every current; gravity starts it again."),
    "clear the dye": (("dye", "foam"), "Removes all dye and foam."),
}


class River(Simulation[RiverRule]):
    plane = "xz"

    def __init__(self, rule: RiverRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        width, _, depth = size
        rows, columns = Grid.holding(width, depth).shape
        device.require(_BYTES_PER_CELL * rows * columns, f"a {size_text(size)} river")
        self._engine = open_engine(device)
        try:
            self._flow = Flow(self._engine, width, depth)
            self._picture = picture.Picture(device, self._engine, self._flow, size)
        except BaseException:
            self._engine.release()
            raise
        self._cells = np.full((depth, width), Cell.BANK, np.uint8)
        self._terrain = np.zeros((depth, width), np.float32)
        self._stale: set[str] = set()
        """What must be worked out again before it is used: the `weights`, the `scenery`, the `paint`."""
        self._painted_overlay: str | None = None
        self._totals: dict[str, float] | None = None

    def start(self) -> None:
        self._set_map(*scene.lay_out(self.rule.scene, self.size[0], self.size[2], self.seed))
        self._flow.write("dye", scene.dye(self.rule.scene, self._cells))
        self._ready_flow().launch(self.rule, self._terrain[is_open(self._cells)])

    def step(self, count: int) -> None:
        flow = self._ready_flow()
        for _ in range(count):
            flow.step(self.rule, self.seed, self.generation)
            self.generation += 1
        self._stale.add("paint")

    def adopt(self, rule: RiverRule) -> bool:
        self.rule = rule
        return True

    def release(self) -> None:
        self._picture.release()
        self._engine.release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return tuple(cell.name.lower() for cell in Cell)

    def types(self) -> Array:
        self.device.require(self.size[0] * self.size[1] * self.size[2], f"a {size_text(self.size)} relief")
        return picture.columns(self.size, self._cells, self._terrain, self._scenery())

    def set_types(self, types: Array) -> None:
        """A column becomes the kind of its top cell, and its terrain moves to put that cell at the top."""
        height = self.size[1]
        top = height - 1 - np.argmax(types[:, ::-1] != Cell.AIR, axis=1)
        kinds = np.take_along_axis(types, top[:, None], axis=1)[:, 0]
        cells = np.maximum(kinds, np.uint8(Cell.BANK))
        terrain = picture.terrain_for(
            self.size, np.where(kinds, top + 1, 1), cells, self._terrain, self._landscape.scenery(cells)
        )
        self._set_map(cells, terrain)
        brushes.seal(cells, self._flow)
        if not np.array_equal(self.types(), types):
            message = "a river is a relief, so only the type and height of each column's top cell were kept"
            warnings.warn(message, VoxcaWarning, stacklevel=3)

    def totals(self) -> dict[str, float]:
        if self._totals is None:
            counts = picture.counts(self.size, self._cells, self._terrain, self._scenery())
            self._totals = dict(zip(self.type_names, counts.tolist(), strict=True))
        return dict(self._totals)

    def layout(self) -> Layout:
        shape = (self.size[2], 1, self.size[0])
        return {"cells": (shape, np.uint8), **dict.fromkeys(("terrain", *STATE), (shape, np.float32))}

    def fields(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {"cells": self._cells.copy(), "terrain": self._terrain.copy()}
        arrays |= {name: self._flow.read(name) for name in STATE}
        return {name: array[:, None] for name, array in arrays.items()}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= fields[name].min() <= fields[name].max() <= high:
                raise VoxcaError(f"field '{name}' must hold values from {low:g} to {high:g}; clip it first")
        self._set_map(fields["cells"][:, 0].copy(), fields["terrain"][:, 0].copy())
        for name in STATE:
            self._flow.write(name, fields[name][:, 0])

    @property
    def palette(self) -> Palette:
        return looks.TYPES

    def view(self, flat: bool) -> View:
        if "scenery" in self._stale:
            self._picture.set_scenery(self._cells, self._terrain, self._scenery())
        if self._stale & {"scenery", "paint"} or self.overlay != self._painted_overlay:
            self._picture.paint(self.overlay)
            self._painted_overlay = self.overlay
        self._stale -= {"scenery", "paint"}
        return self._picture.view(flat)

    @property
    def overlays(self) -> tuple[str, ...]:
        return constants.OVERLAYS

    def status(self) -> str:
        return f"pressure rounds: {self._flow.rounds}"

    @property
    def tools(self) -> tuple[Tool, ...]:
        return brushes.TOOLS

    def apply(self, stroke: Stroke) -> None:
        if brushes.use(stroke, self._cells, self._terrain, self._flow):
            self._set_map(self._cells, self._terrain)
        self._stale.add("paint")

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(Action(name, hint) for name, (_, hint) in _ACTIONS.items())

    def act(self, name: str) -> None:
        for field in _ACTIONS[name][0]:
            self._flow.write(field, np.zeros_like(self._terrain))
        self._stale.add("paint")

    @cached_property
    def _landscape(self) -> Landscape:
        return Landscape(self.size[0], self.size[2], self.seed)

    def _scenery(self) -> Scenery:
        return self._landscape.scenery(self._cells)

    def _set_map(self, cells: Array, terrain: Array) -> None:
        self._cells, self._terrain, self._totals = cells, terrain, None
        self._stale |= {"weights", "scenery"}

    def _ready_flow(self) -> Flow:
        if "weights" in self._stale:
            self._flow.prepare(self._cells, self._terrain)
            self._stale.remove("weights")
        return self._flow
