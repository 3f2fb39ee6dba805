"""Heat maps of light and of moisture, painted on whatever is solid or liquid."""

import functools

import numpy as np

from voxca.automata.landscape.matter import senses
from voxca.automata.landscape.matter.cells import BLOCK, CODE, NO_CELLS
from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import FREE
from voxca.compute.scope import Scope
from voxca.compute.store import cubes
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.grid import BRICK, Array, Box, brick_counts, brick_places, ceil_div
from voxca.core.look import Look, Palette, gradient

RAMPS = {
    "light": ("#14143c", "#5a2a8c", "#d0503c", "#fcb018", "#fffbd0"),
    "moisture": ("#8a4a18", "#e0c078", "#e8f0e0", "#58b8c8", "#143c9c"),
}
_TILE = 256
"""Cells on a side of the land that is worked out at a time."""
_KEPT_FOR = 64
"""Generations for which a map of a running world is not drawn again."""


class HeatMap:
    """It holds no memory, and costs nothing, until it is viewed."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._volume: PagedVolume | None = None
        self._drawn: tuple | None = None

    def view(self, land: Land, name: str, dampness: float, generation: int, edits: int) -> View:
        self._volume = self._volume or PagedVolume(self._scope, land.size)
        if self._drawn != (wanted := (name, dampness, generation // _KEPT_FOR, edits)):
            land.notice()
            self._volume.clear()
            width, height, depth = land.size
            for z, x in np.ndindex(ceil_div(depth, _TILE), ceil_div(width, _TILE)):
                tile = Box((x * _TILE, 0, z * _TILE), ((x + 1) * _TILE, height, (z + 1) * _TILE))
                self._draw(self._volume, land, tile.clipped(land.size), name, dampness)
            self._drawn = wanted
        return View(self._volume, _palette(name))

    def hide(self) -> None:
        if self._volume is not None:
            self._volume.release()
        self._volume = self._drawn = None

    def _draw(self, volume: PagedVolume, land: Land, tile: Box, name: str, dampness: float) -> None:
        bricks = land.occupied(tile)
        if not len(bricks):
            return
        offsets = np.indices((BRICK // BLOCK,) * 3).reshape(3, -1)[::-1].T * BLOCK
        corners = BRICK * brick_places(bricks, brick_counts(land.size))
        points = np.minimum((corners[:, None] + offsets).reshape(-1, 3), np.subtract(land.size, 1))
        if name == "light":
            corner, light, _ = senses.daylight(land.cells, tile, NO_CELLS)
            x, y, z = (points // BLOCK - corner).T
            values = light[y, z, x]
        else:
            columns, each = np.unique(points[:, ::2], axis=0, return_inverse=True)
            feet = np.add(land.surface(columns), (0, 1, 0))
            values = senses.moisture(land.cells, feet, float(dampness))[each.ravel()]
        shown = land.traits[land.cubes(bricks) & CODE] & FREE == 0
        volume.write_bricks(bricks, _widened(np.maximum(values, 1).astype(np.uint8)) * shown)


@functools.cache
def _palette(name: str) -> Palette:
    ramp = (Look(colour, texture="plain", glow=0.5) for colour in gradient(RAMPS[name], 255))
    return (Look("#101018"), *ramp)


def _widened(values: Array) -> Array:
    """From a value for each block to one for each cell."""
    blocks = values.reshape(-1, *(BRICK // BLOCK,) * 3)
    return blocks.repeat(BLOCK, 1).repeat(BLOCK, 2).repeat(BLOCK, 3).reshape(-1, *cubes.CUBE)
