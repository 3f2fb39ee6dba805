"""Life's cells on a back end: two arrays that take turns, and the volume that shows them."""

import math
from functools import cached_property

import numpy as np

from voxca.automata.dense import bands
from voxca.automata.life.coding import Coding
from voxca.automata.life.notation import Counting, Neighbourhood
from voxca.automata.life.rule import Edges
from voxca.compute.arrays import DeviceArray
from voxca.compute.device import Device, Gpu
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.volume import HostVolume
from voxca.core.grid import BRICK, Array, Size, brick_counts, ceil_div

_GROUP_X, _GROUP_Y = 32, 4
"""The threads of a work group that steps. Each takes a word of four cells."""
_GROUP = 64
"""The threads of any other work group."""
_RUN_CELLS = 1 << 18
"""Enough cells to be worth a CPU thread."""


class Board:
    """A cell is a byte, as `Coding` gives it.

    A GPU pads each row to whole words with zeros, and writes each change to the volume as well. On the CPU
    the volume is a view of the latest array, which saves a fifth of a step.
    """

    def __init__(self, scope: Scope, size: Size) -> None:
        self.scope, self.size = scope, size
        self._cells, self._spare = (
            DeviceArray.zeros(scope, _shape(size, scope.device), np.uint8) for _ in range(2)
        )
        self.volume = scope.volume(size) if isinstance(scope.device, Gpu) else HostVolume(size)
        self._point_volume()
        self._variants: dict[Neighbourhood, Kernels] = {}
        self._kernels = self._kernels_for(())

    @staticmethod
    def nbytes(size: Size, device: Device) -> int:
        return 2 * math.prod(_shape(size, device)) + math.prod(size) * isinstance(device, Gpu)

    def write(self, cells: Array) -> None:
        rows = cells.reshape(-1, self.size[0])
        for band in bands(*rows.shape):
            self._cells.write(
                np.pad(rows[band], ((0, 0), (0, self._cells.shape[1] - self.size[0]))), band.start
            )
        self.volume.write(cells)

    def paint(self, points: Array, cell: int) -> None:
        """Sets distinct cells, given as int32 [n, 3] (x, y, z), to one byte."""
        count = len(points)
        work = Work(ceil_div(count, _GROUP), count, count)
        self._kernels.paint(work, cells=self._cells, shown=self.volume, points=points, count=count, cell=cell)

    def step(self, counting: Counting, coding: Coding, edges: Edges, count: int) -> None:
        width, height, _ = self.size
        _, rows, layers = brick_counts(self.size)
        groups = (ceil_div(width, 4 * _GROUP_X), ceil_div(height, _GROUP_Y), layers)
        work = Work(groups, rows * layers, ceil_div(_RUN_CELLS, width * BRICK * min(self.size[2], BRICK)))
        rule = {
            "neighbours": np.array(counting.neighbours),
            "survive": sum(1 << n for n in counting.survive),
            "birth": sum(1 << n for n in counting.birth),
            "wraps": edges == "torus",
            "outside": int(edges == "alive"),
            **coding._asdict(),
        }
        step = self._kernels_for(counting.neighbours).step
        for _ in range(count):
            step(work, cells=self._cells, result=self._spare, shown=self.volume, **rule)
            self._cells, self._spare = self._spare, self._cells
        self._point_volume()

    def margins(self) -> tuple[int, int] | None:
        """The fewest empty cells between the pattern and an edge, along x and y; None with no pattern."""
        width, height, _ = self.size
        rows = self._cells.shape[0]
        work = Work(ceil_div(rows, _GROUP), rows, ceil_div(4 * _RUN_CELLS, width))
        self._kernels.margins(work, cells=self._cells, gaps=self._gaps, width=width, rows=rows)
        gaps = self._gaps.read()
        ys = np.flatnonzero(gaps < width) % height
        return (int(gaps.min()), int(np.minimum(ys, height - 1 - ys).min())) if len(ys) else None

    def _point_volume(self) -> None:
        if isinstance(self.volume, HostVolume):
            self.volume.array = self._cells.data.reshape(self.size[::-1])

    @cached_property
    def _gaps(self) -> DeviceArray:
        return self._kernels.zeros(self._cells.shape[0], np.int32)

    def _kernels_for(self, neighbours: Neighbourhood) -> Kernels:
        """A GPU's step is compiled for one neighbourhood."""
        if neighbours not in self._variants:
            bits = sum(1 << (9 * z + 3 * y + x + 13) for x, y, z in neighbours)
            constants = {"NEIGHBOURS": bits, "GROUP": _GROUP, "GROUP_X": _GROUP_X, "GROUP_Y": _GROUP_Y}
            self._variants[neighbours] = Kernels(self.scope, "life", "voxca.automata.life.cpu", constants)
        return self._variants[neighbours]


def _shape(size: Size, device: Device) -> tuple[int, int]:
    return size[2] * size[1], ceil_div(size[0], 4) * 4 if isinstance(device, Gpu) else size[0]
