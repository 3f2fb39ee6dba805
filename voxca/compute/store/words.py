"""An array of 32-bit words on any back end, which the host reads and writes in parts."""

from typing import Any

import numpy as np

from voxca.compute.device import Gpu
from voxca.compute.scope import Scope
from voxca.core.grid import Array, ceil_div

_GROUP = 256


class Words:
    """It starts as zeros. A *row* is a run of `width` words, and row n starts at word n * width."""

    def __init__(self, scope: Scope, count: int) -> None:
        self._scope, self.count = scope, count
        self._gpu = scope.device if isinstance(scope.device, Gpu) else None
        self.storage: Any = scope.buffer(4 * count) if self._gpu else scope.array(count, np.int32)
        """What a kernel takes: a `Buffer`, or on the CPU an int32 array."""

    def release(self) -> None:
        self._scope.free(self.storage)

    def resize(self, count: int) -> None:
        """Keeps the words that both sizes have. If it raises, nothing is lost."""
        new = Words(self._scope, count)
        if self._gpu:
            new.storage.copy_from(self.storage)
        else:
            new.storage[: self.count] = self.storage[:count]
        self.release()
        self.storage, self.count = new.storage, count

    def clear(self) -> None:
        if self._gpu:
            self.storage.clear()
        else:
            self.storage.fill(0)

    def read(self, count: int | None = None) -> Array:
        """The first words. On the CPU this is no copy."""
        count = self.count if count is None else count
        return self.storage.read(np.int32, count) if self._gpu else self.storage[:count]

    def write(self, values: Array, start: int = 0) -> None:
        values = np.ascontiguousarray(values, np.int32).reshape(-1)
        if self._gpu:
            self.storage.write(values, 4 * start)
        else:
            self.storage[start : start + len(values)] = values

    def take(self, rows: Array, width: int = 1) -> Array:
        """A copy of some rows, [len(rows), width]."""
        if not self._gpu:
            return self.storage.reshape(-1, width)[rows]
        if not len(rows):
            return np.zeros((0, width), np.int32)
        with self._scope.temporary() as scope:
            staged = Words(scope, len(rows) * width)
            staged.copy_rows(np.arange(len(rows)), self, rows, width)
            return staged.read().reshape(-1, width)

    def put(self, rows: Array, values: Array | int, width: int = 1) -> None:
        """Writes some rows, each at most once."""
        shaped = np.broadcast_to(np.reshape(values, (-1, width)), (len(rows), width))
        if not self._gpu:
            self.storage.reshape(-1, width)[rows] = shaped
        elif len(rows):
            with self._scope.temporary() as scope:
                staged = Words(scope, len(rows) * width)
                staged.write(shaped)
                self.copy_rows(rows, staged, np.arange(len(rows)), width)

    def copy_rows(self, rows: Array, source: "Words", source_rows: Array, width: int) -> None:
        """From another array, without leaving the device."""
        if not self._gpu:
            self.put(rows, source.take(source_rows, width), width)
        elif len(rows):
            with self._scope.temporary() as scope:
                self._gpu.kernel("store/copy_rows.c", GROUP=_GROUP)(
                    ceil_div(len(rows) * width, _GROUP),
                    source=source.storage,
                    target=self.storage,
                    moves=scope.upload(np.stack([source_rows, rows], axis=1).astype(np.int32)),
                    width=width,
                    count=len(rows) * width,
                )
