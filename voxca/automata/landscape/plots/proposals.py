"""The host's copy of the types that a nursery's rule gives the cells of its plots."""

import itertools
import math

import numpy as np

from voxca.automata.landscape.matter.cells import PAGE
from voxca.compute.jit import serial
from voxca.compute.store.editing import CellList
from voxca.core.grid import Array, Size


class Proposals:
    def __init__(self, plot: Size, count: int) -> None:
        """The plots, whose size is given in bricks, lie in a row along x."""
        width, height, depth = plot
        self._shape = depth * height, count, width
        self._table = np.zeros(math.prod(self._shape), np.int32)
        """The page of each brick of the nursery. Page 0 is all air."""
        self.pages = np.zeros((1, PAGE), np.uint8)
        self._free: list[int] = []

    def bricks_of(self, plot: int) -> Array:
        rows, count, width = self._shape
        return ((np.arange(rows)[:, None] * count + plot) * width + np.arange(width)).ravel()

    def table_of(self, plot: int) -> Array:
        return self._table.reshape(self._shape)[:, plot].flatten()

    def occupied(self) -> Array:
        return np.flatnonzero(self._table)

    def update(self, bricks: Array, cubes: Array) -> dict[int, Array]:
        """For each plot that changes, its cells that do: the plot's brick times PAGE, plus the place."""
        cubes = cubes.reshape(len(bricks), PAGE)
        rows, plots, across = np.unravel_index(bricks, self._shape)
        firsts = (rows * self._shape[2] + across) * PAGE
        self._own(bricks)
        order = np.argsort(plots, kind="stable")
        listed, ends = np.empty(cubes.size + 1, np.int64), np.empty(len(bricks), np.int64)
        _take(self.pages, self._table[bricks], cubes, order, firsts, listed, ends)
        ends_of = dict(zip(plots[order].tolist(), ends.tolist(), strict=True))
        spans = zip(ends_of, itertools.pairwise([0, *ends_of.values()]), strict=False)
        return {plot: listed[start:end].copy() for plot, (start, end) in spans if start < end}

    def paint(self, listed: CellList, value: int) -> None:
        self._own(listed.bricks)
        self.pages[self._table[listed.bricks].repeat(np.diff(listed.starts)), listed.cells % PAGE] = value

    def clear(self, plot: int) -> None:
        table = self._table.reshape(self._shape)[:, plot]
        pages = table[table != 0]
        self.pages[pages] = table[:] = 0
        self._free += pages.tolist()

    def _own(self, bricks: Array) -> None:
        if not (count := len(bricks := bricks[self._table[bricks] == 0])):
            return
        if count > len(self._free):
            before = len(self.pages)
            self.pages = np.pad(self.pages, ((0, count + before // 2), (0, 0)))
            self._free += range(before, len(self.pages))
        self._table[bricks] = self._free[-count:]
        del self._free[-count:]


@serial
def _take(
    pages: Array, chosen: Array, cubes: Array, order: Array, firsts: Array, listed: Array, ends: Array
) -> None:
    """Copies each cube to its chosen page. It lists the cells that differ, and where each cube's end."""
    count = 0
    for n in range(len(order)):
        page, cube = pages[chosen[order[n]]], cubes[order[n]]
        for first in range(0, PAGE, 32):
            differs = 0
            for at in range(32):
                differs |= page[np.uint64(first + at)] ^ cube[np.uint64(first + at)]
            for at in range(first, first + 32 * (differs != 0)):
                listed[count] = firsts[order[n]] + at
                count += page[at] != cube[at]
                page[at] = cube[at]
        ends[n] = count
