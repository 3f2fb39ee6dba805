"""Timing, the floors that timings are held against, and the rows that every benchmark reports."""

import functools
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np

from voxca.compute.device import Device, Gpu
from voxca.compute.scope import Scope

_COPY = """
#pragma group 256
#pragma readonly uvec4 source
#pragma buffer uvec4 target
void run(PARAMS) { target[group_index * 256 + local_id.x] = source[group_index * 256 + local_id.x]; }
"""
_SPIN = """
#pragma group 64
#pragma buffer uint sink
#pragma scalar int rounds
void run(PARAMS) {
    uint x = uint(global_id.x);
    for (int i = 0; i < rounds; i++) x = (x ^ (x >> 15)) * 0x21F0AAADu + 1u;
    if (x == 12345u) sink[0] = x;
}
"""
"""A kernel of arithmetic alone, so that its time shows the GPU's clock."""
_FIRST_WARM_UP, _LONGEST_WARM_UP = 1.5, 1.0
"""Seconds."""
_best_spins: dict[Device, float] = {}


@dataclass(frozen=True)
class Row:
    work: str
    backend: str
    value: float
    unit: str
    """`ms`, `MB`, `GB/s`, or `x` for a ratio against a baseline timed in the same run."""
    note: str = ""
    floor: float | None = None
    """The least that the work could take, in the same unit."""


def seconds(work: Callable[[], object], device: Device | None = None, repeats: int = 7) -> float:
    """The median time of `work`, after one call to warm up.

    Give the device if the work runs on one: its clock is raised first, and each call waits for it.
    """
    _once(work, device)
    if device is not None:
        raise_clock(device)
    return statistics.median(_once(work, device) for _ in range(repeats))


def raise_clock(device: Device) -> None:
    """Works a GPU until it runs at full speed. It slows down whenever the host builds a world or compiles.

    `seconds` calls this. Call it yourself just before you time anything in another way.
    """
    if not (isinstance(device, Gpu) and device.hardware):
        return
    best = _best_spins.get(device)
    spin = _spinner(device)
    until = time.perf_counter() + (_FIRST_WARM_UP if best is None else _LONGEST_WARM_UP)
    times = []
    while time.perf_counter() < until:
        times.append(_once(spin(16384, 4000), device))
        if best is not None and len(times) >= 5 and max(times[-5:]) <= 1.05 * best:
            return
    _best_spins[device] = statistics.median(times[-25:])


def can_choose_cores() -> bool:
    return hasattr(os, "sched_setaffinity") and len(os.sched_getaffinity(0)) > 1


@contextmanager
def on_cores(count: Literal[1, 2]) -> Iterator[None]:
    """Processes that are started meanwhile get only so many cores."""
    cores = os.sched_getaffinity(0)
    # The first and the last are seldom two threads of one core.
    os.sched_setaffinity(0, (min(cores), max(cores))[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def floor_ms(device: Device, nbytes: float = 0, launches: float = 0, reads: float = 0) -> float:
    """The least time for work that moves `nbytes`, in `launches` kernels, with `reads` waits for a result."""
    waiting = launches * launch_seconds(device, prepared=True) + reads * read_seconds(device)
    return 1e3 * max(nbytes / copy_rate(device), waiting)


@functools.cache
def copy_rate(device: Device) -> float:
    """Bytes read plus bytes written in a second, by a plain copy that is too large for any cache."""
    nbytes = 1 << (29 if device.hardware else 26)
    if not isinstance(device, Gpu):
        arrays = np.ones((2, 2 * nbytes), np.uint8)
        return arrays.nbytes / seconds(lambda: np.copyto(*arrays))
    copies = 16 if device.hardware else 1
    with Scope(device, "the copy benchmark") as scope:
        source, target = scope.buffer(nbytes), scope.buffer(nbytes)
        # A kernel, since a driver's own copy may go through a slower engine.
        copy = device.kernel("copy.c", {"copy.c": _COPY}).prepare(
            nbytes // 4096, source=source, target=target
        )
        taken = seconds(lambda: [copy() for _ in range(copies)], device)
    return 2 * nbytes * copies / taken


@functools.cache
def launch_seconds(device: Device, prepared: bool) -> float:
    """What an empty kernel costs, queued behind others. It is nothing on the CPU.

    A floor takes the prepared launch, since a world's steps do not pass their arguments anew.
    """
    if not isinstance(device, Gpu):
        return 0
    spin = _spinner(device)
    launch = spin(1, 0) if prepared else lambda: spin(1, 0)()
    return seconds(lambda: [launch() for _ in range(100)], device) / 100


@functools.cache
def read_seconds(device: Device) -> float:
    """What it costs to wait for a kernel and fetch one number. It is nothing on the CPU."""
    if not isinstance(device, Gpu):
        return 0
    spin = _spinner(device)
    with Scope(device, "the read benchmark") as scope:
        number = scope.buffer(4)
        taken = seconds(lambda: [(spin(1, 0)(), number.read(np.uint32, 1)) for _ in range(50)], device) / 50
    return max(taken - launch_seconds(device, prepared=False), 0)


@functools.cache
def _spinner(device: Gpu) -> Callable[[int, int], Callable[[], None]]:
    """Gives a function that prepares a launch of so many groups and rounds."""
    kernel, sink = device.kernel("spin.c", {"spin.c": _SPIN}), device.buffer(4)
    return lambda groups, rounds: kernel.prepare(groups, sink=sink, rounds=rounds)


def _once(work: Callable[[], object], device: Device | None) -> float:
    start = time.perf_counter()
    work()
    if device is not None:
        device.finish()
    return time.perf_counter() - start
