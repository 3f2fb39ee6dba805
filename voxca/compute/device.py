"""What every back end offers: memory, and on a GPU, kernels."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import psutil
from numpy.typing import DTypeLike

from voxca.compute.source import KernelSource, read_kernel
from voxca.compute.volume import Volume
from voxca.core.errors import DriverError, VoxcaError, first_complaint, in_bytes
from voxca.core.grid import Array, Size, ceil_div

MAX_GROUPS = 65535
SMALL = 1 << 16
"""Bytes. Asking whether so few will fit takes longer than allocating them."""
_KEPT_KERNELS = 96
_KEPT_GENERATED = 8
"""Generated kernels are large, and each edit of a rule makes another."""


def refusal(backend: str, what: str, log: object) -> DriverError:
    """For a driver that could not do `what`, with its own words."""
    cause = first_complaint(log)
    return DriverError(f"the {backend} driver could not {what} ({cause}); update it or use another back end")


def whole_vectors(nbytes: int) -> int:
    """A buffer's size is rounded up to this, since a kernel may read 16 bytes at once."""
    return ceil_div(max(nbytes, 1), 16) * 16


class Device(ABC):
    name: ClassVar[str]
    description: str
    hardware: bool = False
    """A real GPU, not a software imitation of one."""

    def memory(self) -> int:
        """Bytes that a new world may use."""
        return int(psutil.virtual_memory().available)

    def require(self, nbytes: int, what: str) -> None:
        """Refuses, before anything is allocated, what cannot fit."""
        if nbytes > SMALL and nbytes > (available := self.memory()):
            raise VoxcaError(
                f"{what} needs {in_bytes(nbytes)}, and the {self.name} back end has "
                f"{in_bytes(available)}; choose a smaller size"
            )

    @abstractmethod
    def volume(self, size: Size) -> Volume:
        """A new volume of zeros."""

    def activate(self) -> None:  # noqa: B027
        """Makes the device the target of this thread's calls."""

    def finish(self) -> None:  # noqa: B027
        """Waits for all queued work."""


class Buffer(ABC):
    """Device memory. Offsets are in bytes."""

    nbytes: int

    @abstractmethod
    def write(self, array: Array, offset: int = 0) -> None: ...

    @abstractmethod
    def read_into(self, array: Array, offset: int) -> None: ...

    @abstractmethod
    def copy_from(self, source: "Buffer") -> None:
        """Copies as much as both hold, without leaving the device."""

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def release(self) -> None: ...

    def read(self, dtype: DTypeLike, count: int | None = None, offset: int = 0) -> Array:
        array = np.empty(
            (self.nbytes - offset) // np.dtype(dtype).itemsize if count is None else count, dtype
        )
        if array.size:
            self.read_into(array, offset)
        return array


class DeviceKernel(ABC):
    def __init__(self, source: KernelSource) -> None:
        self.source = source

    def __call__(self, groups: int | tuple[int, int, int], **arguments: Any) -> None:
        """Queues work groups, which see all that earlier calls wrote.

        Give a count of any size, for a kernel that reads `group_index`, or a count for each axis.
        """
        self.prepare(groups, **arguments)()

    def prepare(self, groups: int | tuple[int, int, int], **arguments: Any) -> Callable[[], None]:
        """A call that is cheap to make many times. A volume gets one new version for all of them."""
        if not isinstance(groups, tuple):
            groups = (int(groups), 1, 1)
        elif max(groups) > MAX_GROUPS:
            raise VoxcaError(f"the world needs {max(groups)} work groups on one axis; choose a smaller size")
        if min(groups) <= 0:
            return lambda: None
        for name in self.source.written_volumes:
            arguments[name].version += 1
        return self._prepare(groups, arguments)

    @property
    @abstractmethod
    def compiled(self) -> bool: ...

    @abstractmethod
    def _prepare(self, groups: tuple[int, int, int], arguments: dict[str, Any]) -> Callable[[], None]: ...

    @abstractmethod
    def release(self) -> None: ...


class Gpu(Device):
    """A back end that runs the code in `kernels/`."""

    max_buffer: int
    """Bytes in the largest single buffer."""
    max_buffers: int
    """Buffers that one kernel may bind, counting one for each volume. Every driver allows 8."""

    def __init__(self) -> None:
        self._kernels: dict[KernelSource, DeviceKernel] = {}
        self._generated: dict[KernelSource, DeviceKernel] = {}
        self._kernels_lock = threading.Lock()

    def buffer(self, nbytes: int, cleared: bool = True) -> Buffer:
        if nbytes > self.max_buffer:
            raise VoxcaError(
                f"the world needs a buffer of {in_bytes(nbytes)}, and the {self.name} back end allows "
                f"{in_bytes(self.max_buffer)}; choose a smaller size or another back end"
            )
        return self._allocate(whole_vectors(nbytes), cleared)

    def upload(self, array: Array) -> Buffer:
        buffer = self.buffer(array.nbytes)
        buffer.write(array)
        return buffer

    def kernel(
        self, name: str, generated: dict[str, str] | None = None, **defines: int | float | str
    ) -> DeviceKernel:
        """The file `name` in `kernels/`, with constants defined. It compiles when first called.

        The device owns its kernels and keeps the recent ones; an older one compiles again if it is called.
        """
        source = read_kernel(name, generated, defines)
        if (bound := len(source.buffers) + len(source.volumes)) > self.max_buffers:
            raise DriverError(
                f"the kernel {name} binds {bound} buffers, and the {self.name} driver allows "
                f"{self.max_buffers}; choose another back end"
            )
        kept, most = (self._generated, _KEPT_GENERATED) if generated else (self._kernels, _KEPT_KERNELS)
        with self._kernels_lock:
            kept[source] = kept.pop(source) if source in kept else self._kernel(source)
            if len(kept) > most:  # the oldest comes first
                kept.pop(next(iter(kept))).release()
            return kept[source]

    @abstractmethod
    def _allocate(self, nbytes: int, cleared: bool) -> Buffer: ...

    @abstractmethod
    def _kernel(self, source: KernelSource) -> DeviceKernel: ...
