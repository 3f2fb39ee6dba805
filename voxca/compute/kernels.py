"""Runs named kernels on any back end, so that the method of a step is written once.

A kernel exists twice under one name: as `kernels/FOLDER/NAME.c` for a GPU, and as its *twin*, a compiled
function `NAME(first, last, ...)` that does the items from `first` up to `last`, for the CPU.

    kernels = Kernels(scope, "creeper", "voxca.automata.creeper.cpu", {"FULL": FULL})
    words, result = kernels.zeros((depth, width), np.uint32), kernels.zeros((depth, width), np.uint32)
    kernels.flow(Work(groups, items=depth, run=64), words=words, result=result, rate=rate)

Each of the two takes the arguments that it declares, and ignores the rest:

    you pass         a GPU kernel gets                 a twin gets
    DeviceArray      its buffer                        its NumPy array
    NumPy array      a copy in a buffer, to read       the array
    Volume           the volume                        `twins.Voxels`
    float            a float                           a float32
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from voxca.compute.arrays import DeviceArray
from voxca.compute.device import Buffer, DeviceKernel, Gpu
from voxca.compute.scope import Scope
from voxca.core.grid import Array


class Work(NamedTuple):
    """How much a kernel does. Where a GPU has a work group for each item, a plain count will do."""

    groups: int | tuple[int, int, int]
    """The work groups on a GPU."""
    items: int
    """What the CPU shares out between its threads: rows, say, or bricks."""
    run: int = 8
    """The items in one call of the twin. With no more than this in all, no other thread is woken."""


class Kernels:
    """`kernels.name(work, **arguments)` runs a kernel. It sees all that earlier calls wrote."""

    def __init__(
        self,
        scope: Scope,
        folder: str,
        twins: str,
        constants: Mapping[str, int | float | str] | None = None,
        generated: dict[str, str] | None = None,
    ) -> None:
        """`twins` names their module, which is imported on first use: numba is slow to load.

        `generated` has the text of files that a GPU kernel includes, and that are not on the disk.
        """
        self.scope, self._folder, self._twins, self._constants = scope, folder, twins, constants or {}
        self._generated = generated
        self._found: dict[str, DeviceKernel] = {}
        self._staging: dict[str, Buffer] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        launch = self._on_gpu(name) if isinstance(self.scope.device, Gpu) else self._on_cpu(name)
        setattr(self, name, launch)
        return launch

    def prepare(self, name: str, work: Work, **arguments: Any) -> Callable[[], Any]:
        """A call that is cheap to make many times. A GPU kernel's buffers must all be `DeviceArray`s."""
        if not isinstance(self.scope.device, Gpu):
            from voxca.compute import twins

            return twins.prepare(twins.find(self._twins, name), work, **arguments)
        arguments = {
            key: each.data if isinstance(each, DeviceArray) else each for key, each in arguments.items()
        }
        return self._kernel(name).prepare(work.groups, **arguments)

    def compiled(self, name: str) -> bool:
        """Whether a GPU kernel can run with no wait."""
        return self._kernel(name).compiled

    def zeros(self, shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
        return DeviceArray.zeros(self.scope, shape, dtype)

    def reports(self, name: str, work: Work, **arguments: Any) -> Array:
        """Runs a kernel that reports up to four floats for each part of its work, and returns a row for each.

        A GPU kernel writes the `vec4` at `reports[group_index]`. A twin returns a tuple.
        """
        if not isinstance(self.scope.device, Gpu):
            return np.array(getattr(self, name)(work, **arguments), np.float64)
        count = work.groups if isinstance(work.groups, int) else work.groups[0] * work.groups[1]
        reports = self._buffer("reports", 16 * count)
        getattr(self, name)(work, reports=reports, **arguments)
        return reports.read(np.float32, 4 * count).reshape(count, 4)

    def _kernel(self, name: str) -> DeviceKernel:
        assert isinstance(self.scope.device, Gpu)
        if name not in self._found:
            path = f"{self._folder}/{name}.c"
            self._found[name] = self.scope.device.kernel(path, self._generated, **self._constants)
        return self._found[name]

    def _on_gpu(self, name: str) -> Callable[..., None]:
        kernel = self._kernel(name)
        buffers = [each.name for each in kernel.source.buffers]

        def launch(work: Work | int, **arguments: Any) -> None:
            for key in buffers:
                value = arguments[key]
                if isinstance(value, np.ndarray):
                    arguments[key] = self._buffer(key, value.nbytes)
                    arguments[key].write(value)
                else:
                    arguments[key] = getattr(value, "data", value)
            kernel(work.groups if isinstance(work, Work) else work, **arguments)

        return launch

    def _on_cpu(self, name: str) -> Callable[..., list[Any]]:
        from voxca.compute import twins

        return functools.partial(twins.launch, twins.find(self._twins, name))

    def _buffer(self, key: str, nbytes: int) -> Buffer:
        """It is kept for the next call, since allocating takes longer than a small kernel does."""
        if key not in self._staging or self._staging[key].nbytes < nbytes:
            self.scope.free(self._staging.pop(key, None))
            self._staging[key] = self.scope.buffer(nbytes + nbytes // 2)
        return self._staging[key]
