"""Makes the ball with GL or OpenCL."""

import numpy as np

from voxca.automata.ball.shape import Shape
from voxca.compute.volume import GpuVolume
from voxca.core.grid import BRICK, Array, ceil_div

_ROW = 4
"""Bricks along x that one work group makes."""


class GpuMaker:
    def __init__(self, volume: GpuVolume) -> None:
        self._volume = volume
        self._layers = max(volume.bricks)
        self._tables = volume.device.buffer(4 * self._layers * (4 * BRICK + 6))
        self._kernel = volume.device.kernel("ball/make.c", GROUP_WIDTH=_ROW * BRICK // 4, GROUP_HEIGHT=BRICK)

    def make(self, shape: Shape, ranges: Array) -> None:
        self._tables.write(np.concatenate([shape.terms.ravel(), shape.stripes, ranges.ravel()]))
        nx, ny, nz = self._volume.bricks
        groups = (ceil_div(nx, _ROW), ny, nz)
        self._kernel(groups, cells=self._volume, tables=self._tables, layers=self._layers, limit=shape.limit)

    def release(self) -> None:
        self._tables.release()
