"""The tools: they shape the ground, pour and drain, place pieces, and give orders."""

from dataclasses import dataclass, replace

import numpy as np

from voxca.automata.creeper import field as words
from voxca.automata.creeper.field import FULL, Field
from voxca.automata.creeper.landscape import formation
from voxca.automata.creeper.looks import EMITTER, SELECTED, UNIT
from voxca.automata.creeper.pieces import (
    Cell,
    Emitter,
    Pieces,
    Unit,
    nearest_on_map,
    number,
    on_map,
    piece_radius,
    squared_distance,
)
from voxca.automata.creeper.rule import MAX_PIECES
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size
from voxca.core.tools import Stroke, Tool


def _brush(name: str, colour: str, hint: str) -> Tool:
    return Tool(name, colour, hint, aim="inside", shapes=("brush", "line", "box"))


def _click(name: str, colour: str, hint: str) -> Tool:
    return Tool(name, colour, hint, aim="inside", drags=False)


TOOLS = (
    _click("command", SELECTED, "Click units to select them, then click the map to send them there"),
    _brush("raise", "#a8977f", "Raise the ground"),
    _brush("lower", "#e3d3a0", "Lower the ground"),
    _brush("level", "#7fb069", "Spread the height at which the stroke starts"),
    _brush("wall", "#efeae0", "Raise the ground to the top of the world"),
    _brush("pour", "#3b82ea", "Add fluid"),
    _brush("drain", "#8ff0ff", "Take all the fluid away"),
    _click("unit", UNIT, "Place a unit"),
    _click("emitter", EMITTER, "Place an emitter"),
    _click("remove", "#5a5f6b", "Remove the unit or emitter that is clicked"),
)


@dataclass(frozen=True)
class Editor:
    field: Field
    pieces: Pieces
    size: Size

    def apply(self, stroke: Stroke) -> None:
        cell = (stroke.end[0], stroke.end[2])
        match stroke.tool:
            case "command":
                self._command(cell)
            case "unit" | "emitter":
                self._place(stroke.tool, cell)
            case "remove":
                piece = self._under(cell, [*self.pieces.units, *self.pieces.emitters])
                self.pieces.units = [unit for unit in self.pieces.units if unit is not piece]
                self.pieces.emitters = [emitter for emitter in self.pieces.emitters if emitter is not piece]
            case "pour" | "drain":
                amount = FULL if stroke.tool == "pour" else -words.FLUID_MASK
                self.pieces.brushed += words.pour(self.field, self._cells(stroke), amount)
            case _:
                self._shape_ground(stroke)

    def _cells(self, stroke: Stroke) -> Array:
        """The cells under a stroke, seen from above."""
        (x0, _, z0), (x1, _, z1) = stroke.start, stroke.end
        box, mask = replace(stroke, start=(x0, 0, z0), end=(x1, 0, z1)).cells((self.size[0], 1, self.size[2]))
        z, _, x = np.nonzero(mask)
        return (z + box.low[2]) * self.size[0] + x + box.low[0]

    def _shape_ground(self, stroke: Stroke) -> None:
        cells = self._cells(stroke)
        start = number(nearest_on_map((stroke.start[0], stroke.start[2]), self.size), self.size)
        taken = self.field.take(np.append(cells, start))
        terrain, fluid = words.terrain_of(taken[:-1]), words.fluid_of(taken[:-1])
        ceiling = np.maximum(terrain, min(self.size[1], words.MAX_TERRAIN))
        shaped = {
            "raise": np.minimum(terrain + 1, ceiling),
            "lower": np.maximum(terrain - 1, np.minimum(terrain, 1)),
            "level": np.full_like(terrain, words.terrain_of(taken)[-1]),
            "wall": ceiling,
        }[stroke.tool]
        kept = np.minimum(fluid, words.capacity(shaped))
        self.field.put(cells, words.pack(shaped, kept))
        self.pieces.brushed += int((kept - fluid).sum())

    def _place(self, kind: str, cell: Cell) -> None:
        if not on_map(cell, self.size):
            return
        if len(self.pieces.units if kind == "unit" else self.pieces.emitters) >= MAX_PIECES:
            raise VoxcaError(f"a map holds at most {MAX_PIECES} {kind}s; remove one first")
        if kind == "unit":
            self.pieces.units.append(Unit(cell))
        else:
            self.pieces.emitters.append(Emitter(cell))

    def _command(self, cell: Cell) -> None:
        if isinstance(clicked := self._under(cell, [*self.pieces.units]), Unit):
            clicked.selected = not clicked.selected
            return
        squad = [unit for unit in self.pieces.units if unit.selected]
        goals = formation(nearest_on_map(cell, self.size), len(squad), self.size)
        for unit, goal in zip(squad, goals, strict=True):
            unit.goal, unit.detour, unit.selected = goal, None, False

    def _under(self, cell: Cell, pieces: list[Unit | Emitter]) -> Unit | Emitter | None:
        near = [p for p in pieces if squared_distance(p.cell, cell) <= (1.6 * piece_radius(self.size)) ** 2]
        return min(near, key=lambda piece: squared_distance(piece.cell, cell), default=None)
