"""The `opencl` back end, for macOS and for machines with no OpenGL 4.3."""

import math
import os
import re
import struct
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyopencl as cl

from voxca.compute.device import Buffer, DeviceKernel, Gpu, refusal
from voxca.compute.source import KernelSource
from voxca.compute.volume import GpuVolume
from voxca.core import activity
from voxca.core.errors import VoxcaError, in_bytes, inherited
from voxca.core.grid import BRICK, Array, Size, size_text
from voxca.core.resources import device_source

INSTALL_HINT = "install your GPU's driver, or on Debian and Ubuntu: apt install pocl-opencl-icd"

_CONSTRUCTOR = re.compile(r"\b(u?int|float|[iu]?vec[234])\(")
"""GLSL's `vec2(a, b)` is OpenCL's `(vec2)(a, b)`. A macro cannot do it: OpenCL C 1.2 has no variadic ones."""
_launch_lock = threading.Lock()
"""Worlds share kernels, and a kernel holds its arguments from when they are set until it is queued."""


@contextmanager
def _refusable(what: str) -> Iterator[None]:
    """Work is queued, so a kernel's failure may surface at any later call."""
    try:
        yield
    except cl.Error as error:
        raise refusal("opencl", what, error) from error


def _packer(type_: str) -> struct.Struct:
    """For `uint`, `ivec3` and the like. A vector of three takes the room of four."""
    number = {"i": "i", "u": "I", "f": "f", "v": "f"}[type_[0]]
    count = type_[-1] if type_[-1] in "234" else ""
    return struct.Struct(count + number + "4x" * (count == "3"))


def _pack(packer: struct.Struct, value: Any) -> bytes:
    return packer.pack(value) if packer.size == 4 else packer.pack(*value)


class ClBuffer(Buffer):
    def __init__(self, queue: cl.CommandQueue, nbytes: int, held: dict[int, int]) -> None:
        self._queue, self.nbytes = queue, nbytes
        try:
            self.handle = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, nbytes)
            self._fill_with_zeros()  # drivers allocate on first use
        except cl.Error as error:
            raise VoxcaError(
                f"OpenCL could not allocate {in_bytes(nbytes)}; choose a smaller size"
            ) from error
        held[id(self)] = nbytes
        self._uncount = weakref.finalize(self, held.pop, id(self))

    def write(self, array: Array, offset: int = 0) -> None:
        if array.size:
            with _refusable("write a buffer"):
                cl.enqueue_copy(self._queue, self.handle, np.ascontiguousarray(array), dst_offset=offset)

    def read_into(self, array: Array, offset: int) -> None:
        with _refusable("read a buffer"):
            cl.enqueue_copy(self._queue, array, self.handle, src_offset=offset)

    def copy_from(self, source: Buffer) -> None:
        assert isinstance(source, ClBuffer)
        with _refusable("copy a buffer"):
            cl.enqueue_copy(
                self._queue, self.handle, source.handle, byte_count=min(self.nbytes, source.nbytes)
            )

    def clear(self) -> None:
        with _refusable("clear a buffer"):
            self._fill_with_zeros()

    def _fill_with_zeros(self) -> None:
        cl.enqueue_fill_buffer(self._queue, self.handle, np.uint32(0), 0, self.nbytes)

    def release(self) -> None:
        self.handle = None  # pyopencl frees it with the last reference
        self._uncount()


class ClVolume(GpuVolume):
    """Rows are padded to whole bricks, so that a kernel can store four cells as one word."""

    def __init__(self, device: "OpenCl", size: Size) -> None:
        super().__init__(device, size)
        self._shape = (size[2], size[1], self.bricks[0] * BRICK)
        self.cells = device.buffer(math.prod(self._shape))

    def read(self) -> Array:
        padded = self.cells.read(np.uint8, math.prod(self._shape)).reshape(self._shape)
        return np.ascontiguousarray(padded[..., : self.size[0]])

    def write(self, array: Array) -> None:
        padded = np.zeros(self._shape, np.uint8)
        padded[..., : self.size[0]] = array
        self.cells.write(padded)
        self.touch_all()

    def release(self) -> None:
        self.cells.release()
        super().release()


