"""The twins of kernels/life. A step counts neighbours by adding shifted copies of a row of bricks.

They only mark the bricks of `shown`: on the CPU its cells are the board's own array.
"""

import numpy as np

from voxca.compute import jit
from voxca.compute.twins import Voxels, touch_brick
from voxca.core.grid import BRICK, Array


@jit.inline
def _is_alive(cell: int, ages: int) -> np.bool:
    return np.uint8(cell - 1) < np.uint8(ages)


@jit.inline
def _mark_alive(alive: Array, row: Array, width: int, ages: int) -> None:
    for x in range(width):
        alive[x] = _is_alive(row[x], ages)


@jit.inline
def _add(total: Array, a: Array, b: Array, c: Array, length: int) -> None:
    for i in range(length):
        total[i] = a[i] + b[i] + c[i]


@jit.inline
def _advance(
    new: Array, changes: Array, row: Array, counts: Array,
    survive: int, birth: int, ages: int, highest: int,
) -> None:  # fmt: skip
    """The twin of `next_cell` in kernels/life/step.c. The casts keep the vector lanes narrow."""
    oldest, final = np.uint8(ages), np.uint8(highest)
    for x in range(len(changes)):
        cell = row[x]
        alive = _is_alive(cell, ages)
        counted = np.uint32(np.uint32(1) << np.uint8(counts[x] & 31))
        survives = np.uint32(counted & np.uint32(survive)) != 0
        born = np.uint32(counted & np.uint32(birth)) != 0
        fading = max(cell, oldest)
        result = np.uint8(fading + 1) if fading != final else np.uint8(0)
        result = min(np.uint8(cell + 1), oldest) if alive & survives else result
        result = np.uint8(born) if cell == 0 else result
        new[x] = result
        changes[x] |= result ^ cell


@jit.inline
def _gather(
    alive: Array, cells: Array, shape: tuple[int, ...], y0: int, y1: int, z0: int, z1: int,
    ages: int, wraps: bool, outside: int,
) -> None:  # fmt: skip
    """Notes which cells of some rows are alive, with one more cell at both ends of each row."""
    depth, height, width = shape
    start = 0
    for z in range(z0, z1):
        for y in range(y0, y1):
            if 0 <= z < depth and 0 <= y < height:
                _mark_alive(alive[start + 1 :], cells[z * height + y], width, ages)
            elif wraps:
                _mark_alive(alive[start + 1 :], cells[z % depth * height + y % height], width, ages)
            else:
                for x in range(width):
                    alive[start + 1 + x] = outside
            alive[start] = alive[start + width] if wraps else outside
            alive[start + width + 1] = alive[start + 1] if wraps else outside
            start += width + 2


@jit.serial
def step(
    first: int, last: int, cells: Array, result: Array, shown: Voxels, neighbours: Array,
    survive: int, birth: int, ages: int, highest: int, wraps: bool, outside: int,
) -> None:  # fmt: skip
    """An item is a row of bricks."""
    depth, height, width = shape = shown.cells.shape
    reach = neighbours[-1, 2]  # 0 for a 2D rule, which reads no other layer
    pitch = width + 2
    largest = pitch * (BRICK + 2)
    alive = np.empty(largest * (min(BRICK, depth) + 2 * reach), np.uint8)
    counts, spare = np.empty(largest, np.uint8), np.empty(largest, np.uint8)
    changes = np.zeros(width, np.uint8)
    for item in range(first, last):
        z0, y0 = item // shown.stamps.shape[1] * BRICK, item % shown.stamps.shape[1] * BRICK
        rows, layers = min(BRICK, height - y0), min(BRICK, depth - z0)
        plane, length = pitch * (rows + 2), pitch * rows - 2
        _gather(
            alive, cells, shape, y0 - 1, y0 + rows + 1, z0 - reach, z0 + layers + reach, ages, wraps, outside
        )
        for layer in range(layers):
            if len(neighbours) == 26:
                # Sum the cube axis by axis. The sum includes the cell, so survival counts rise by one.
                below = alive[layer * plane :]
                _add(counts, below, below[plane:], below[2 * plane :], plane)
                _add(spare, counts, counts[pitch:], counts[2 * pitch :], length + 2)
                _add(counts, spare, spare[1:], spare[2:], length)
                needed = survive << 1
            else:
                corner = (layer + reach) * plane + pitch + 1
                for i in range(length):
                    counts[i] = 0
                for n in range(len(neighbours) // 2):  # each stands for its opposite too
                    offset = neighbours[n, 0] + neighbours[n, 1] * pitch + neighbours[n, 2] * plane
                    _add(spare, counts, alive[corner + offset :], alive[corner - offset :], length)
                    counts, spare = spare, counts
                needed = survive
            z = z0 + layer
            for y in range(y0, y0 + rows):
                row, own = z * height + y, counts[(y - y0) * pitch :]
                _advance(result[row], changes, cells[row], own, needed, birth, ages, highest)
        for x in range(width):
            if changes[x]:
                touch_brick(shown, x, y0, z0)
                changes[x] = 0


@jit.serial
def paint(first: int, last: int, cells: Array, shown: Voxels, points: Array, cell: int) -> None:
    for x, y, z in points[first:last]:
        cells[z * shown.cells.shape[1] + y, x] = cell
        touch_brick(shown, x, y, z)


@jit.serial
def margins(first: int, last: int, cells: Array, gaps: Array, width: int) -> None:
    for row in range(first, last):
        cells_of_row, gap = cells[row], np.int32(width)
        for x in range(width):
            distance = min(np.int32(x), np.int32(width - 1 - x))
            gap = min(gap, distance if cells_of_row[x] else np.int32(width))
        gaps[row] = gap
