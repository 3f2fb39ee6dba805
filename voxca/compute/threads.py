"""The worker threads that all CPU code shares. They help only functions that let go of the GIL."""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from voxca.core.grid import ceil_div

_Result = TypeVar("_Result")


@functools.cache
def count() -> int:
    """One for each core that the process may use, or as NUMBA_NUM_THREADS says."""
    from numba import config

    return int(config.NUMBA_NUM_THREADS)


def in_runs(function: Callable[..., _Result], items: int, run: int, *arguments: Any) -> list[_Result]:
    """Calls `function(first, last, *arguments)` for each run of `run` items, and lists the results.

    The runs never depend on the cores, so neither does a sum of the results. The caller takes runs too, and
    never waits for a worker to wake, so any thread may call this at any time.
    """
    if items <= run:
        return [function(0, items, *arguments)] if items else []
    job = _Job(function, items, run, arguments)
    jobs = _workers(os.getpid())
    for _ in range(min(len(job.results), count()) - 1):
        jobs.put(job)
    try:
        job.take_runs()
    finally:
        job.close()
    if job.error is not None:
        raise job.error
    return job.results


class _Job(Generic[_Result]):
    def __init__(self, function: Callable[..., _Result], items: int, run: int, arguments: tuple) -> None:
        self._function, self._items, self._run, self._arguments = function, items, run, arguments
        self._starts = iter(range(0, items, run))
        self._helping: list[threading.Lock] = []
        """A lock for each worker that has joined in, held until it has done."""
        self.results: list[Any] = [None] * ceil_div(items, run)
        self.error: Exception | None = None

    def take_runs(self) -> None:
        for first in self._starts:
            last = min(first + self._run, self._items)
            self.results[first // self._run] = self._function(first, last, *self._arguments)

    def help(self) -> None:
        with (lock := threading.Lock()):
            self._helping.append(lock)
            try:
                self.take_runs()
            except Exception as error:
                self.error = error

    def close(self) -> None:
        """Drops the runs that have not begun, and waits for the others."""
        deque(self._starts, maxlen=0)
        for lock in self._helping:
            with lock:
                pass
        self._arguments = ()  # the job may stay queued for a while, and must not keep arrays alive


@functools.cache
def _workers(process: int) -> SimpleQueue[_Job]:
    """Threads do not survive a fork, so each process starts its own."""
    jobs: SimpleQueue[_Job] = SimpleQueue()

    def serve() -> None:
        while True:
            jobs.get().help()

    for _ in range(count() - 1):
        threading.Thread(target=serve, name="voxca worker", daemon=True).start()
    return jobs
