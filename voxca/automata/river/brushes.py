"""The river's tools. Those that touch the water fetch and return only the cells under the stroke."""

import numpy as np

from voxca.automata.heightmap.columns import Footprint, flattened, under_stroke
from voxca.automata.river.cells import CellKind, is_crossable, is_open, is_solid
from voxca.automata.river.drawing import looks
from voxca.automata.river.water.flow import Flow
from voxca.core.grid import Array, Size
from voxca.core.tools import Shape, Stroke, Tool

_SHAPES: tuple[Shape, ...] = ("brush", "line", "box")
_LAYS = {
    "bank": (CellKind.BANK, "Builds a bank, a dam or an island."),
    "dig": (CellKind.WATER, "Digs the bank away, and fills in sources and sinks."),
    "source": (CellKind.SOURCE, "A pool above the river, which spills into it."),
    "sink": (CellKind.SINK, "A pit below the river, which swallows it."),
    "spring": (CellKind.SPRING, "Gives water at a fixed rate, if it has somewhere to go."),
    "drain": (CellKind.DRAIN, "Takes water at a fixed rate, if more can come."),
    "slider": (CellKind.SLIDER, "A bank whose face slides sideways, dragging the water."),
}
TOOLS = (
    Tool("stir", "#f2fbff", "Drag to push the water; hold still to make a whirlpool.", "inside"),
    Tool("dye", looks.DYE, "Colours the water.", "inside", shapes=_SHAPES),
    *(
        Tool(name, looks.TYPES[cell].colour, hint, "inside", shapes=_SHAPES)
        for name, (cell, hint) in _LAYS.items()
    ),
)

_LIFT = {CellKind.SOURCE: 0.12, CellKind.SINK: -0.12}
"""How far above the terrain around it each is built."""
_STIR_SPEED = 2.0
_MARGIN = 2
"""Cells round a stroke that count towards the height of the valley floor under it."""
_FACES = {"u": (1, 0), "v": (0, 1)}
"""For each speed, the x and z of the step across the face that it belongs to."""


def use(stroke: Stroke, size: Size, cells: Array, terrain: Array, flow: Flow) -> bool:
    """Applies a stroke. Returns whether it changed the cells or the terrain, which it edits in place."""
    if stroke.tool in _LAYS:
        return _lay(stroke, size, cells, terrain, flow)
    for under in under_stroke(stroke, size):
        if stroke.tool == "dye":
            flow.blend("dye", under, 1.0, ~is_solid(cells[under.z, under.x]))
        else:
            _stir(stroke, under, cells, flow)
    return False


def seal(cells: Array, flow: Flow, changed: Footprint) -> None:
    """Stops the water at the faces of new banks, and clears what it carried from inside them."""
    for field in ("dye", "foam"):
        flow.blend(field, changed, 0.0, is_solid(cells[changed.z, changed.x]))
    for field, (dx, dz) in _FACES.items():
        x, z = changed.x + dx, changed.z + dz
        on_map = (x < cells.shape[1]) & (z < cells.shape[0])
        for faces in (changed, Footprint(x[on_map], z[on_map])):
            flow.blend(field, faces, 0.0, ~_crossable(cells, faces, field))


def _lay(stroke: Stroke, size: Size, cells: Array, terrain: Array, flow: Flow) -> bool:
    cell, floor, any_changed = _LAYS[stroke.tool][0], None, False
    for x, z in under_stroke(stroke, size):
        differs = cells[z, x] != cell
        if not differs.any():
            continue
        x, z, any_changed = x[differs], z[differs], True
        # Sources and sinks stand off the valley floor, so measure from the floor, and restore it under them.
        if (moved := is_open(cells[z, x]) | (cell in _LIFT)).any():
            floor = _floor_under(stroke, size, cells, terrain) if floor is None else floor
            terrain[z[moved], x[moved]] = floor + _LIFT.get(cell, 0)
        cells[z, x] = cell
        seal(cells, flow, Footprint(x, z))
    return any_changed


def _floor_under(stroke: Stroke, size: Size, cells: Array, terrain: Array) -> np.floating:
    rows, _, columns = flattened(stroke).bounds(size).slices
    near = tuple(slice(max(part.start - _MARGIN, 0), part.stop + _MARGIN) for part in (rows, columns))
    heights = terrain[near][~is_open(cells[near])]
    return np.median(heights if heights.size else terrain)


def _stir(stroke: Stroke, under: Footprint, cells: Array, flow: Flow) -> None:
    (x0, _, z0), (x1, _, z1) = stroke.start, stroke.end
    if (x0, z0) == (x1, z1):
        spin = _STIR_SPEED / (stroke.radius + 1)
        u, v = spin * (under.z - z0), -spin * (under.x - x0)
        hold = 0.15  # gentle, since a slow drag often rests on a cell for a frame
    else:
        pace = min(0.5, _STIR_SPEED / np.hypot(x1 - x0, z1 - z0))
        u, v = pace * (x1 - x0), pace * (z1 - z0)
        hold = 0.7
    for field, speed in (("u", u), ("v", v)):
        flow.blend(field, under, speed, hold * _crossable(cells, under, field))


def _crossable(cells: Array, faces: Footprint, field: str) -> Array:
    """Whether water can cross the face of each cell that a speed belongs to."""
    dx, dz = _FACES[field]
    x, z = faces.x - dx, faces.z - dz
    return is_crossable(cells[faces.z, faces.x], cells[z, x]) & (x >= 0) & (z >= 0)
