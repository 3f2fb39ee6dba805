"""A life world."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from voxca.automata.dense import DenseSimulation, points_in
from voxca.automata.life.board import Board
from voxca.automata.life.coding import Coding, palette
from voxca.automata.life.rule import LifeRule, from_notation
from voxca.automata.life.soup import soup, sprinkle
from voxca.automata.life.surroundings import CHECK_EVERY, Surroundings, widened
from voxca.automata.simulation import Layout
from voxca.compute.device import Device
from voxca.compute.hashing import hash_pair
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Array, Box, Size, size_text
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Action, Shape, Stroke, Tool

_SHAPES: tuple[Shape, ...] = ("brush", "line", "box")


class Life(DenseSimulation[LifeRule]):
    def __init__(self, rule: LifeRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self.require(Board.nbytes(size, self.device))
        self._board = Board(self.scope.child(), size)
        self._surroundings = Surroundings()
        self._clear_until = 0
        """The generation before which the pattern cannot come near an edge. Any edit resets it."""
        self._follow(rule)

    def _follow(self, rule: LifeRule) -> None:
        self.rule, self._counting = rule, rule.counting
        self._coding = Coding.of(self._counting.states, rule.ages)
        self._looks = palette(rule, self._coding.ages, self._coding.states)
        self._type_looks = palette(rule, 1, self._coding.states)

    def start(self) -> None:
        self._write(soup(self.rule.scene, self.size, self.seed).view(np.uint8))

    def step(self, count: int) -> None:
        end = self.generation + count
        while self.generation < end:
            counting, run = self._counting, end - self.generation
            if self._surroundings.dark and 0 in counting.birth:
                counting, run = counting.darkened(self.generation), 1
            if self._surroundings.endless and 0 not in counting.birth:
                if self.generation >= self._clear_until:
                    self._clear_until = self.generation + self._keep_clear()
                run = min(run, self._clear_until - self.generation)
            self._board.step(counting, self._coding, self.rule.edges, run)
            self.generation += run

    def _keep_clear(self) -> int:
        """Widens the world, or warns, if the pattern is near an edge. Returns the steps that are safe."""
        margins = dict(zip("xy", self._board.margins() or self.size, strict=False))
        margins = {axis: margins[axis] for axis in self._surroundings.endless}
        nearest, past_check = min(margins.values()), self.generation % CHECK_EVERY
        if self.widens:
            tight = "".join(axis for axis, margin in margins.items() if margin < CHECK_EVERY - past_check)
            if not tight:
                return (nearest + past_check) // CHECK_EVERY * CHECK_EVERY - past_check
            self.widens = self._widen(tight)
            return self._keep_clear()
        if nearest == 0:
            self._surroundings = Surroundings(dark=self._surroundings.dark)
            message = (
                f"at generation {self.generation} the pattern reached the edge of its "
                f"{size_text(self.size[:2])} world, so it may now differ from Golly's endless plane; "
                "with no size named, the world widens as far as it can"
            )
            warnings.warn(message, VoxcaWarning, stacklevel=4)
        return max(nearest, 1)

    def _widen(self, axes: str) -> bool:
        """Returns False, with nothing changed, at the limit of size or of memory."""
        old, scope = self.size, self.scope.child()
        try:
            if (size := widened(old, axes)) is None:
                return False
            self.size = size
            self.require(Board.nbytes(size, self.device))
            board = Board(scope, size)
        except VoxcaError:
            self.size = old
            self.scope.free(scope)
            return False
        room = [((new - side) // 2,) * 2 for new, side in zip(size, old, strict=True)]
        board.write(np.pad(self._board.volume.read(), room[::-1]))
        self.scope.free(self._board.scope)
        self._board = board
        return True

    def adopt(self, rule: LifeRule) -> bool:
        """Cells in a dying state that the new rule lacks become empty. New edges end an endless plane."""
        if rule.edges != self.rule.edges or not rule.counting.flat:
            self._surroundings, self.widens = Surroundings(), False
        old = self._coding
        self._follow(rule)
        if (new := self._coding) != old:
            state, age = (
                old.decode(name, np.arange(old.highest + 1, dtype=np.uint8)) for name in self.layout()
            )
            table = new.encode(state * (state < new.states), np.minimum(age, new.ages - 1))
            self._write(table[self._board.volume.read()])
        self._clear_until = 0
        return True

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("empty", "alive", *(f"dying {stage}" for stage in range(1, self._coding.states - 1)))

    def types(self, box: Box | None = None) -> Array:
        return self._coding.decode("state", self._board.volume.read_box(box))

    def set_types(self, types: Array) -> None:
        self._write(self._coding.encode(types))

    def layout(self) -> Layout:
        return dict.fromkeys(("state", "age"), (self.size[::-1], np.uint8))

    def field(self, name: str) -> Array:
        return self._coding.decode(name, self._board.volume.read())

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        for name, count in (("state", self._coding.states), ("age", self._coding.ages)):
            if (highest := int(fields[name].max())) >= count:
                raise VoxcaError(f"field '{name}' holds {highest}; under this rule keep it below {count}")
        self._write(self._coding.encode(fields["state"], fields["age"]))

    def extras(self) -> dict[str, Any]:
        return self._surroundings.model_copy(update={"widens": self.widens}).plain()

    def set_extras(self, extras: dict[str, Any]) -> None:
        self._surroundings = Surroundings.parse(extras)
        self.widens, self._clear_until = self._surroundings.widens, 0

    def _write(self, cells: Array) -> None:
        self._board.write(cells)
        self._clear_until = 0

    @property
    def palette(self) -> Palette:
        return self._type_looks

    def view(self, flat: bool, overlay: str | None = None) -> View:
        return View(self._board.volume, self._looks)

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
        batches = points_in(stroke.pieces(self.size))
        if stroke.tool == "soup":
            seed, density = hash_pair(self.seed, self.generation), from_notation(self.rule.rule).scene.density
            batches = (
                each[sprinkle(seed, tuple(each.T[::-1].astype(np.int64)), density)] for each in batches
            )
        self._paint(batches, int(stroke.tool != "erase"))

    def paint(self, mask: Mask, type_index: int) -> None:
        self._paint(points_in(mask.pieces()), type_index)

    def _paint(self, batches: Iterable[Array], type_index: int) -> None:
        cell = int(self._coding.encode(np.array([type_index], np.uint8))[0])
        for points in batches:
            self._board.paint(points, cell)
        self._clear_until = 0

    @property
    def actions(self) -> tuple[Action, ...]:
        return (
            Action("new soup", "Start again from random cells, in a 2D or 3D world as the rule needs"),
            Action("clear", "Empty the world"),
        )

    def act(self, name: str) -> Snapshot | None:
        if name == "clear":
            self._write(np.zeros(self.size[::-1], np.uint8))
            return None
        scene = from_notation(self.rule.rule).scene
        size = self.size if self.rule.counting.flat == self.flat else scene.size
        seed = hash_pair(self.seed, self.generation)
        state = Bricks.pack(soup(scene, size, seed).view(np.uint8))
        fields = {"state": state, "age": Bricks.zeros(state.shape, np.uint8)}
        return Snapshot(self.rule.edited(scene=scene), size, seed, 0, fields)
