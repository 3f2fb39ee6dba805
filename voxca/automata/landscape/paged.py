"""An array on the host that can be changed cell by cell, and whose memory follows what it holds."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from voxca.compute.jit import inline, serial
from voxca.compute.store import cubes
from voxca.core.bricks import Bricks, brick_shape, clear_overhang
from voxca.core.grid import BRICK, Array, Box, Size, brick_counts, ceil_div

Pages = tuple[Array, Array]
"""A table, and its pages as rows, as compiled code takes them."""


class Paged:
    """The table gives each brick a page. Uniform bricks share one, and page 0 is all zeros."""

    def __init__(self, size: Size, dtype: DTypeLike) -> None:
        self.size = size
        self.table = np.zeros(brick_counts(size)[::-1], np.int32)
        self.pages = np.zeros((1, *cubes.CUBE), dtype)
        self._uniform = {0: 0}
        """The shared page of each value."""
        self._shared = np.ones(1, bool)
        self._free: list[int] = []

    @classmethod
    def of(cls, field: Bricks) -> Self:
        paged = cls(field.size, field.fill.dtype)
        paged._reserve(len(field.index))
        filled = np.flatnonzero(field.fill)
        paged._share(filled, field.fill[filled])
        depth, height, width = brick_shape(field.shape)
        varied = cubes.pages_needed(field, field.size)
        for part in cubes.batches(len(varied)):
            blocks = np.zeros((len(varied[part]), *cubes.CUBE), field.fill.dtype)
            blocks[:, :depth, :height, :width] = field.blocks(varied[part])
            clear_overhang(blocks, varied[part], field.size)
            paged.set_blocks(varied[part], blocks)
        return paged

    @property
    def cells(self) -> Pages:
        """They hold until anything is written."""
        return self.table, self.pages.reshape(len(self.pages), -1)

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + self.pages.nbytes

    def stored(self) -> Bricks:
        pages = self.table.ravel()
        index = np.flatnonzero(~self._shared[pages]).astype(np.int32)
        depth, height, width = brick_shape(self.size[::-1])
        data = self.pages[pages[index], :depth, :height, :width]
        return Bricks(self.size[::-1], self.pages[pages, 0, 0, 0], index, data)

    def occupied(self) -> Array:
        """The bricks, ascending, that may hold anything but zeros."""
        return np.flatnonzero(self.table)

    def bricks_in(self, box: Box) -> Array:
        """Those that a box touches, ascending. It may reach past the edges."""
        (x0, y0, z0), (x1, y1, z1) = box.clipped(self.size)
        _, height, width = self.table.shape
        x, y, z = (
            np.arange(low // BRICK, ceil_div(high, BRICK)) for low, high in ((x0, x1), (y0, y1), (z0, z1))
        )
        return ((z[:, None, None] * height + y[:, None]) * width + x).ravel()

    def at(self, points: Array) -> Array:
        """The values at [n, (x, y, z)]; 0 outside."""
        values = np.empty(len(points), self.pages.dtype)
        _gather(self.cells, np.ascontiguousarray(points, np.int64), values)
        return values

    def blocks(self, bricks: Array) -> Array:
        return self.pages[self.table.ravel()[bricks]]

    def find(self, value: int, box: Box) -> Array:
        """The points [n, (x, y, z)] of a box that hold a value other than 0."""
        bricks = self.bricks_in(box)
        pages = self.table.ravel()[bricks]
        bricks, pages = bricks[pages != 0], pages[pages != 0]
        points = np.empty((BRICK**3 * len(bricks), 3), np.int64)
        return points[: _find(self.cells, bricks, pages, self.pages.dtype.type(value), np.array(box), points)]

    def put(self, points: Array, values: ArrayLike) -> Array:
        """Sets some cells, all within the array. Returns their bricks."""
        points = np.ascontiguousarray(points, np.int64)
        runs = np.empty(len(points), np.int64)
        bricks = np.unique(runs[: _bricks_of(self.table, points, runs)])
        self._own(bricks)
        each = np.empty(len(points), self.pages.dtype)
        each[:] = values
        _scatter(self.cells, points, each)
        if not each.all():
            self._share_uniform(bricks)
        return bricks

    def set_blocks(self, bricks: Array, blocks: Array) -> None:
        self._own(bricks)
        self.pages[self.table.ravel()[bricks]] = blocks
        self._share_uniform(bricks)

    def _own(self, bricks: Array) -> None:
        """Gives each brick a page of its own."""
        table = self.table.ravel()
        if len(sharing := bricks[self._shared[table[bricks]]]):
            pages = self._take(len(sharing))
            self.pages[pages] = self.pages[table[sharing]]
            table[sharing] = pages

    def _share_uniform(self, bricks: Array) -> None:
        pages = self.table.ravel()[bricks]
        uniform = np.empty(len(pages), bool)
        _find_uniform(self.cells[1], pages, uniform)
        if uniform.any():
            values = self.pages[pages[uniform], 0, 0, 0]
            self._free += pages[uniform].tolist()
            self._share(bricks[uniform], values)

    def _share(self, bricks: Array, values: Array) -> None:
        for value in np.unique(values).tolist():
            if value not in self._uniform:
                page = self._uniform[value] = self._take(1)[0]
                self.pages[page], self._shared[page] = value, True
            self.table.ravel()[bricks[values == value]] = self._uniform[value]

    def _take(self, count: int) -> list[int]:
        self._reserve(count)
        taken = self._free[-count:]
        del self._free[-count:]
        return taken

    def _reserve(self, count: int) -> None:
        if count > len(self._free):
            before = len(self.pages)
            added = count - len(self._free) + before // 4 + 8
            pages = np.zeros((before + added, *cubes.CUBE), self.pages.dtype)
            pages[:before] = self.pages
            self.pages, self._shared = pages, np.pad(self._shared, (0, added))
            self._free[:0] = range(before + added - 1, before - 1, -1)


@inline
def _within(x: int, y: int, z: int) -> int:
    return (z & 15) << 8 | (y & 15) << 4 | x & 15


@inline
def value_at(cells: Pages, x: int, y: int, z: int) -> Any:
    """0 outside."""
    table, pages = cells
    depth, height, width = table.shape
    inside = 0 <= x < width * BRICK and 0 <= y < height * BRICK and 0 <= z < depth * BRICK
    page = table[z >> 4, y >> 4, x >> 4] if inside else 0
    return pages[page, _within(x, y, z)]


@inline
def store_point(table: Array, brick: int, cell: int, point: Array) -> None:
    """Writes the x, y and z of one cell of a brick."""
    _, height, width = table.shape
    point[0] = brick % width * BRICK + (cell & 15)
    point[1] = brick // width % height * BRICK + (cell >> 4 & 15)
    point[2] = brick // (width * height) * BRICK + (cell >> 8)


@serial
def _bricks_of(table: Array, points: Array, runs: Array) -> int:
    """Lists the brick of each run of points that share one, and counts them."""
    count = 0
    for n in range(len(points)):
        x, y, z = points[n, 0] >> 4, points[n, 1] >> 4, points[n, 2] >> 4
        runs[count] = (z * table.shape[1] + y) * table.shape[2] + x
        count += count == 0 or runs[count] != runs[count - 1]
    return count


@serial
def _gather(cells: Pages, points: Array, values: Array) -> None:
    for n in range(len(points)):
        values[n] = value_at(cells, points[n, 0], points[n, 1], points[n, 2])


@serial
def _scatter(cells: Pages, points: Array, values: Array) -> None:
    table, pages = cells
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        pages[table[z >> 4, y >> 4, x >> 4], _within(x, y, z)] = values[n]


@serial
def _find_uniform(pages: Array, chosen: Array, uniform: Array) -> None:
    for n in range(len(chosen)):
        page, at = pages[chosen[n]], 1
        while at < BRICK**3 and page[at] == page[0]:
            at += 1
        uniform[n] = at == BRICK**3


@serial
def _find(cells: Pages, bricks: Array, pages: Array, value: int, box: Array, points: Array) -> int:
    found = 0
    for n in range(len(bricks)):
        page = cells[1][pages[n]]
        for first in range(0, BRICK**3, 64):
            hits = 0
            for at in range(64):
                hits |= page[np.uint64(first + at)] == value
            for at in range(first, first + 64 * hits):
                if page[at] == value:
                    store_point(cells[0], bricks[n], at, points[found])
                    inside = True
                    for axis in range(3):
                        inside &= box[0, axis] <= points[found, axis] < box[1, axis]
                    found += inside
    return found
