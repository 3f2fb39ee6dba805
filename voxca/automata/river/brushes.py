"""The river's tools. Those that touch the water fetch and return only the rows under the stroke."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxca.automata.river import looks
from voxca.automata.river.boundary import X, Z, gates
from voxca.automata.river.cells import Cell, is_open, is_solid
from voxca.automata.river.flow import Flow
from voxca.core.grid import Array
from voxca.core.tools import Shape, Stroke, Tool

_SHAPES: tuple[Shape, ...] = ("brush", "line", "box")
_LAYS = {
    "bank": (Cell.BANK, "Builds a bank, a dam or an island."),
    "dig": (Cell.WATER, "Digs the bank away, and fills in sources and sinks."),
    "source": (Cell.SOURCE, "A pool above the river, which spills into it."),
    "sink": (Cell.SINK, "A pit below the river, which swallows it."),
    "spring": (Cell.SPRING, "Gives water at a fixed rate, if it has somewhere to go."),
    "drain": (Cell.DRAIN, "Takes water at a fixed rate, if more can come."),
    "slider": (Cell.SLIDER, "A bank whose face slides sideways, dragging the water."),
}
TOOLS = (
    Tool("stir", "#f2fbff", "Drag to push the water; hold still to make a whirlpool.", "inside"),
    Tool("dye", looks.DYE, "Colours the water.", "inside", shapes=_SHAPES),
    *(
        Tool(name, looks.TYPES[cell].colour, hint, "inside", shapes=_SHAPES)
        for name, (cell, hint) in _LAYS.items()
    ),
)

_LIFT = {Cell.SOURCE: 0.12, Cell.SINK: -0.12}
"""How far above the terrain around it each is built."""
_STIR_SPEED = 2.0
_MARGIN = 2


class Patch(NamedTuple):
    """The part of the map round a stroke, and a mask of the stroke's cells in it."""

    rows: slice
    columns: slice
    mask: Array

    @classmethod
    def under(cls, stroke: Stroke, width: int, depth: int) -> "Patch":
        (x0, _, z0), (x1, _, z1) = stroke.start, stroke.end
        box, cells = replace(stroke, start=(x0, 0, z0), end=(x1, 0, z1)).cells((width, 1, depth))
        rows, _, columns = box.slices
        whole = np.zeros((depth, width), bool)
        whole[rows, columns] = cells[:, 0]
        rows, columns = (slice(max(part.start - _MARGIN, 0), part.stop + _MARGIN) for part in (rows, columns))
        return cls(rows, columns, whole[rows, columns])

    def of(self, array: Array) -> Array:
        return array[self.rows, self.columns]

    def blend(self, flow: Flow, field: str, value: Array | float, share: Array) -> None:
        band = flow.read(field, self.rows)
        part = band[:, self.columns]
        part[:] = part * (1 - share) + value * share
        flow.write(field, band, self.rows.start)


def use(stroke: Stroke, cells: Array, terrain: Array, flow: Flow) -> bool:
    """Applies a stroke. Returns whether it changed the cells or the terrain, which it edits in place."""
    patch = Patch.under(stroke, *cells.shape[::-1])
    if not patch.mask.any():
        return False
    if stroke.tool in _LAYS:
        return _lay(patch, _LAYS[stroke.tool][0], cells, terrain, flow)
    if stroke.tool == "dye":
        patch.blend(flow, "dye", 1.0, patch.mask & ~is_solid(patch.of(cells)))
    else:
        _stir(patch, stroke, cells, flow)
    return False


def _lay(patch: Patch, cell: Cell, cells: Array, terrain: Array, flow: Flow) -> bool:
    near, heights = patch.of(cells), patch.of(terrain)
    changed = patch.mask & (near != cell)
    if not changed.any():
        return False
    # Sources and sinks stand off the valley floor, so measure from the floor, and restore it under them.
    floor = heights[~is_open(near)]
    moved = changed & (is_open(near) | (cell in _LIFT))
    heights[moved] = np.median(floor if floor.size else terrain) + _LIFT.get(cell, 0)
    near[changed] = cell
    seal(cells, flow, patch.rows)
    return True


def seal(cells: Array, flow: Flow, rows: slice = slice(0, None)) -> None:
    """Stops the water at the faces of banks, and clears what it carried from inside them."""
    wet = ~is_solid(cells[rows])
    keep = {"u": _gates(cells, rows, X), "v": _gates(cells, rows, Z), "dye": wet, "foam": wet}
    for field, mask in keep.items():
        flow.write(field, flow.read(field, rows) * mask, rows.start)


def _stir(patch: Patch, stroke: Stroke, cells: Array, flow: Flow) -> None:
    (x0, _, z0), (x1, _, z1) = stroke.start, stroke.end
    if (x0, z0) == (x1, z1):
        z, x = np.indices(patch.mask.shape)
        spin = _STIR_SPEED / (stroke.radius + 1)
        u, v = spin * (z + patch.rows.start - z0), -spin * (x + patch.columns.start - x0)
        hold = 0.15  # gentle, since a slow drag often rests on a cell for a frame
    else:
        pace = min(0.5, _STIR_SPEED / np.hypot(x1 - x0, z1 - z0))
        u, v = pace * (x1 - x0), pace * (z1 - z0)
        hold = 0.7
    for field, axis, speed in (("u", X, u), ("v", Z, v)):
        patch.blend(
            flow, field, speed, hold * (patch.mask & _gates(cells, patch.rows, axis)[:, patch.columns])
        )


def _gates(cells: Array, rows: slice, axis: int) -> Array:
    return gates(np.pad(cells, 1, constant_values=Cell.BANK), axis)[1:-1, 1:-1][rows]
