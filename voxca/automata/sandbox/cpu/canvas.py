"""Draws and floods cells. The twin of kernels/sandbox/draw.c and flood.c."""

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.words import Word, kind, mass
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Point


@inline
def _look(cell: Word, pressure: Word, flat: bool) -> tuple[Word, Word]:
    """The palette index and the shade."""
    if cell < 0:
        return kind(cell), ((cell & c.AGE_MASK) >> c.AGE_SHIFT) * 36
    if mass(cell) >= c.HALF:
        depth = pressure >> 7
        return kind(cell), 255 - 255 * 1024 // (1024 + depth)
    if flat and mass(cell) > 0:
        return c.WATER_FILM + kind(cell) - c.WATER, mass(cell) * 256 // c.HALF
    return kind(cell) if mass(cell) >= 2 * c.FILM else c.AIR, 0


@serial
def draw(
    cells: Array, pressures: Array, stale: Array, types: Array, shade: Array, flat: bool, changed: Array
) -> None:
    """Redraws the `stale` tiles, and marks in `changed` the bricks of `types` and of `shade` that differ."""
    depth, height, width = types.shape
    for z in range(depth):
        for y in range(height):
            for tile in range(stale.shape[2]):
                if not stale[z // c.TILE, (y + 1) // c.TILE, tile]:
                    continue
                for x in range(max(tile * c.TILE - 1, 0), min((tile + 1) * c.TILE - 1, width)):
                    entry, tone = _look(cells[z, y + 1, x + 1], pressures[z, y + 1, x + 1], flat)
                    changed[0, z // BRICK, y // BRICK, x // BRICK] |= types[z, y, x] != entry
                    changed[1, z // BRICK, y // BRICK, x // BRICK] |= shade[z, y, x] != tone
                    types[z, y, x], shade[z, y, x] = entry, tone


@inline
def _seen_as(cell: Word) -> Word:
    return c.AIR if cell >= 0 and mass(cell) < c.HALF else kind(cell)


@serial
def region(cells: Array, start: Point) -> Array:
    """A mask of the cells that look like the one at `start`, and join it. The border stops the flood."""
    inside = np.zeros(cells.shape, np.bool_)
    wanted = _seen_as(cells[start[2], start[1], start[0]])
    inside[start[2], start[1], start[0]] = True
    edge = [start]
    while edge:
        x, y, z = edge.pop()
        for i, j, k in (
            (x, y, z - 1),
            (x, y, z + 1),
            (x, y - 1, z),
            (x, y + 1, z),
            (x - 1, y, z),
            (x + 1, y, z),
        ):
            if 0 <= k < len(cells) and not inside[k, j, i] and _seen_as(cells[k, j, i]) == wanted:
                inside[k, j, i] = True
                edge.append((i, j, k))
    return inside
