"""A life world."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from voxca.automata.life import cells
from voxca.automata.life.gpu import GpuGrid
from voxca.automata.life.rule import LifeRule, from_notation
from voxca.automata.life.soup import soup, sprinkle
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device, Gpu
from voxca.compute.hashing import hash_pair
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size
from voxca.core.look import Palette
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Action, Shape, Stroke, Tool

if TYPE_CHECKING:
    from voxca.automata.life.cpu import CpuGrid

_SHAPES: tuple[Shape, ...] = ("brush", "line", "box")


def _grid(device: Device, size: Size) -> "GpuGrid | CpuGrid":
    if isinstance(device, Gpu):
        return GpuGrid(device, size)
    from voxca.automata.life.cpu import CpuGrid

    return CpuGrid(device, size)


class Life(Simulation[LifeRule]):
    def __init__(self, rule: LifeRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._grid = _grid(device, size)
        self._follow(rule)

    def _follow(self, rule: LifeRule) -> None:
        self.rule = rule
        self._law = cells.Law.of(rule.counting, rule.edges, rule.ages)
        self._looks = cells.palette(rule, self._law.ages, self._law.states)
        self._type_looks = cells.palette(rule, 1, self._law.states)

    def start(self) -> None:
        self._grid.write(soup(self.rule.scene, self.size, self.seed).view(np.uint8))

    def step(self, count: int) -> None:
        self._grid.step(self._law, count)
        self.generation += count

    def adopt(self, rule: LifeRule) -> bool:
        """Cells in a dying state that the new rule lacks become empty."""
        old = self._law
        self._follow(rule)
        new = self._law
        if (old.ages, old.last) != (new.ages, new.last):
            every = np.arange(old.last + 1, dtype=np.uint8)
            state = old.state(every)
            table = new.encode(state * (state < new.states), np.minimum(old.age(every), new.ages - 1))
            self._grid.write(table[self._grid.read()])
        return True

    def release(self) -> None:
        self._grid.release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("empty", "alive", *(f"dying {stage}" for stage in range(1, self._law.states - 1)))

    def types(self) -> Array:
        return self._law.state(self._grid.read())

    def set_types(self, types: Array) -> None:
        self._grid.write(self._law.encode(types))

    def layout(self) -> Layout:
        return dict.fromkeys(("state", "age"), (self.size[::-1], np.uint8))

    def fields(self) -> dict[str, Array]:
        codes = self._grid.read()
        return {"state": self._law.state(codes), "age": self._law.age(codes)}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        for name, count in (("state", self._law.states), ("age", self._law.ages)):
            if (highest := int(fields[name].max())) >= count:
                raise VoxcaError(f"field '{name}' holds {highest}; under this rule keep it below {count}")
        self._grid.write(self._law.encode(fields["state"], fields["age"]))

    @property
    def palette(self) -> Palette:
        return self._type_looks

    def view(self, flat: bool) -> View:
        return View(self._grid.volume, self._looks)

    def status(self) -> str:
        return self.rule.rule

    @property
    def tools(self) -> tuple[Tool, ...]:
        return (
            Tool("alive", self.rule.alive[0], "Draw live cells", shapes=_SHAPES),
            Tool("soup", self.rule.alive[-1], "Scatter live cells at random", shapes=_SHAPES),
            Tool("erase", self.rule.background, "Empty cells", aim="inside", shapes=_SHAPES),
        )

    def apply(self, stroke: Stroke) -> None:
        box, mask = stroke.cells(self.size)
        if not mask.any():
            return
        if stroke.tool == "soup":
            density = from_notation(self.rule.rule).scene.density
            mask &= sprinkle(hash_pair(self.seed, self.generation), np.ogrid[box.slices], density)
        self._grid.paint(box, mask, int(stroke.tool != "erase"))

    @property
    def actions(self) -> tuple[Action, ...]:
        return (
            Action("new soup", "Start again from random cells, in a 2D or 3D world as the rule needs"),
            Action("clear", "Empty the world"),
        )

    def act(self, name: str) -> Snapshot | None:
        if name == "clear":
            self._grid.write(np.zeros(self.size[::-1], np.uint8))
            return None
        scene = from_notation(self.rule.rule).scene
        size = self.size if self.rule.counting.flat == self.flat else scene.size
        seed = hash_pair(self.seed, self.generation)
        state = Bricks.pack(soup(scene, size, seed).view(np.uint8))
        fields = {"state": state, "age": Bricks.zeros(state.shape, np.uint8)}
        return Snapshot(self.rule.edited(scene=scene), size, seed, 0, fields)
