"""Searches that pass from cell to cell, across bricks, at a cost that follows the bricks in use.

Each takes `Bricks` whose sides are whole bricks, as those of a cropped `Solid` are.
"""

import numpy as np

from voxca.compute.jit import inline, serial
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array

UNREACHED = 0xFFFF
FACES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
TOUCHING = np.argwhere(np.ones((3, 3, 3))) - 1
"""The steps (x, y, z) to the cells that share a face, and to those that share even a corner."""

_EMPTY, _OUTSIDE, _SCRATCH = 0, 1, 2
_FIRST_PAGE = 3
"""Every empty brick shares the page `_EMPTY`, or `_OUTSIDE` once it is known to be open to the outside."""
_LAST = BRICK - 1
_LONGEST_RUN = 24


class _Pages:
    """A page of cells for each brick in use, and a table of pages that has a border of empty bricks."""

    def __init__(self, cells: Bricks) -> None:
        self._shape, self._bricks = cells.shape, cells.occupied()
        table = np.full(cells.grid, _EMPTY, np.int32)
        table.flat[self._bricks] = np.arange(len(self._bricks)) + _FIRST_PAGE
        self.table = np.pad(table, 1, constant_values=_OUTSIDE)
        self.cells = np.zeros((_FIRST_PAGE + len(self._bricks), BRICK, BRICK, BRICK), np.uint8)
        self.cells[_FIRST_PAGE:] = cells.blocks(self._bricks)

    def bricks(self, pages: Array, elsewhere: int) -> Bricks:
        fill = Bricks.full(self._shape, pages.dtype.type(elsewhere)).fill
        return Bricks(self._shape, fill, self._bricks.astype(np.int32), pages[_FIRST_PAGE:])


def without_hollows(cells: Bricks, clear: Array) -> Bricks:
    """Fills whatever cannot be seen from outside. `clear` says for each value whether it is seen through."""
    passable = clear | (np.arange(256) == 0)
    if passable.all():
        return cells
    pages, filler = _Pages(cells), passable.argmin()
    is_open = passable[pages.cells] if clear.any() else pages.cells == 0
    rows = np.packbits(is_open, axis=None, bitorder="little").view("<u2").reshape(is_open.shape[:3])
    reached = np.zeros_like(rows)
    reached[_OUTSIDE] = rows[_OUTSIDE]
    _flood(pages.table, rows, reached)
    sealed = np.unpackbits((rows & ~reached).view(np.uint8), bitorder="little").view(bool)
    pages.cells.reshape(-1)[sealed] = filler
    filled = pages.bricks(pages.cells, 0)
    fill = np.where(pages.table[1:-1, 1:-1, 1:-1] == _EMPTY, filler, 0).astype(np.uint8).ravel()
    return Bricks(filled.shape, fill, filled.index, filled.data)


def distances(
    cells: Bricks, starts: Array, passable: Array, steps: Array, most: int = UNREACHED - 1
) -> Bricks:
    """The fewest steps to each cell from any of `starts`, [n, 3], or UNREACHED if it is more than `most`.

    `passable` says for each value whether a path may enter it.
    """
    pages = _Pages(cells)
    is_open = passable[pages.cells]
    found = np.full(pages.cells.shape, UNREACHED, np.uint16)
    queue = np.empty((len(starts) + np.count_nonzero(is_open), 3), np.int32)
    queue[: len(starts)] = starts
    _search(pages.table, is_open, found, queue, len(starts), steps, most)
    return pages.bricks(found, UNREACHED)


def longest_axes(cells: Bricks, points: Array, same: Array) -> Array:
    """For each point, the axis (0 for x) of the longest straight run through it. A tie goes to y.

    `same` says for each value whether it continues a run.
    """
    pages = _Pages(cells)
    return _longest_axes(pages.table, same[pages.cells], points.astype(np.int32))


