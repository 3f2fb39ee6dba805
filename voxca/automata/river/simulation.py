"""The river family. The water stays on the back end; the map, which only edits change, stays on the host."""

import math
import warnings
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from voxca.automata.dense import DenseSimulation, bands, points_in
from voxca.automata.heightmap.columns import Footprint, stack, under_mask
from voxca.automata.river import brushes, constants, scene
from voxca.automata.river.cells import CellKind, is_open
from voxca.automata.river.drawing import looks
from voxca.automata.river.drawing.countryside import Countryside, Cover
from voxca.automata.river.drawing.heights import Heights, terrain_for
from voxca.automata.river.drawing.picture import RiverPicture
from voxca.automata.river.rule import RiverRule
from voxca.automata.river.water.flow import STATE, Flow
from voxca.automata.river.water.grid import PaddedGrid
from voxca.automata.simulation import Layout
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Array, Box, Size
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.tools import Action, Stroke, Tool

_HOST_MAPS = 14
"""The most arrays of the grid that the host has at once, which is while it works out the countryside."""
_RANGES: dict[str, tuple[float, float]] = {
    "cells": (CellKind.BANK.value, max(CellKind).value),
    "terrain": (-1e3, 1e3),
    **dict.fromkeys(("dye", "foam"), (0, 1)),
    **dict.fromkeys(("u", "v", "pressure"), (-1e9, 1e9)),
}
_ACTIONS = {
    "still the water": (("u", "v"), "Stops every current; gravity starts it again."),
    "clear the dye": (("dye", "foam"), "Removes all dye and foam."),
}


