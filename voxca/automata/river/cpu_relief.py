"""The twin of kernels/river/raise.c."""

import numpy as np

from voxca.compute import jit
from voxca.core.grid import BRICK, Array


@jit.inline
def _store(cells: Array, row: Array, y: int, z: int, differences: Array) -> None:
    for x in range(len(row)):
        differences[x] |= cells[z, y, x] ^ row[x]
        cells[z, y, x] = row[x]


@jit.serial
def raise_columns(
    types: Array, shade: Array, changed: Array, strata: Array, unit: int,
    looks: Array, tints: Array, ground: Array, surface: Array,
) -> None:  # fmt: skip
    """`changed` is a mask of the bricks of `types`, and one of those of `shade`."""
    depth, height, width = types.shape
    start, end = np.empty(width, np.int32), np.empty(width, np.int32)
    row, differences = np.empty(width, np.uint8), np.zeros((2, width), np.uint8)
    for z in range(depth):
        for x in range(width):
            end[x] = min(max(ground[z, x], surface[z, x]) * unit, height)
            start[x] = min(ground[z, x] * unit, end[x] - 1)
        for y in range(height):
            level, stratum = np.int32(y), strata[y]
            for x in range(width):
                look = np.uint8(looks[z, x] * (level < end[x]))
                row[x] = stratum if level < start[x] else look
            _store(types, row, y, z, differences[0])
            for x in range(width):
                row[x] = tints[z, x] * ((level >= start[x]) & (level < end[x]))
            _store(shade, row, y, z, differences[1])
            if y % BRICK == BRICK - 1 or y == height - 1:
                for which in range(2):
                    for x in range(width):
                        if differences[which, x]:
                            changed[which, z // BRICK, y // BRICK, x // BRICK] = True
                            differences[which, x] = 0
