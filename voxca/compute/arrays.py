"""An array with a shape and a type, on any back end: NumPy's own on the CPU, and a buffer on a GPU."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from voxca.compute.device import Buffer, Gpu
from voxca.compute.scope import Scope
from voxca.core.grid import Array


class DeviceArray(ABC):
    """A row is one index along the first axis."""

    data: Any
    """What a kernel is given."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)

    @staticmethod
    def zeros(scope: Scope, shape: int | tuple[int, ...], dtype: DTypeLike) -> "DeviceArray":
        """A new array, which the scope owns."""
        shape = shape if isinstance(shape, tuple) else (shape,)
        scope.require(math.prod(shape) * np.dtype(dtype).itemsize)
        device = scope.device
        return scope.own(
            _GpuArray(device, shape, dtype) if isinstance(device, Gpu) else _HostArray(shape, dtype)
        )

    @staticmethod
    def of(scope: Scope, values: Array) -> "DeviceArray":
        array = DeviceArray.zeros(scope, values.shape, values.dtype)
        array.write(values)
        return array

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @abstractmethod
    def read(self, first: int = 0, last: int | None = None) -> Array:
        """A copy of the rows from `first` up to `last`."""

    @abstractmethod
    def write(self, rows: Array, first: int = 0) -> None:
        """Replaces whole rows, converting them to the array's type."""

    @abstractmethod
    def copy_from(self, source: "DeviceArray") -> None:
        """Copies as many rows as both hold, without leaving the device."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def release(self) -> None: ...


class _HostArray(DeviceArray):
    data: Array

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        super().__init__(shape, dtype)
        self.data = np.zeros(shape, dtype)

    def read(self, first: int = 0, last: int | None = None) -> Array:
        return self.data[first:last].copy()

    def write(self, rows: Array, first: int = 0) -> None:
        self.data[first : first + len(rows)] = rows

    def copy_from(self, source: DeviceArray) -> None:
        self.write(source.data[: len(self.data)])

    def clear(self) -> None:
        self.data.fill(0)

    def release(self) -> None:
        self.data = np.zeros((0, *self.shape[1:]), self.dtype)


class _GpuArray(DeviceArray):
    data: Buffer

    def __init__(self, device: Gpu, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        super().__init__(shape, dtype)
        self.data = device.buffer(self.nbytes)
        self._row = math.prod(shape[1:])

    def read(self, first: int = 0, last: int | None = None) -> Array:
        rows = range(self.shape[0])[first:last]
        values = self.data.read(
            self.dtype, len(rows) * self._row, rows.start * self._row * self.dtype.itemsize
        )
        return values.reshape(len(rows), *self.shape[1:])

    def write(self, rows: Array, first: int = 0) -> None:
        self.data.write(np.asarray(rows, self.dtype), first * self._row * self.dtype.itemsize)

    def copy_from(self, source: DeviceArray) -> None:
        self.data.copy_from(source.data)

    def clear(self) -> None:
        self.data.clear()

    def release(self) -> None:
        self.data.release()