class River(DenseSimulation[RiverRule]):
    plane = "xz"

    def __init__(self, rule: RiverRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        width, _, depth = size
        grid = PaddedGrid.holding(width, depth)
        self.require(Flow.nbytes(grid) + RiverPicture.nbytes(grid), on_host=_HOST_MAPS * grid.nbytes)
        self.flow = Flow(self.scope, width, depth)
        self._picture = RiverPicture(self.scope, self.flow, size)
        self._cells = np.full((depth, width), CellKind.BANK, np.uint8)
        self._terrain = np.zeros((depth, width), np.float32)
        self._stale: set[str] = set()
        """What is out of date: the flow's `weights`, and the picture's `cover` and `water`."""
        self._drawn_overlay: str | None = None
        self._known_heights: Heights | None = None
        self._totals: dict[str, float] | None = None

    def start(self) -> None:
        self._set_map(*scene.lay_out(self.rule.scene, self.size[0], self.size[2], self.seed))
        self.flow.write("dye", scene.dye(self.rule.scene, self._cells))
        self._ready_flow().run_up(self.rule, self._terrain[is_open(self._cells)])

    def step(self, count: int) -> None:
        flow = self._ready_flow()
        for _ in range(count):
            flow.step(self.rule, self.seed, self.generation)
            self.generation += 1
        self._stale.add("water")

    def adopt(self, rule: RiverRule) -> bool:
        self.rule = rule
        return True

    @property
    def type_names(self) -> tuple[str, ...]:
        return tuple(cell.name.lower() for cell in CellKind)

    def types(self, box: Box | None = None) -> Array:
        box = box or self.whole()
        self.require_on_host(math.prod(box.size))
        rows, heights, columns = box.slices
        start, end, top = (each[rows, columns] for each in (*self._heights(), self._cells))
        return stack(heights, start, end, top, CellKind.BANK)

    def set_types(self, types: Array) -> None:
        z, x = np.indices(self._cells.shape, np.int32).reshape(2, -1)
        self._take_tops(types, self.whole(), Footprint(x, z))

    def paint(self, mask: Mask, type_index: int) -> None:
        if not mask:
            return
        under, _, _ = under_mask(mask)
        x0, x1, z0, z1 = (int(end(axis)) for axis in under for end in (np.min, np.max))
        box = Box((x0, 0, z0), (x1 + 1, self.size[1], z1 + 1))
        types = self.types(box)
        for points in points_in(mask.pieces()):
            types[*(points - box.low).T[::-1]] = type_index
        self._take_tops(types, box, under)

    def _take_tops(self, types: Array, box: Box, chosen: Footprint) -> None:
        """Each chosen column becomes the kind of its top cell, and its terrain moves to put that cell on top.

        `types` are those of a box of whole columns.
        """
        within, depth = (chosen.z - box.low[2], chosen.x - box.low[0]), len(types)
        top = np.concatenate(
            [(types[rows, ::-1] != 0).argmax(axis=1) for rows in bands(depth, types[0].size)]
        )
        top = self.size[1] - 1 - top[within]
        kinds = types[within[0], top, within[1]]
        cells, terrain, place = self._cells, self._terrain, (chosen.z, chosen.x)
        cells[place] = np.maximum(kinds, np.uint8(CellKind.BANK))
        cover = self._countryside.cover(cells)
        tops, own = np.where(kinds, top + 1, 1), Cover(*(each[place] for each in cover))
        terrain[place] = terrain_for(self.size, tops, cells[place], terrain[place], own)
        self._set_map(cells, terrain)
        self._known_heights = Heights.of(self.size, cells, terrain, cover)
        brushes.seal(cells, self.flow, chosen)
        if (self.types(box) != types).any(axis=1)[within].any():
            message = "a river has no caves, so only the type and height of each column's top cell were kept"
            warnings.warn(message, VoxcaWarning, stacklevel=4)

    def totals(self) -> dict[str, float]:
        if self._totals is None:
            counts = self._heights().counts(self._cells, self.size[1])
            self._totals = dict(zip(self.type_names, counts.tolist(), strict=True))
        return dict(self._totals)

    def layout(self) -> Layout:
        shape = (self.size[2], 1, self.size[0])
        return {"cells": (shape, np.uint8), **dict.fromkeys(("terrain", *STATE), (shape, np.float32))}

    def field(self, name: str) -> Array:
        if name in STATE:
            return self.flow.read(name)[:, None]
        return (self._cells if name == "cells" else self._terrain)[:, None].copy()

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= fields[name].min() <= fields[name].max() <= high:
                raise VoxcaError(f"field '{name}' must hold values from {low:g} to {high:g}; clip it first")
        self._set_map(fields["cells"][:, 0].copy(), fields["terrain"][:, 0].copy())
        for name in STATE:
            self.flow.write(name, fields[name][:, 0])

    @property
    def palette(self) -> Palette:
        return looks.TYPES

    def view(self, flat: bool, overlay: str | None = None) -> View:
        if "cover" in self._stale:
            cover = self._countryside.cover(self._cells)
            self._known_heights = Heights.of(self.size, self._cells, self._terrain, cover)
            self._picture.set_cover(cover, self._known_heights)
        if self._stale & {"cover", "water"} or overlay != self._drawn_overlay:
            self._picture.draw_water(overlay)
            self._drawn_overlay = overlay
        self._stale -= {"cover", "water"}
        return self._picture.view(flat)

    @property
    def overlays(self) -> tuple[str, ...]:
        return constants.OVERLAYS

    def status(self) -> str:
        return f"pressure rounds: {self.flow.rounds}"

    @property
    def tools(self) -> tuple[Tool, ...]:
        return brushes.TOOLS

    def apply(self, stroke: Stroke) -> None:
        if brushes.use(stroke, self.size, self._cells, self._terrain, self.flow):
            self._set_map(self._cells, self._terrain)
        self._stale.add("water")

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(Action(name, hint) for name, (_, hint) in _ACTIONS.items())

    def act(self, name: str) -> None:
        for field in _ACTIONS[name][0]:
            self.flow.state[field].clear()
        self._stale.add("water")

    @cached_property
    def _countryside(self) -> Countryside:
        return Countryside(self.size[0], self.size[2], self.seed)

    def _heights(self) -> Heights:
        if self._known_heights is None:
            cover = self._countryside.cover(self._cells)
            self._known_heights = Heights.of(self.size, self._cells, self._terrain, cover)
        return self._known_heights

    def _set_map(self, cells: Array, terrain: Array) -> None:
        self._cells, self._terrain = cells, terrain
        self._known_heights = self._totals = None
        self._stale |= {"weights", "cover"}

    def _ready_flow(self) -> Flow:
        if "weights" in self._stale:
            self.flow.prepare(self._cells, self._terrain)
            self._stale.remove("weights")
        return self.flow
