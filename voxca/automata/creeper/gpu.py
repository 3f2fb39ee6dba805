"""The creeper's map on GL and OpenCL."""

from typing import TypeVar

import numpy as np

from voxca.automata.creeper import field
from voxca.compute.device import Buffer, Gpu
from voxca.compute.volume import Volume
from voxca.core.grid import Array, Size, ceil_div, size_text

_GROUP = 128
_ROWS = 16
"""Rows that a thread flows."""
_SHARED = ("FULL", "FILM", "TERRAIN_SHIFT", "FLUID_MASK", "RATE_BITS", "BANDS")
_CONSTANTS = {name: getattr(field, name) for name in _SHARED}
_CONSTANTS |= {"GROUP": _GROUP, "ROWS": _ROWS, "DEEPEST": len(field.DEPTH_LEVELS) - 1}

_Resource = TypeVar("_Resource", Buffer, Volume)


class GpuField:
    def __init__(self, device: Gpu, size: Size) -> None:
        self._device, self._size = device, size
        self._width, _, self._depth = size
        device.require(10 * self._width * self._depth, f"a {size_text(size)} creeper map")
        self._kernels = {
            name: device.kernel(f"creeper/{name}.c", **_CONSTANTS)
            for name in ("flow", "take", "put", "draw_map", "draw_relief")
        }
        self._owned: list[Buffer | Volume] = []
        self._words, self._spare = self._word_buffer(), self._word_buffer()
        self._levels = self._own(device.upload(field.DEPTH_LEVELS.astype(np.int32)))
        self._listed, self._taken = device.buffer(0), device.buffer(0)
        self._map: tuple[Volume, Volume] | None = None
        self._relief: tuple[Volume, Buffer] | None = None

    def _own(self, resource: _Resource) -> _Resource:
        self._owned.append(resource)
        return resource

    def _word_buffer(self) -> Buffer:
        return self._own(self._device.buffer(4 * self._width * self._depth))

    def read(self) -> Array:
        return self._words.read(np.uint32, self._width * self._depth).reshape(self._depth, self._width)

    def write(self, words: Array) -> None:
        self._words.write(words)

    def take(self, cells: Array) -> Array:
        self._over_list("take", cells)
        return self._taken.read(np.uint32, len(cells))

    def put(self, cells: Array, words: Array) -> None:
        self._over_list("put", cells, words)

    def _over_list(self, kernel: str, cells: Array, *more: Array) -> None:
        count = len(cells)
        if 8 * count > self._listed.nbytes:
            larger = self._device.buffer(16 * count), self._device.buffer(8 * count)
            self._listed.release()
            self._taken.release()
            self._listed, self._taken = larger
        self._listed.write(np.concatenate([cells, *more], dtype=np.uint32, casting="unsafe"))
        self._kernels[kernel](
            ceil_div(count, _GROUP), words=self._words, listed=self._listed, taken=self._taken, count=count
        )

    def flow(self, rate: int, count: int) -> None:
        groups = (ceil_div(self._width, _GROUP), ceil_div(self._depth, _ROWS), 1)
        size = (self._width, self._depth)
        for _ in range(count):
            self._kernels["flow"](groups, words=self._words, result=self._spare, size=size, rate=rate)
            self._words, self._spare = self._spare, self._words

    def draw_map(self) -> tuple[Volume, Volume]:
        if self._map is None:
            size = (self._width, self._depth, 1)
            self._map = self._own(self._device.volume(size)), self._own(self._device.volume(size))
        self._draw("draw_map", looks=self._map[0], heights=self._map[1])
        return self._map

    def draw_relief(self) -> Volume:
        if self._relief is None:
            self._relief = self._own(self._device.volume(self._size)), self._word_buffer()
        self._draw("draw_relief", relief=self._relief[0], drawn=self._relief[1])
        return self._relief[0]

    def _draw(self, kernel: str, **targets: Buffer | Volume) -> None:
        groups = (ceil_div(self._width, _GROUP), self._depth, 1)
        terrace = field.terrace_height(self._size[1])
        self._kernels[kernel](groups, words=self._words, levels=self._levels, terrace=terrace, **targets)

    def release(self) -> None:
        for resource in (*self._owned, self._listed, self._taken):
            resource.release()
