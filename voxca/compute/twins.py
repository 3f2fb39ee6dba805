"""The CPU's side of `Kernels`: calls a kernel's twin, and gives twins their helpers."""

import functools
import importlib
import inspect
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from voxca.compute import jit, threads
from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Work
from voxca.compute.volume import HostVolume
from voxca.core.grid import BRICK, Array


class Voxels(NamedTuple):
    """A volume as a twin gets it. Write `cells`, [z, y, x], and mark what changed with `touch_brick`."""

    cells: Array
    stamps: Array
    version: int


@jit.inline
def touch_brick(volume: Voxels, x: int, y: int, z: int) -> None:
    """Marks the brick that holds a cell as changed."""
    volume.stamps[z // BRICK, y // BRICK, x // BRICK] = volume.version


class Twin(NamedTuple):
    function: Callable[..., Any]
    parameters: tuple[str, ...]
    """Those after `first` and `last`."""


@functools.cache
def find(module: str, name: str) -> Twin:
    function = getattr(importlib.import_module(module), name)
    return Twin(function, tuple(inspect.signature(function).parameters)[2:])


def launch(twin: Twin, work: Work | int, /, **arguments: Any) -> list[Any]:
    """Returns each run's result, in order. The runs never depend on the cores, so neither do sums of them."""
    return prepare(twin, work, **arguments)()


def prepare(twin: Twin, work: Work | int, /, **arguments: Any) -> Callable[[], list[Any]]:
    _, items, run = work if isinstance(work, Work) else Work(work, work)
    values = [_converter((value := arguments[name]).__class__)(value) for name in twin.parameters]
    return functools.partial(threads.in_runs, twin.function, items, run, *values)


@functools.cache
def _converter(kind: type) -> Callable[[Any], Any]:
    """How to give an argument to a twin. Checking each one's class would take longer than a small kernel."""
    if issubclass(kind, DeviceArray):
        return operator.attrgetter("data")
    if issubclass(kind, float):
        return np.float32
    return _voxels if issubclass(kind, HostVolume) else lambda value: value


def _voxels(volume: HostVolume) -> Voxels:
    volume.version += 1
    return Voxels(volume.array, volume.stamps, volume.version)
