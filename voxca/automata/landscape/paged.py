"""An array on the host that can be changed cell by cell, and whose memory follows what it holds."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from voxca.compute.jit import inline, serial
from voxca.compute.store import cubes
from voxca.core.bricks import Bricks, brick_shape, clear_overhang
from voxca.core.grid import BRICK, Array, Box, Size, brick_counts

Cells = tuple[Array, Array]
"""A table and its pages, as compiled code takes them."""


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
    def cells(self) -> Cells:
        """They hold until anything is written."""
        return self.table, self.pages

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
        return _bricks_in(self.table, np.array(box))

    def at(self, points: Array) -> Array:
        """The values at [n, (x, y, z)]; 0 outside."""
        return _gather(self.cells, np.ascontiguousarray(points, np.int64))

    def blocks(self, bricks: Array) -> Array:
        return self.pages[self.table.ravel()[bricks]]

    def find(self, value: int, box: Box) -> Array:
        """The points [n, (x, y, z)] that hold a value other than 0, in the bricks that a box touches."""
        return _find(self.cells, self.bricks_in(box), value)

    def put(self, points: Array, values: ArrayLike) -> Array:
        """Sets some cells, all within the array. Returns their bricks."""
        points = np.ascontiguousarray(points, np.int64)
        bricks = _bricks_of(self.table, points)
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
        if (uniform := _are_uniform(self.pages, pages)).any():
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
def value_at(cells: Cells, x: int, y: int, z: int) -> Any:
    """0 outside."""
    table, pages = cells
    depth, height, width = table.shape
    inside = 0 <= x < width * BRICK and 0 <= y < height * BRICK and 0 <= z < depth * BRICK
    page = table[z >> 4, y >> 4, x >> 4] if inside else 0
    return pages[page, z & 15, y & 15, x & 15]


@inline
def corner_of(table: Array, brick: int) -> tuple[int, int, int]:
    """The low corner (x, y, z) of a brick."""
    _, height, width = table.shape
    return brick % width * BRICK, brick // width % height * BRICK, brick // (width * height) * BRICK


@inline
def brick_at(table: Array, x: int, y: int, z: int) -> int:
    return ((z >> 4) * table.shape[1] + (y >> 4)) * table.shape[2] + (x >> 4)


@serial
def _bricks_in(table: Array, box: Array) -> Array:
    depth, height, width = table.shape
    x0, y0, z0 = np.maximum(box[0], 0) // BRICK
    x1, y1, z1 = (box[1] + BRICK - 1) // BRICK
    bricks = [
        (z * height + y) * width + x
        for z in range(z0, min(z1, depth))
        for y in range(y0, min(y1, height))
        for x in range(x0, min(x1, width))
    ]
    return np.array(bricks, np.int64)


@serial
def _bricks_of(table: Array, points: Array) -> Array:
    found, last = set(), -1
    for n in range(len(points)):
        brick = brick_at(table, points[n, 0], points[n, 1], points[n, 2])
        if brick != last:
            found.add(brick)
            last = brick
    return np.array(list(found), np.int64)


@serial
def _gather(cells: Cells, points: Array) -> Array:
    values = np.empty(len(points), cells[1].dtype)
    for n in range(len(points)):
        values[n] = value_at(cells, points[n, 0], points[n, 1], points[n, 2])
    return values


@serial
def _scatter(cells: Cells, points: Array, values: Array) -> None:
    table, pages = cells
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        pages[table[z >> 4, y >> 4, x >> 4], z & 15, y & 15, x & 15] = values[n]


@serial
def _are_uniform(pages: Array, chosen: Array) -> Array:
    uniform = np.empty(len(chosen), np.bool_)
    for n in range(len(chosen)):
        cells, differing = pages[chosen[n]].reshape(-1), 0
        for at in range(BRICK**3):
            differing |= cells[at] ^ cells[0]
        uniform[n] = differing == 0
    return uniform


@serial
def _find(cells: Cells, bricks: Array, value: int) -> Array:
    table, pages = cells
    numbers, wanted = table.reshape(-1)[bricks], pages.dtype.type(value)
    counts = np.zeros(len(bricks), np.int64)
    for n in np.flatnonzero(numbers):
        page, count = pages[numbers[n]].reshape(-1), 0
        for at in range(BRICK**3):
            count += page[at] == wanted
        counts[n] = count
    points, found = np.empty((counts.sum(), 3), np.int64), 0
    for n in np.flatnonzero(counts):
        page, (x, y, z) = pages[numbers[n]].reshape(-1), corner_of(table, bricks[n])
        for at in range(BRICK**3):
            if page[at] == wanted:
                points[found, 0], points[found, 1] = x + (at & 15), y + (at >> 4 & 15)
                points[found, 2] = z + (at >> 8)
                found += 1
    return points
