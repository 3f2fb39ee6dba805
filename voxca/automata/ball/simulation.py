"""The ball's simulation."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from voxca.automata.ball.gpu import GpuMaker
from voxca.automata.ball.rule import BallRule
from voxca.automata.ball.shape import Shape
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.compute.volume import GpuVolume, HostVolume, Volume
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size
from voxca.core.look import Look, Palette
from voxca.core.snapshot import Snapshot

if TYPE_CHECKING:
    from voxca.automata.ball.cpu import CpuMaker


def _maker(volume: Volume) -> "GpuMaker | CpuMaker":
    if isinstance(volume, GpuVolume):
        return GpuMaker(volume)
    from voxca.automata.ball.cpu import CpuMaker

    assert isinstance(volume, HostVolume)
    return CpuMaker(volume)


class Ball(Simulation[BallRule]):
    """It has no fields, except that cells given to `set_types` are one until the next step replaces them."""

    def __init__(self, rule: BallRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._volume = device.volume(size)
        self._maker = _maker(self._volume)
        self._made: Shape | None = None
        """What the volume holds, if that is a ball of this rule."""
        self._given = False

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

    def release(self) -> None:
        self._maker.release()
        self._volume.release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("air", *(f"stripe {number + 1}" for number in range(len(self.rule.stripes))))

    def types(self) -> Array:
        return self._volume.read()

    def set_types(self, types: Array) -> None:
        self._volume.write(types)
        self._made, self._given = None, True

    def layout(self) -> Layout:
        return {"types": (self.size[::-1], np.uint8)} if self._given else {}

    def fields(self) -> dict[str, Array]:
        return {"types": self.types()} if self._given else {}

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

    def view(self, flat: bool) -> View:
        return View(self._volume, self.palette)

    def _make(self) -> None:
        shape = Shape.at(self.rule, self.size, self.generation)
        self._maker.make(shape, shape.ranges(self._made))
        self._made, self._given = shape, False
