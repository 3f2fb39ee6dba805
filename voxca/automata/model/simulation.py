"""A model's state is its type volume, which only tools change."""

import math
from collections.abc import Mapping

import numpy as np

from voxca.automata.model.rule import ModelRule
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device, Gpu
from voxca.compute.view import View
from voxca.compute.volume import HostVolume
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box, Size, ceil_div, size_text
from voxca.core.look import Look, Palette
from voxca.core.tools import Stroke, Tool

AIR_COLOUR = "#dfeaf2"
_ERASE = "erase"
_PAINT_GROUP = 16
"""Cells along x and y of a work group of model/paint.c."""


class Model(Simulation[ModelRule]):
    def __init__(self, rule: ModelRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        device.require(3 * math.prod(size), f"a {size_text(size)} model")  # restoring takes two copies
        self._volume = device.volume(size)

    def start(self) -> None:
        """A new model is empty."""

    def step(self, count: int) -> None:
        self.generation += count

    def release(self) -> None:
        self._volume.release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("air", *(f"colour {number + 1}" for number in range(len(self.rule.colours))))

    def types(self) -> Array:
        return self._volume.read()

    def set_types(self, types: Array) -> None:
        self._volume.write(types)

    def layout(self) -> Layout:
        return {"types": (self.size[::-1], np.uint8)}

    def fields(self) -> dict[str, Array]:
        return {"types": self.types()}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        if (highest := fields["types"].max()) > len(self.rule.colours):
            raise VoxcaError(f"type {highest} does not exist; this model has 0 to {len(self.rule.colours)}")
        self.set_types(fields["types"])

    @property
    def palette(self) -> Palette:
        finishes = {each.type: each.model_dump(exclude={"type"}) for each in self.rule.finishes or ()}
        colours = enumerate((AIR_COLOUR, *self.rule.colours))
        return tuple(Look(colour, roughness=0.03, **finishes.get(kind, {})) for kind, colour in colours)

    def view(self, flat: bool) -> View:
        return View(self._volume, self.palette)

    @property
    def flat(self) -> bool:
        """A model one cell thick is still a solid."""
        return False

    @property
    def tools(self) -> tuple[Tool, ...]:
        names, colours = self.type_names, self.rule.colours
        kinds = self.rule.brushes or range(1, len(names))
        brushes = (Tool(names[kind], colours[kind - 1], shapes=("brush", "line", "box")) for kind in kinds)
        return (*brushes, Tool(_ERASE, AIR_COLOUR, aim="inside", shapes=("brush", "line", "box")))

    def apply(self, stroke: Stroke) -> None:
        kind = 0 if stroke.tool == _ERASE else self.type_names.index(stroke.tool)
        self.stamp(*stroke.cells(self.size), kind)

    def stamp(self, box: Box, mask: Array, type_index: int) -> None:
        if not mask.any():
            return
        if isinstance(self._volume, HostVolume):
            self._volume.array[box.slices][mask] = type_index
            touched = np.zeros(self._volume.bricks[::-1], bool)
            touched[tuple(slice(each.start // BRICK, ceil_div(each.stop, BRICK)) for each in box.slices)] = (
                True
            )
            self._volume.touch(touched)
            return
        assert isinstance(self.device, Gpu)
        width, height, depth = box.size
        bits = self.device.upload(np.packbits(mask, axis=None, bitorder="little"))
        groups = (ceil_div(width, _PAINT_GROUP), ceil_div(height, _PAINT_GROUP), depth)
        paint = self.device.kernel("model/paint.c")
        paint(groups, cells=self._volume, mask=bits, low=box.low, extent=box.size, kind=type_index)
        bits.release()
