"""Life on the CPU. A thread takes a row of bricks, and counts neighbours by adding shifted copies of it."""

import math

import numpy as np

from voxca.automata.life.cells import Law
from voxca.compute import jit
from voxca.compute.device import Device
from voxca.compute.volume import HostVolume
from voxca.core.grid import BRICK, Array, Box, Size, size_text


class CpuGrid:
    def __init__(self, device: Device, size: Size) -> None:
        device.require(2 * math.prod(size), f"a {size_text(size)} life world")
        self.volume = HostVolume(size)
        self._spare = np.empty_like(self.volume.array)

    def read(self) -> Array:
        return self.volume.read()

    def write(self, cells: Array) -> None:
        self.volume.write(cells)

    def paint(self, box: Box, mask: Array, cell: int) -> None:
        self.volume.array[box.slices][mask] = cell
        touched = np.zeros(self.volume.stamps.shape, bool)
        touched[tuple(slice(s.start // BRICK, (s.stop - 1) // BRICK + 1) for s in box.slices)] = True
        self.volume.touch(touched)

    def step(self, law: Law, count: int) -> None:
        neighbours = np.array(law.neighbours)
        changed = np.zeros(self.volume.stamps.shape, bool)
        for _ in range(count):
            _step(self.volume.array, self._spare, changed, neighbours, *law[1:])
            self.volume.array, self._spare = self._spare, self.volume.array
        self.volume.touch(changed)

    def release(self) -> None:
        pass


@jit.inline
def _is_alive(cell: int, ages: int) -> np.bool:
    return np.uint8(cell - 1) < np.uint8(ages)


@jit.inline
def _mark_alive(alive: Array, row: Array, ages: int) -> None:
    for x in range(len(row)):
        alive[x] = _is_alive(row[x], ages)


@jit.inline
def _add(total: Array, a: Array, b: Array, c: Array, length: int) -> None:
    for i in range(length):
        total[i] = a[i] + b[i] + c[i]


@jit.inline
def _advance(
    new: Array, changes: Array, row: Array, counts: Array, survive: int, birth: int, ages: int, last: int
) -> None:
    """The twin of `next_cell` in kernels/life/step.c. The casts keep the vector lanes narrow."""
    oldest, final = np.uint8(ages), np.uint8(last)
    for x in range(len(row)):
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


@jit.serial
def _step_bricks(
    cells: Array,
    new: Array,
    changed: Array,
    neighbours: Array,
    brick_y: int,
    brick_z: int,
    survive: int,
    birth: int,
    ages: int,
    last: int,
    wraps: bool,
    outside: int,
) -> None:
    depth, height, width = cells.shape
    y0, z0 = brick_y * BRICK, brick_z * BRICK
    rows, layers = min(BRICK, height - y0), min(BRICK, depth - z0)
    reach = neighbours[-1, 2]  # 0 for a 2D rule, which reads no other layer
    pitch = width + 2
    plane = pitch * (rows + 2)

    # Which cells are alive, with a border of one cell all round.
    alive = np.empty(plane * (layers + 2 * reach), np.uint8)
    start = 0
    for z in range(z0 - reach, z0 + layers + reach):
        for y in range(y0 - 1, y0 + rows + 1):
            if 0 <= z < depth and 0 <= y < height:
                _mark_alive(alive[start + 1 :], cells[z, y], ages)
            elif wraps:
                _mark_alive(alive[start + 1 :], cells[z % depth, y % height], ages)
            else:
                for x in range(width):
                    alive[start + 1 + x] = outside
            alive[start] = alive[start + width] if wraps else outside
            alive[start + width + 1] = alive[start + 1] if wraps else outside
            start += pitch

    counts, spare = np.empty(plane, np.uint8), np.empty(plane, np.uint8)
    changes = np.zeros(width, np.uint8)
    length = rows * pitch - 2
    for layer in range(layers):
        first = (layer + reach) * plane + pitch + 1
        if len(neighbours) == 26:
            # A full cube is separable. Its sum takes in the cell itself, so survival needs one more.
            below = alive[layer * plane :]
            _add(counts, below, below[plane:], below[2 * plane :], plane)
            _add(spare, counts, counts[pitch:], counts[2 * pitch :], length + 2)
            _add(counts, spare, spare[1:], spare[2:], length)
            needed = survive << 1
        else:
            for i in range(length):
                counts[i] = 0
            for n in range(len(neighbours) // 2):  # each stands for its opposite too
                offset = neighbours[n, 0] + neighbours[n, 1] * pitch + neighbours[n, 2] * plane
                _add(spare, counts, alive[first + offset :], alive[first - offset :], length)
                counts, spare = spare, counts
            needed = survive
        for row in range(rows):
            z, y = z0 + layer, y0 + row
            _advance(new[z, y], changes, cells[z, y], counts[row * pitch :], needed, birth, ages, last)
    for x in range(width):
        if changes[x]:
            changed[brick_z, brick_y, x // BRICK] = True


@jit.threaded
def _step(
    cells: Array,
    new: Array,
    changed: Array,
    neighbours: Array,
    survive: int,
    birth: int,
    ages: int,
    last: int,
    wraps: bool,
    outside: int,
) -> None:
    layers, rows, _ = changed.shape
    for task in jit.prange(layers * rows):
        z, y = divmod(np.int64(task), rows)
        _step_bricks(cells, new, changed, neighbours, y, z, survive, birth, ages, last, wraps, outside)
