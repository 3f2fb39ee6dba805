"""Raises the map into a 3D relief: ground, with water on top."""

import numpy as np

from voxca.compute.device import Device, Gpu
from voxca.compute.view import View
from voxca.compute.volume import HostVolume, Volume
from voxca.core.grid import Array, Size, ceil_div, size_text


def height_unit(size: Size) -> int:
    """Heights are bytes. This is the cells in one step of a height: 1, unless the world is over 255 tall."""
    return ceil_div(size[1], 255)


def extents(size: Size, ground: Array, surface: Array) -> tuple[Array, Array]:
    """The y at which each column's own look starts, and that at which the air does."""
    unit = height_unit(size)
    end = np.minimum(np.maximum(ground, surface).astype(np.int32) * unit, size[1])
    return np.minimum(ground.astype(np.int32) * unit, end - 1), end


def stack(size: Size, ground: Array, surface: Array, top: Array, strata: Array) -> Array:
    """The cells [z, y, x] that `Relief` builds, from arrays [z, x] on the host."""
    start, end = extents(size, ground, surface)
    cells = np.empty(size[::-1], np.uint8)
    for y in range(size[1]):
        cells[:, y] = np.where(y < start, strata[y], top * (y < end))
    return cells


class Relief:
    """The volumes of a 3D view. They are large, so make one only when a 3D renderer asks."""

    def __init__(self, device: Device, size: Size) -> None:
        device.require(2 * size[0] * size[1] * size[2], f"a {size_text(size)} relief")
        self._device, self._size = device, size
        self._types = device.volume(size)
        try:
            self._shade = device.volume(size)
        except BaseException:
            self._types.release()
            raise
        self._strata = device.buffer(4 * size[1]) if isinstance(device, Gpu) else None
        self._built_from: tuple[object, ...] = ()

    def view(self, flat: View, ground: Volume, surface: Volume, strata: Array) -> View:
        """The 3D view of a map that has a shade. Only the bricks that differ are marked as changed.

        `ground` and `surface` are maps of heights, in `height_unit`s. The cells between the two, and the top
        cell of a column in any case, take the map's look and shade. Those below take the look `strata[y]`.
        """
        assert flat.shade is not None
        maps = {"looks": flat.types, "tints": flat.shade, "ground": ground, "surface": surface}
        if self._state(maps, strata) != self._built_from:
            self._build(maps, strata)
            self._built_from = self._state(maps, strata)
        return View(self._types, flat.palette, self._shade, flat.markers)

    def release(self) -> None:
        for resource in (self._types, self._shade, self._strata):
            if resource is not None:
                resource.release()

    @staticmethod
    def _state(maps: dict[str, Volume], strata: Array) -> tuple[object, ...]:
        return strata.tobytes(), *((volume, volume.version) for volume in maps.values())

    def _build(self, maps: dict[str, Volume], strata: Array) -> None:
        unit = height_unit(self._size)
        if isinstance(self._device, Gpu):
            assert self._strata is not None
            self._strata.write(strata.astype(np.uint32))
            groups = (ceil_div(self._size[0], 64), ceil_div(self._size[2], 4), 1)
            self._device.kernel("river/raise.c")(
                groups, types=self._types, shade=self._shade, strata=self._strata, unit=unit, **maps
            )
        else:
            from voxca.automata.river.cpu_relief import raise_columns

            assert isinstance(self._types, HostVolume) and isinstance(self._shade, HostVolume)
            changed = np.zeros((2, *self._types.bricks[::-1]), bool)
            arrays = [volume.read()[0] for volume in maps.values()]
            raise_columns(
                self._types.array, self._shade.array, changed, strata.astype(np.uint8), unit, *arrays
            )
            self._types.touch(changed[0])
            self._shade.touch(changed[1])
