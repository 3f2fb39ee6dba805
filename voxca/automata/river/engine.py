"""What the river needs of a back end: padded 2D arrays, and kernels that run over them.

The order of the kernels, and so the whole method, is written once against this.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from voxca.compute.device import Device, Gpu
from voxca.core.grid import Array

PAD = 2
"""Cells of bank round every array, so that no stencil needs a bounds check."""

Field = Any
"""An array on the back end."""


class Grid(NamedTuple):
    """The cells inside the padding. Both sides are even, so that they pair up into coarser cells."""

    width: int
    depth: int

    @classmethod
    def holding(cls, width: int, depth: int) -> "Grid":
        return cls(width + width % 2, depth + depth % 2)

    @property
    def shape(self) -> tuple[int, int]:
        return self.depth + 2 * PAD, self.width + 2 * PAD

    def coarser(self) -> "Grid":
        return Grid.holding(self.width // 2, self.depth // 2)

    def padded(self, values: Array, fill: int = 0) -> Array:
        array = np.full(self.shape, fill, values.dtype)
        array[PAD : PAD + values.shape[0], PAD : PAD + values.shape[1]] = values
        return array


class Engine(ABC):
    @abstractmethod
    def zeros(self, shape: tuple[int, int], dtype: type[np.generic] = np.float32) -> Field:
        """A field of four-byte values, which lives until `release`."""

    @abstractmethod
    def write(self, field: Field, rows: Array, first: int = 0) -> None:
        """Replaces whole rows, converting them to the field's type."""

    @abstractmethod
    def read(self, field: Field, first: int, last: int) -> Array:
        """A copy of whole rows."""

    @abstractmethod
    def run(self, kernel: str, grid: Grid, **arguments: Any) -> None:
        """Runs a kernel over a grid."""

    @abstractmethod
    def reduce(self, kernel: str, grid: Grid, **arguments: Any) -> Array:
        """Runs a kernel that reports numbers, and returns a row of them for each part of the grid."""

    @abstractmethod
    def release(self) -> None: ...


def open_engine(device: Device) -> Engine:
    if isinstance(device, Gpu):
        from voxca.automata.river.gpu import GpuEngine

        return GpuEngine(device)
    from voxca.automata.river.cpu import CpuEngine

    return CpuEngine()
