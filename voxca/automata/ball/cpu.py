"""Makes the ball on the CPU."""

import numpy as np

from voxca.automata.ball.shape import Shape
from voxca.compute.jit import prange, threaded
from voxca.compute.volume import HostVolume
from voxca.core.grid import BRICK, Array


@threaded
def _fill(cells: Array, bricks: Array, terms: Array, stripes: Array, limit: int) -> None:
    depth, height, width = cells.shape
    for index in prange(len(bricks)):
        z0, y0, x0 = bricks[index, 0] * BRICK, bricks[index, 1] * BRICK, bricks[index, 2] * BRICK
        for z in range(z0, min(z0 + BRICK, depth)):
            for y in range(y0, min(y0 + BRICK, height)):
                room = limit - terms[1, y] - terms[2, z]
                for x in range(x0, min(x0 + BRICK, width)):
                    cells[z, y, x] = stripes[y] if terms[0, x] <= room else 0


class CpuMaker:
    def __init__(self, volume: HostVolume) -> None:
        self._volume = volume

    def make(self, shape: Shape, ranges: Array) -> None:
        nx, ny, nz = self._volume.bricks
        least, most = (x[:nx] + y[:ny, None] + z[:nz, None, None] for x, y, z in ranges)
        crossed = (least <= shape.limit) & (most > shape.limit)
        bricks = np.ascontiguousarray(np.argwhere(crossed))
        _fill(self._volume.array, bricks, shape.terms, shape.stripes, shape.limit)
        self._volume.touch(crossed)

    def release(self) -> None:
        pass
