"""The creeper's map on the CPU. Each function is the twin of a file in kernels/creeper."""

import numpy as np

from voxca.automata.creeper.field import (
    BANDS,
    DEPTH_LEVELS,
    FILM,
    FLUID_MASK,
    FULL,
    RATE_BITS,
    TERRAIN_SHIFT,
    terrace_height,
)
from voxca.compute import jit
from voxca.compute.device import Device
from voxca.compute.volume import HostVolume, Volume
from voxca.core.grid import BRICK, Array, Size, size_text

_BAND = 64
"""Rows that a thread flows at a time: an even number."""


class CpuField:
    def __init__(self, device: Device, size: Size) -> None:
        width, _, depth = size
        device.require(
            32 * width * depth, f"a {size_text(size)} creeper map"
        )  # with room to make its terrain
        self._device, self._size = device, size
        self._words, self._spare = np.zeros((2, depth, width), np.uint32)
        self._map = HostVolume((width, depth, 1)), HostVolume((width, depth, 1))
        self._relief: tuple[HostVolume, Array] | None = None

    def read(self) -> Array:
        return self._words.copy()

    def write(self, words: Array) -> None:
        self._words[:] = words

    def take(self, cells: Array) -> Array:
        return self._words.take(cells)

    def put(self, cells: Array, words: Array) -> None:
        self._words.put(cells, words)

    def flow(self, rate: int, count: int) -> None:
        for _ in range(count):
            _flow(self._words, self._spare, rate)
            self._words, self._spare = self._spare, self._words

    def draw_map(self) -> tuple[Volume, Volume]:
        looks, heights = self._map
        changed = np.zeros((2, *looks.stamps.shape[1:]), bool)
        step = terrace_height(self._size[1])
        _draw_map(self._words, looks.array[0], heights.array[0], changed, DEPTH_LEVELS, step)
        looks.touch(changed[0])
        heights.touch(changed[1])
        return self._map

    def draw_relief(self) -> Volume:
        if self._relief is None:
            new = self._device.volume(self._size)
            assert isinstance(new, HostVolume)
            self._relief = new, np.zeros_like(self._words)
        relief, drawn = self._relief
        changed = np.zeros(relief.stamps.shape, bool)
        _draw_relief(self._words, drawn, relief.array, changed, DEPTH_LEVELS, terrace_height(self._size[1]))
        relief.touch(changed)
        return relief

    def release(self) -> None:
        self._relief = None


@jit.inline
def _scale_row(heights: Array, spares: Array, row: Array, rate: int) -> None:
    """Surfaces and fluid times the rate, with the end cells repeated. The casts keep vector lanes narrow."""
    for x in range(len(row)):
        fluid = np.uint32(row[x] & FLUID_MASK)
        surface = np.uint32((row[x] >> TERRAIN_SHIFT) * FULL + fluid)
        heights[x + 1] = np.uint32(surface * np.uint32(rate)) >> RATE_BITS
        spares[x + 1] = np.uint32(fluid * np.uint32(rate)) >> RATE_BITS
    heights[0], heights[-1] = heights[1], heights[-2]
    spares[0], spares[-1] = spares[1], spares[-2]


@jit.inline
def _gain(own: tuple[int, int], their_height: int, their_spare: int) -> np.int32:
    height, owed = own
    return min(max(np.int32(their_height - height), np.int32(owed)), np.int32(their_spare))


@jit.inline
def _flow_rows(
    new_b: Array, new_c: Array, old_b: Array, old_c: Array, heights: Array, spares: Array, z: int
) -> None:
    """Rows b and c, between a and d; b is row `z`. Loads limit the speed, and two rows share theirs."""
    ha, hb, hc, hd = heights[(z - 1) % 4], heights[z % 4], heights[(z + 1) % 4], heights[(z + 2) % 4]
    sa, sb, sc, sd = spares[(z - 1) % 4], spares[z % 4], spares[(z + 1) % 4], spares[(z + 2) % 4]
    for x in range(len(old_b)):
        b, c = (hb[x + 1], -sb[x + 1]), (hc[x + 1], -sc[x + 1])
        between = _gain(b, hc[x + 1], sc[x + 1])
        gain_b = _gain(b, ha[x + 1], sa[x + 1]) + between
        gain_c = _gain(c, hd[x + 1], sd[x + 1]) - between
        for side in range(0, 3, 2):
            i = x + side
            gain_b += _gain(b, ha[i], sa[i]) + _gain(b, hb[i], sb[i]) + _gain(b, hc[i], sc[i])
            gain_c += _gain(c, hb[i], sb[i]) + _gain(c, hc[i], sc[i]) + _gain(c, hd[i], sd[i])
        new_b[x], new_c[x] = old_b[x] + gain_b, old_c[x] + gain_c


@jit.serial
def _flow_band(words: Array, new: Array, rate: int, first: int) -> None:
    depth, width = words.shape
    heights, spares = np.empty((4, width + 2), np.int32), np.empty((4, width + 2), np.int32)
    past_the_end = np.empty(width, np.uint32)
    for z in range(first - 2, min(first + _BAND, depth), 2):
        for ahead in range(z + 1, z + 3):
            _scale_row(heights[ahead % 4], spares[ahead % 4], words[min(max(ahead, 0), depth - 1)], rate)
        if z >= first:
            second = new[z + 1] if z + 1 < depth else past_the_end
            _flow_rows(new[z], second, words[z], words[min(z + 1, depth - 1)], heights, spares, z)


@jit.threaded
def _flow(words: Array, new: Array, rate: int) -> None:
    for band in jit.prange((len(words) + _BAND - 1) // _BAND):
        _flow_band(words, new, rate, band * _BAND)


@jit.inline
def _ground_look(height: int, step: int) -> int:
    return 1 + min(max(height - 1, 0) // step, BANDS - 1)


@jit.inline
def _wetness(fluid: int, levels: Array) -> int:
    return BANDS * levels[min(fluid // FILM, len(levels) - 1)]


@jit.serial
def _draw_map(words: Array, looks: Array, heights: Array, changed: Array, levels: Array, step: int) -> None:
    ground_looks = np.array([_ground_look(height, step) for height in range(256)])
    for z in range(words.shape[0]):
        for x in range(words.shape[1]):
            terrain = words[z, x] >> TERRAIN_SHIFT
            look = ground_looks[terrain] + _wetness(words[z, x] & FLUID_MASK, levels)
            if look != looks[z, x]:
                looks[z, x], changed[0, z // BRICK, x // BRICK] = look, True
            if terrain != heights[z, x]:
                heights[z, x], changed[1, z // BRICK, x // BRICK] = terrain, True


@jit.serial
def _draw_relief(words: Array, drawn: Array, relief: Array, changed: Array, levels: Array, step: int) -> None:
    depth, height, width = relief.shape
    for z in range(depth):
        for x in range(width):
            terrain, fluid = words[z, x] >> TERRAIN_SHIFT, words[z, x] & FLUID_MASK
            top, wetness = terrain + (fluid + FULL - FILM) // FULL, _wetness(fluid, levels)
            before, column = drawn[z, x], top << 16 | wetness << 8 | terrain
            if column == before:
                continue
            drawn[z, x] = column
            for y in range(min(terrain, before & 255), min(max(top, before >> 16), height)):
                look = _ground_look(y + 1, step) if y < terrain else _ground_look(terrain, step) + wetness
                relief[z, y, x] = look if y < top else 0
                changed[z // BRICK, y // BRICK, x // BRICK] = True
