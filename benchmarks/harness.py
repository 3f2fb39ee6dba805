"""Timing, and the rows that every benchmark reports."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from voxca.compute.device import Device


@dataclass(frozen=True)
class Row:
    work: str
    backend: str
    value: float
    unit: str
    """`ms`, `MB`, or `x` for a ratio against a baseline timed in the same run."""
    note: str = ""


def seconds(work: Callable[[], object], device: Device | None = None, repeats: int = 7) -> float:
    """The median time of `work`, after one call to warm up, waiting each time for the device."""

    def once() -> float:
        start = time.perf_counter()
        work()
        if device is not None:
            device.finish()
        return time.perf_counter() - start

    once()
    return statistics.median(once() for _ in range(repeats))
