"""The twins of kernels/creeper. An item is a row of the map."""

from typing import Any

import numpy as np

from voxca.automata.creeper.words import FILM, FLUID_MASK, FULL, RATE_BITS, TERRAIN_SHIFT
from voxca.automata.heightmap.relief import END_SHIFT
from voxca.compute import jit
from voxca.compute.twins import Voxels, touch_brick
from voxca.core.grid import Array


@jit.inline
def _scale_row(heights: Array, spares: Array, row: Array, rate: int) -> None:
    """`scaled` of flow.c for a row, with its end cells repeated.

    `heights` gets each surface times the rate, and `spares` the most that each cell gives to one neighbour.
    The casts keep the vector lanes narrow.
    """
    for x in range(len(row)):
        fluid = np.uint32(row[x] & FLUID_MASK)
        surface = np.uint32((row[x] >> TERRAIN_SHIFT) * FULL + fluid)
        heights[x + 1] = np.uint32(surface * np.uint32(rate)) >> RATE_BITS
        spares[x + 1] = np.uint32(fluid * np.uint32(rate)) >> RATE_BITS
    heights[0], heights[-1] = heights[1], heights[-2]
    spares[0], spares[-1] = spares[1], spares[-2]


@jit.inline
def _gain(own: tuple[int, int], their_height: int, their_spare: int) -> np.int32:
    height, least = own  # the least is negative: it is the most that the cell gives
    return min(max(np.int32(their_height - height), np.int32(least)), np.int32(their_spare))


@jit.inline
def _flow_rows(
    new_b: Array, new_c: Array, old_b: Array, old_c: Array, heights: Array, spares: Array, z: int
) -> None:
    """Rows b and c, between a and d; b is `z`. Doing two at once saves loads, which limit the speed."""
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
def flow(first: int, last: int, words: Array, result: Array, rate: int) -> None:
    """It takes the rows in pairs, so `first` must be even."""
    depth, width = words.shape
    heights, spares = np.empty((4, width + 2), np.int32), np.empty((4, width + 2), np.int32)
    past_the_end = np.empty(width, np.uint32)
    for z in range(first - 2, last, 2):
        for ahead in range(z + 1, z + 3):
            _scale_row(heights[ahead % 4], spares[ahead % 4], words[min(max(ahead, 0), depth - 1)], rate)
        if z >= first:
            second = result[z + 1] if z + 1 < depth else past_the_end
            _flow_rows(result[z], second, words[z], words[min(z + 1, depth - 1)], heights, spares, z)


@jit.serial
def draw_map(
    first: int, last: int, words: Array, grounds: Array, wetness: Array, looks: Voxels, heights: Voxels
) -> None:
    for z in range(first, last):
        shown_looks, shown_heights = looks.cells[0, z], heights.cells[0, z]
        for x in range(words.shape[1]):
            terrain = words[z, x] >> TERRAIN_SHIFT
            look = grounds[terrain] + wetness[min((words[z, x] & FLUID_MASK) // FILM, len(wetness) - 1)]
            if look != shown_looks[x]:
                shown_looks[x] = look
                touch_brick(looks, x, z, 0)
            if terrain != shown_heights[x]:
                shown_heights[x] = terrain
                touch_brick(heights, x, z, 0)


@jit.serial
def find_spans(first: int, last: int, words: Array, spans: Array, height: int) -> None:
    for z in range(first, last):
        for x in range(words.shape[1]):
            terrain: Any = np.int64(words[z, x] >> TERRAIN_SHIFT)
            top = terrain + ((words[z, x] & FLUID_MASK) + FULL - FILM) // FULL
            spans[z, x] = min(terrain, height) | min(top, height) << END_SHIFT
