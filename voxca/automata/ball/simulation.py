"""The ball's simulation."""

import math
from collections.abc import Mapping

import numpy as np

from voxca.automata.ball.rule import BallRule
from voxca.automata.ball.tables import BallTables
from voxca.automata.dense import DenseSimulation
from voxca.automata.simulation import Layout
from voxca.compute.device import Device
from voxca.compute.kernels import Kernels, Work
from voxca.compute.view import View
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box, Size, brick_counts, ceil_div
from voxca.core.look import Look, Palette
from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot

_ROW = 4
"""Bricks along x that one work group makes."""


class Ball(DenseSimulation[BallRule]):
    """The generation is the whole state. Only after `set_types`, until the next step, is there a field."""

    def __init__(self, rule: BallRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._given = False
        """Whether the cells came from outside, and not from the rule."""
        self.require(math.prod(size), on_host=math.prod(size))  # a copy of the types, for counting or export
        self._volume = self.scope.volume(size)
        group = {"GROUP_WIDTH": _ROW * BRICK // 4, "GROUP_HEIGHT": BRICK}
        self._kernels = Kernels(self.scope, "ball", "voxca.automata.ball.cpu", group)
        self._made: BallTables | None = None
        """What the volume holds, if that is a ball of this rule."""

    def start(self) -> None:
        self._make()

    def step(self, count: int) -> None:
        if count:
            self.generation += count
            self._make()

    def adopt(self, rule: BallRule) -> bool:
        self.rule, self._made = rule, None
        self._make()
        return True

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("air", *(f"stripe {number + 1}" for number in range(len(self.rule.stripes))))

    def types(self, box: Box | None = None) -> Array:
        self.require_on_host(math.prod((box or self.whole()).size))
        return self._volume.read_box(box)

    def set_types(self, types: Array) -> None:
        self._volume.write(types)
        self._made, self._given = None, True

    def layout(self) -> Layout:
        return {"types": (self.size[::-1], np.uint8)} if self._given else {}

    def paint(self, mask: Mask, type_index: int) -> None:
        types = self.types()
        for box, chosen in mask.pieces():
            types[box.slices][chosen] = type_index
        self.set_types(types)

    def field(self, name: str) -> Array:
        return self.types()

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        if not fields:
            self._make()
        elif (highest := fields["types"].max()) >= len(self.type_names):
            raise VoxcaError(f"type {highest} does not exist; this world has 0 to {len(self.rule.stripes)}")
        else:
            self.set_types(fields["types"])

    def restore(self, snapshot: Snapshot) -> None:
        self._given = "types" in snapshot.fields
        super().restore(snapshot)

    @property
    def palette(self) -> Palette:
        return (Look("#14161c", texture="plain"), *(Look(each, roughness=0.04) for each in self.rule.stripes))

    def view(self, flat: bool, overlay: str | None = None) -> View:
        return View(self._volume, self.palette)

    def _make(self) -> None:
        tables = BallTables.at(self.rule, self.size, self.generation)
        nx, ny, nz = brick_counts(self.size)
        self._kernels.make(
            Work((ceil_div(nx, _ROW), ny, nz), items=nz, run=1),
            shown=self._volume,
            tables=tables.packed(self._made),
            layers=max(nx, ny, nz),
            limit=tables.limit,
        )
        self._made, self._given = tables, False
