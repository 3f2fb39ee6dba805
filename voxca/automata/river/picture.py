"""Keeps the volumes that a river shows up to date, on its back end."""

import numpy as np

from voxca.automata.river import constants, looks
from voxca.automata.river.cells import Cell, is_solid
from voxca.automata.river.engine import Engine
from voxca.automata.river.flow import Flow
from voxca.automata.river.landscape import Scenery
from voxca.automata.river.relief import Relief, extents, height_unit, stack
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.compute.volume import Volume
from voxca.core.grid import Array, Size

_HILL_STEPS = 150
"""Steps of the map's hill shading in the height of the world."""


def heights(size: Size, cells: Array, terrain: Array, scenery: Scenery) -> tuple[Array, Array]:
    """The ground and the surface of each column, as `Relief` takes them. Water is at least one deep."""
    steps = size[1] // height_unit(size)
    ground, surface = (
        np.clip(np.rint((terrain + part) * steps), 1, steps).astype(np.uint8)
        for part in (scenery.ground, scenery.surface)
    )
    return np.minimum(ground, surface - ~is_solid(cells)), surface


def terrain_for(size: Size, tops: Array, cells: Array, terrain: Array, scenery: Scenery) -> Array:
    """Terrain that makes each column `tops` cells tall. It is unchanged where that is so already."""
    unit = height_unit(size)
    wanted = (tops / unit / (size[1] // unit) - scenery.surface).astype(np.float32)
    return np.where(heights(size, cells, terrain, scenery)[1] == np.rint(tops / unit), terrain, wanted)


def columns(size: Size, cells: Array, terrain: Array, scenery: Scenery) -> Array:
    """The world's types, [z, y, x]."""
    return stack(size, *heights(size, cells, terrain, scenery), cells, np.full(size[1], Cell.BANK, np.uint8))


def counts(size: Size, cells: Array, terrain: Array, scenery: Scenery) -> Array:
    """The cells of each type in `columns`, without building them."""
    start, end = extents(size, *heights(size, cells, terrain, scenery))
    totals = np.bincount(cells.ravel(), (end - start).ravel(), len(Cell)).astype(np.int64)
    totals[Cell.BANK] += start.sum()
    totals[Cell.AIR] = (size[1] - end).sum()
    return totals


class Picture:
    def __init__(self, device: Device, engine: Engine, flow: Flow, size: Size) -> None:
        self._device, self._engine, self._flow, self._size = device, engine, flow, size
        self._backdrop = engine.zeros(flow.grid.shape, np.int32)
        self._maps: dict[str, Volume] = {}
        self._relief: Relief | None = None

    def set_scenery(self, cells: Array, terrain: Array, scenery: Scenery) -> None:
        for name in {"types", "shade", "hills", "ground", "surface"} - self._maps.keys():
            self._maps[name] = self._device.volume((self._size[0], self._size[2], 1))
        backdrop = scenery.look.astype(np.int32) | (scenery.tint * 255).astype(np.int32) << 8
        self._engine.write(self._backdrop, self._flow.grid.padded(backdrop))
        ground, surface = heights(self._size, cells, terrain, scenery)
        # The terrain is left out: its gentle slope would be shaded as stripes across the water.
        hills = (scenery.surface * _HILL_STEPS).astype(np.uint8)
        for name, values in (("ground", ground), ("surface", surface), ("hills", hills)):
            self._maps[name].write(values[None])

    def paint(self, overlay: str | None) -> None:
        """Draws the water as it is now over the scenery."""
        types, shade = self._maps["types"], self._maps["shade"]
        self._engine.run(
            "paint",
            self._flow.grid,
            types=types,
            shade=shade,
            backdrop=self._backdrop,
            overlay=constants.OVERLAYS.index(overlay) if overlay else -1,
            **self._flow.state,
        )
        types.touch_all()
        shade.touch_all()

    def view(self, flat: bool) -> View:
        maps = self._maps
        view = View(maps["types"], looks.PALETTE, maps["shade"], plane="xz", relief=maps["hills"])
        if flat:
            return view
        self._relief = self._relief or Relief(self._device, self._size)
        return self._relief.view(view, maps["ground"], maps["surface"], np.full(self._size[1], looks.SOIL))

    def release(self) -> None:
        while self._maps:
            self._maps.popitem()[1].release()
        if self._relief is not None:
            self._relief.release()
            self._relief = None
