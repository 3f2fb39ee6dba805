"""The twin of kernels/ball/make.c."""

from voxca.compute import jit
from voxca.compute.twins import Voxels, touch_brick
from voxca.core.grid import BRICK, Array


@jit.serial
def make(first: int, last: int, shown: Voxels, tables: Array, layers: int, limit: int) -> None:
    """An item is a layer of bricks along z."""
    cells, split = shown.cells, 4 * BRICK * layers
    terms, ranges = tables[:split].reshape(4, -1), tables[split:].reshape(2, 3, -1)
    depth, height, width = cells.shape
    for k in range(first, last):
        for j in range(shown.stamps.shape[1]):
            for i in range(shown.stamps.shape[2]):
                least = ranges[0, 0, i] + ranges[0, 1, j] + ranges[0, 2, k]
                most = ranges[1, 0, i] + ranges[1, 1, j] + ranges[1, 2, k]
                if least > limit or most <= limit:
                    continue
                touch_brick(shown, i * BRICK, j * BRICK, k * BRICK)
                for z in range(k * BRICK, min((k + 1) * BRICK, depth)):
                    for y in range(j * BRICK, min((j + 1) * BRICK, height)):
                        room, stripe = limit - terms[1, y] - terms[2, z], terms[3, y]
                        for x in range(i * BRICK, min((i + 1) * BRICK, width)):
                            cells[z, y, x] = stripe if terms[0, x] <= room else 0