@inline
def _place(table: Array, x: int, y: int, z: int) -> tuple[int, int, int, int]:
    """A cell's index into the pages. It may be up to a brick outside."""
    return table[z // BRICK + 1, y // BRICK + 1, x // BRICK + 1], z % BRICK, y % BRICK, x % BRICK


@serial
def _search(
    table: Array, is_open: Array, found: Array, queue: Array, end: int, steps: Array, most: int
) -> None:
    for start in range(end):
        found[_place(table, queue[start, 0], queue[start, 1], queue[start, 2])] = 0
    for taken in range(len(queue)):
        if taken == end:
            return
        x0, y0, z0 = queue[taken, 0], queue[taken, 1], queue[taken, 2]
        distance = found[_place(table, x0, y0, z0)] + 1
        if distance > most:
            return
        for step in range(len(steps)):
            x, y, z = x0 + steps[step, 0], y0 + steps[step, 1], z0 + steps[step, 2]
            place = _place(table, x, y, z)
            if is_open[place] and found[place] == UNREACHED:
                found[place] = distance
                queue[end, 0], queue[end, 1], queue[end, 2] = x, y, z
                end += 1


@serial
def _longest_axes(table: Array, same: Array, points: Array) -> Array:
    axes = np.empty(len(points), np.uint8)
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        longest = -1
        for axis in (1, 0, 2):
            dx, dy, dz, length = axis == 0, axis == 1, axis == 2, 0
            for sign in (1, -1):
                for away in range(sign, sign * _LONGEST_RUN, sign):
                    if not same[_place(table, x + away * dx, y + away * dy, z + away * dz)]:
                        break
                    length += 1
            if length > longest:
                axes[point], longest = axis, length
    return axes


@inline
def _spread(page: int, around: tuple[int, ...], is_open: Array, reached: Array, backwards: bool) -> bool:
    """One sweep of the flood through a page, a row of 16 bits at a time. Says whether it reached more."""
    left, right, below, above, back, front = around
    changed = False
    for row in range(BRICK * BRICK):
        z, y = divmod(BRICK * BRICK - 1 - row if backwards else row, BRICK)
        allowed, before = np.int64(is_open[page, z, y]), np.int64(reached[page, z, y])
        if before == allowed:
            continue
        bits = before | np.int64(reached[left, z, y]) >> _LAST | np.int64(reached[right, z, y]) << _LAST
        bits |= np.int64(reached[page if y > 0 else below, z, (y - 1) % BRICK])
        bits |= np.int64(reached[page if y < _LAST else above, z, (y + 1) % BRICK])
        bits |= np.int64(reached[page if z > 0 else back, (z - 1) % BRICK, y])
        bits |= np.int64(reached[page if z < _LAST else front, (z + 1) % BRICK, y])
        narrower, bits = np.int64(0), bits & allowed
        while bits != narrower:
            narrower, bits = bits, (bits | bits << 1 | bits >> 1) & allowed
        changed |= bits != before
        reached[page, z, y] = bits
    return changed


@serial
def _flood(table: Array, is_open: Array, reached: Array) -> None:
    """Spreads `reached` inwards from the border. An empty brick is reached whole, and becomes `_OUTSIDE`."""
    _, ny, nx = table.shape
    pages, steps = table.reshape(-1), (-1, 1, -nx, nx, -nx * ny, nx * ny)
    waiting, stack, top = np.empty(len(pages), np.bool_), np.empty(len(pages), np.int32), 0
    for brick in range(len(pages)):
        waiting[brick], stack[top] = pages[brick] != _OUTSIDE, brick
        top += waiting[brick]
    while top:
        top -= 1
        at = stack[top]
        waiting[at] = False
        page = pages[at]
        around = (
            pages[at - 1],
            pages[at + 1],
            pages[at - nx],
            pages[at + nx],
            pages[at - nx * ny],
            pages[at + nx * ny],
        )
        sweeps = 0
        if page == _EMPTY and _OUTSIDE in around:
            sweeps = 1
        else:
            while _spread(_SCRATCH if page == _EMPTY else page, around, is_open, reached, sweeps % 2 == 1):
                sweeps += 1
            if page == _EMPTY:
                reached[_SCRATCH] = 0
        if not sweeps:
            continue
        if page == _EMPTY:
            pages[at] = _OUTSIDE
        for step in steps:
            if not waiting[at + step] and pages[at + step] != _OUTSIDE:
                waiting[at + step], stack[top] = True, at + step
                top += 1
