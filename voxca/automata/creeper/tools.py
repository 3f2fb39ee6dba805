"""The tools: they shape the ground, pour and drain, place pieces, and give orders."""

import numpy as np

from voxca.automata.creeper import words
from voxca.automata.creeper.ground import Ground
from voxca.automata.creeper.looks import EMITTER, SELECTED, UNIT
from voxca.automata.creeper.opening import formation
from voxca.automata.creeper.pieces import (
    Emitter,
    Pieces,
    Spot,
    Unit,
    disc_offsets,
    nearest_on_map,
    number,
    on_map,
    piece_radius,
    spacing,
    squared_distance,
)
from voxca.automata.creeper.rule import MAX_PIECES
from voxca.automata.creeper.words import FULL
from voxca.automata.heightmap.columns import under_stroke
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size
from voxca.core.tools import Stroke, Tool

_SEARCH = 40
"""How far to look for a clear place, in steps of a quarter of the distance that it must keep."""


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


def use(stroke: Stroke, ground: Ground, pieces: Pieces) -> None:
    size, cell = ground.size, (stroke.end[0], stroke.end[2])
    batches = (under.numbers(size[0]) for under in under_stroke(stroke, size))
    match stroke.tool:
        case "command":
            _command(cell, pieces, size)
        case "unit" | "emitter":
            _place(stroke.tool, cell, pieces, size)
        case "remove":
            piece = _clicked(cell, [*pieces.units, *pieces.emitters], size)
            pieces.units = [unit for unit in pieces.units if unit is not piece]
            pieces.emitters = [emitter for emitter in pieces.emitters if emitter is not piece]
        case "pour" | "drain":
            amount = FULL if stroke.tool == "pour" else -words.FLUID_MASK
            pieces.brushed += sum(ground.pour(cells, amount) for cells in batches)
        case _:
            start = number(nearest_on_map((stroke.start[0], stroke.start[2]), size), size)
            level = words.terrain_of(ground.take(np.array([start])))[0]
            pieces.brushed += sum(_shape_terrain(stroke.tool, cells, level, ground) for cells in batches)


def _shape_terrain(tool: str, cells: Array, level: int, ground: Ground) -> int:
    """Returns the change in the total fluid, which is cut off where it would stand too high."""
    taken = ground.take(cells)
    terrain, fluid = words.terrain_of(taken), words.fluid_of(taken)
    ceiling = np.maximum(terrain, min(ground.size[1], words.MAX_TERRAIN))
    shaped = {
        "raise": np.minimum(terrain + 1, ceiling),
        "lower": np.maximum(terrain - 1, np.minimum(terrain, 1)),
        "level": np.full_like(terrain, level),
        "wall": ceiling,
    }[tool]
    kept = np.minimum(fluid, words.capacity(shaped))
    ground.put(cells, words.pack(shaped, kept))
    return int((kept - fluid).sum())


def _place(kind: str, cell: Spot, pieces: Pieces, size: Size) -> None:
    """A unit that is put on another goes to the nearest empty cell."""
    if not on_map(cell, size):
        return
    if len(pieces.units if kind == "unit" else pieces.emitters) >= MAX_PIECES:
        raise VoxcaError(f"a map holds at most {MAX_PIECES} {kind}s; remove one first")
    if kind == "emitter":
        pieces.emitters.append(Emitter(cell))
        return
    if (empty := _nearest_clear(cell, [unit.cell for unit in pieces.units], 1, size)) is None:
        raise VoxcaError("every cell near there has a unit on it; choose another place")
    pieces.units.append(Unit(empty))


def _command(cell: Spot, pieces: Pieces, size: Size) -> None:
    if isinstance(clicked := _clicked(cell, [*pieces.units], size), Unit):
        clicked.selected = not clicked.selected
        return
    squad = [unit for unit in pieces.units if unit.selected]
    taken = [unit.goal or unit.cell for unit in pieces.units if not unit.selected]
    for unit, goal in zip(squad, formation(nearest_on_map(cell, size), len(squad), size), strict=True):
        taken.append(_nearest_clear(goal, taken, spacing(size), size) or goal)
        unit.order(taken[-1])
        unit.selected = False


def _nearest_clear(cell: Spot, taken: list[Spot], distance: int, size: Size) -> Spot | None:
    """The nearest cell that is at least this far from all those taken, if there is one close by."""
    if all(squared_distance(cell, other) >= distance**2 for other in taken):
        return cell
    stride = max(distance // 4, 1)
    dx, dz = disc_offsets(_SEARCH)
    x, z = cell[0] + dx * stride, cell[1] + dz * stride
    clear = (x >= 0) & (x < size[0]) & (z >= 0) & (z < size[2])
    for other in taken:
        clear &= (x - other[0]) ** 2 + (z - other[1]) ** 2 >= distance**2
    return next(zip(x[clear].tolist(), z[clear].tolist(), strict=True), None)


def _clicked(cell: Spot, pieces: list[Unit | Emitter], size: Size) -> Unit | Emitter | None:
    near = [
        piece for piece in pieces if squared_distance(piece.cell, cell) <= (1.6 * piece_radius(size)) ** 2
    ]
    return min(near, key=lambda piece: squared_distance(piece.cell, cell), default=None)