class ClKernel(DeviceKernel):
    def __init__(self, queue: cl.CommandQueue, source: KernelSource) -> None:
        super().__init__(source)
        self._queue = queue
        self._passed = [argument for argument in source.arguments if not argument.length]
        self._packers = [_packer(each.type) if each.kind == "scalar" else None for each in self._passed]
        self._packers += [None, None, _packer("ivec3"), _packer("uint")] * len(source.volumes)
        self._kernel: cl.Kernel | None = None
        self._last_key: object = None
        """Stands for the prepared call whose arguments the kernel holds."""

    def _text(self) -> str:
        spelling = {
            "buffer": "__global {}* restrict {}",
            "readonly": "__global const {}* restrict {}",
            "scalar": "const {} {}",
        }
        passed = [spelling[kind].format(type_, name) for kind, type_, name, _ in self._passed]
        for name in self.source.volumes:
            passed += [
                f"__global uchar* restrict {name}",
                f"__global uint* restrict {name}_stamps",
                f"const ivec3 {name}_size",
                f"const uint {name}_version",
            ]
        shared = [argument for argument in self.source.arguments if argument.length]
        parameters = passed + [f"__local {a.type}* {a.name}" for a in shared]
        arrays = " ".join(f"__local {a.type} {a.name}[{a.length}];" for a in shared)
        text = "\n".join(
            [
                self.source.defines,
                f"#define GROUP_SIZE {', '.join(map(str, self.source.group))}",
                f"#define KERNEL_PARAMS {', '.join(passed)}",
                f"#define SHARED_ARRAYS {arrays}",
                f"#define PARAMS {', '.join(parameters)}",
                f"#define ARGS {', '.join(parameter.split()[-1] for parameter in parameters)}",
                device_source("kernels", "prelude/opencl.h"),
                f"{self.source.body}\n",
            ]
        )
        return _CONSTRUCTOR.sub(r"(\1)(", text)

    def _build(self) -> cl.Kernel:
        name = self.source.name
        with activity.compiling(name), _refusable(f"build {name}"), warnings.catch_warnings():
            warnings.simplefilter("ignore", cl.CompilerWarning)
            kernel = cl.Kernel(cl.Program(self._queue.context, self._text()).build(), "entry")
        # Left to guess their types, pyopencl takes over 10 microseconds for each scalar.
        kernel.set_scalar_arg_dtypes([packer and f"V{packer.size}" for packer in self._packers])
        return kernel

    @property
    def compiled(self) -> bool:
        return self._kernel is not None

    def _prepare(self, groups: tuple[int, int, int], arguments: dict[str, Any]) -> Callable[[], None]:
        values = [
            arguments[name] if kind == "scalar" else arguments[name].handle
            for kind, _, name, _ in self._passed
        ]
        for name in self.source.volumes:
            volume = arguments[name]
            values += [volume.cells.handle, volume.stamps.handle, volume.size, volume.version]
        packed = [v if p is None else _pack(p, v) for v, p in zip(values, self._packers, strict=True)]
        threads = tuple(count * side for count, side in zip(groups, self.source.group, strict=True))
        key = object()

        def launch() -> None:
            try:
                with _launch_lock:
                    kernel = self._kernel
                    if kernel is None or self._last_key is not key:
                        kernel = self._kernel = kernel or self._build()
                        kernel.set_args(*packed)
                        self._last_key = key
                    cl.enqueue_nd_range_kernel(self._queue, kernel, threads, self.source.group)
            except cl.Error as error:
                raise refusal("opencl", f"run {self.source.name}", error) from error

        return launch

    def release(self) -> None:
        self._kernel = None


class OpenCl(Gpu):
    name = "opencl"

    def __init__(self) -> None:
        super().__init__()
        try:
            devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
        except cl.Error:
            devices = []
        if not devices:
            raise VoxcaError(f"no OpenCL device was found; {INSTALL_HINT}")
        best = max(devices, key=lambda d: (bool(d.type & cl.device_type.GPU), d.max_compute_units))
        self.description = f"{best.name.strip()}, {' '.join(best.version.split()[:2])}"
        self.hardware = bool(best.type & cl.device_type.GPU)
        self.max_buffer = min(best.max_mem_alloc_size, 2**33)  # kernels index words with an int
        self.max_buffers = best.max_parameter_size // 16  # pointers, with half left for scalars
        self.total_memory = best.global_mem_size
        self.shares_host_memory = bool(best.host_unified_memory)
        self._held: dict[int, int] = {}
        """The bytes of each live buffer."""
        self._process = os.getpid()
        with _refusable("start"):
            self._queue = cl.CommandQueue(cl.Context([best]))

    def memory(self) -> int:
        """OpenCL reports only the total, so what other programs hold is not seen."""
        if not self.hardware:
            return super().memory()
        free = max(0, self.total_memory - sum(self._held.values()))
        return min(free, super().memory()) if self.shares_host_memory else free

    def volume(self, size: Size) -> ClVolume:
        self.require(math.prod(size), f"a {size_text(size)} world")
        return ClVolume(self, size)

    def activate(self) -> None:
        if os.getpid() != self._process:
            raise inherited("OpenCL")

    def finish(self) -> None:
        with _refusable("finish its work"):
            self._queue.finish()

    def _allocate(self, nbytes: int, cleared: bool) -> ClBuffer:
        return ClBuffer(self._queue, nbytes, self._held)

    def _kernel(self, source: KernelSource) -> ClKernel:
        return ClKernel(self._queue, source)
