"""An array with a shape and a type, on any back end: NumPy's own on the CPU, and a buffer on a GPU."""

import copy
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from voxca.compute.device import Buffer, DeviceKernel, Gpu
from voxca.compute.scope import Scope
from voxca.core.grid import Array, ceil_div

_GROUP = 256
_BATCH = 4096
"""Rows that the CPU copies at a time."""
_MOST_KEPT = 1 << 20
"""Bytes in a staging buffer that an array keeps."""


class DeviceArray(ABC):
    """A row is one index along the first axis."""

    data: Any
    """What a kernel is given."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)

    def __len__(self) -> int:
        return self.shape[0]

    @staticmethod
    def zeros(
        scope: Scope, shape: int | tuple[int, ...], dtype: DTypeLike, cleared: bool = True
    ) -> "DeviceArray":
        """A new array, which the scope owns. Unless it is `cleared`, it may hold anything."""
        shape = shape if isinstance(shape, tuple) else (shape,)
        scope.require(math.prod(shape) * np.dtype(dtype).itemsize)
        device = scope.device
        return scope.own(
            _GpuArray(device, shape, dtype, cleared) if isinstance(device, Gpu) else _HostArray(shape, dtype)
        )

    @staticmethod
    def of(scope: Scope, values: Array) -> "DeviceArray":
        array = DeviceArray.zeros(scope, values.shape, values.dtype)
        array.write(values)
        return array

    def resized(self, scope: Scope, rows: int) -> "DeviceArray":
        """A copy with another number of rows, which takes this one's place. If it raises, nothing is lost."""
        array = DeviceArray.zeros(scope, (rows, *self.shape[1:]), self.dtype)
        array.copy_from(self)
        scope.free(self)
        return array

    def peek(self, last: int | None = None) -> Array:
        """Like `read`, but on the CPU it is no copy: use it at once, and do not write to it."""
        return self.read(0, last)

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
    def take(self, rows: Array) -> Array:
        """A copy of the rows listed. For this and the next two, a row is a whole number of 32-bit words."""

    @abstractmethod
    def put(self, rows: Array, values: ArrayLike) -> None:
        """Replaces the rows listed, none of them twice."""

    @abstractmethod
    def copy_rows(self, rows: Array, source: "DeviceArray", source_rows: Array) -> None:
        """Like `put` after `take`, without leaving the device."""

    @abstractmethod
    def flat(self, *row: int) -> "DeviceArray":
        """The same memory as single values, or as rows of another shape. Do not release it."""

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

    def peek(self, last: int | None = None) -> Array:
        return self.data[:last]

    def take(self, rows: Array) -> Array:
        return self.data.take(rows, axis=0)

    def put(self, rows: Array, values: ArrayLike) -> None:
        self.data[rows] = values

    def copy_rows(self, rows: Array, source: DeviceArray, source_rows: Array) -> None:
        for first in range(0, len(rows), _BATCH):
            self.put(rows[first : first + _BATCH], source.take(source_rows[first : first + _BATCH]))

    def flat(self, *row: int) -> DeviceArray:
        view = copy.copy(self)
        view.data = self.data.reshape(-1, *row)
        view.shape = view.data.shape
        return view

    def clear(self) -> None:
        self.data.fill(0)

    def release(self) -> None:
        self.data = np.zeros((0, *self.shape[1:]), self.dtype)


class _GpuArray(DeviceArray):
    data: Buffer

    def __init__(self, device: Gpu, shape: tuple[int, ...], dtype: DTypeLike, cleared: bool) -> None:
        super().__init__(shape, dtype)
        self._device, self.data = device, device.buffer(self.nbytes, cleared)
        self._row = math.prod(shape[1:])
        self._kept: dict[str, Buffer] = {}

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

    def take(self, rows: Array) -> Array:
        if not len(rows):
            return np.zeros((0, *self.shape[1:]), self.dtype)
        count = len(rows) * self._row
        with self._staging("rows", count * self.dtype.itemsize) as staged:
            self._copy(self.data, staged, len(rows), rows, (0, -1))
            return staged.read(self.dtype, count).reshape(len(rows), *self.shape[1:])

    def put(self, rows: Array, values: ArrayLike) -> None:
        if len(rows):
            shaped = np.broadcast_to(np.asarray(values).astype(self.dtype), (len(rows), *self.shape[1:]))
            with self._staging("rows", shaped.nbytes) as staged:
                staged.write(shaped)
                self._copy(staged, self.data, len(rows), rows, (-1, 0))

    def copy_rows(self, rows: Array, source: DeviceArray, source_rows: Array) -> None:
        if len(rows):
            self._copy(source.data, self.data, len(rows), np.concatenate([source_rows, rows]), (0, len(rows)))

    def flat(self, *row: int) -> DeviceArray:
        view = copy.copy(self)
        view.shape, view._row = (math.prod(self.shape) // math.prod(row), *row), math.prod(row)
        return view

    def _copy(self, source: Buffer, target: Buffer, rows: int, lists: Array, starts: tuple[int, int]) -> None:
        """kernels/array/copy_rows.c describes the lists."""
        width = self._row * self.dtype.itemsize // 4
        with self._staging("lists", 4 * len(lists)) as staged:
            staged.write(np.asarray(lists, np.int32))
            _copier(self._device)(
                ceil_div(rows * width, _GROUP),
                source=source,
                target=target,
                lists=staged,
                starts=starts,
                width=width,
                count=rows * width,
            )

    @contextmanager
    def _staging(self, purpose: str, nbytes: int) -> Iterator[Buffer]:
        """A small one is kept for the next call, since allocating takes longer than a small copy does."""
        buffer = self._kept.get(purpose)
        if buffer is None or buffer.nbytes < nbytes:
            buffer = self._device.buffer(max(nbytes, min(2 * nbytes, _MOST_KEPT)))
        try:
            yield buffer
        finally:
            if buffer.nbytes > _MOST_KEPT:
                buffer.release()
            elif (old := self._kept.get(purpose)) is not buffer:
                self._kept[purpose] = buffer
                if old is not None:
                    old.release()

    def clear(self) -> None:
        self.data.clear()

    def release(self) -> None:
        for buffer in (self.data, *self._kept.values()):
            buffer.release()


@functools.cache
def _copier(device: Gpu) -> DeviceKernel:
    return device.kernel("array/copy_rows.c", GROUP=_GROUP)
