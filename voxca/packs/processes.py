"""Makes items in worker processes on this machine.

A worker is a fresh interpreter that never imports the caller's script, so a script needs no `__main__` guard.
One that dies costs only the item that it held.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from queue import SimpleQueue

import psutil

from voxca.packs.items import Item, Outcome, make

_BYTES_PER_WORKER = 500e6
_GPU_WORKERS = 3
"""Processes take turns on a GPU, so that a further one grows a tree no faster than a core does."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def make_all(
    items: Sequence[Item], backend: str, jobs: int | None, mixed: bool
) -> Generator[tuple[Item, Outcome]]:
    """In the order in which they finish. `jobs` is the most cores to use.

    With `mixed`, only a few workers use the back end, and the others the CPU.
    """
    cores = jobs or core_count()
    count = min(cores, len(items), max(int(psutil.virtual_memory().available / _BYTES_PER_WORKER), 1))
    waiting = deque(items)
    done: SimpleQueue[tuple[Item, Outcome]] = SimpleQueue()
    mixed &= len(items) > 2 * count  # or the GPU would finish early, and wait for the cores
    backends = ["cpu" if mixed and number >= _GPU_WORKERS else backend for number in range(count)]
    workers = [_Worker(waiting, done, each, cores // count) for each in backends]
    try:
        for _ in items:
            yield done.get()
    finally:
        waiting.clear()
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()


class _Worker(threading.Thread):
    """Feeds one process, and starts another if it dies."""

    def __init__(
        self, waiting: deque[Item], done: SimpleQueue[tuple[Item, Outcome]], backend: str, threads: int
    ) -> None:
        super().__init__(name="voxca batch", daemon=True)
        self._waiting, self._done, self._backend = waiting, done, backend
        limits = dict.fromkeys(("NUMBA_NUM_THREADS", "LP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        self._environment = os.environ | limits | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._process: subprocess.Popen[bytes] | None = None
        self.start()

    def run(self) -> None:
        with suppress(IndexError):
            while True:
                item = self._waiting.popleft()
                self._done.put((item, self._ask(item)))
        self._reap()

    def stop(self) -> None:
        if (process := self._process) is not None:
            process.terminate()

    def _ask(self, item: Item) -> Outcome:
        try:
            if self._process is None:
                command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve()"]
                pipe = subprocess.PIPE
                # In a session of its own, it does not hear the terminal's Ctrl+C.
                self._process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, env=self._environment, start_new_session=True
                )
            assert self._process.stdin and self._process.stdout
            pickle.dump((item, self._backend), self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except Exception:  # whatever a broken pipe or half a reply raises
            return Outcome(
                error=f"its worker died with status {self._reap()}; if memory ran out, use fewer jobs"
            )

    def _reap(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.communicate()
        return process.returncode


def serve() -> None:
    """A worker's whole life: items come on stdin, and outcomes go to stdout."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a driver may print
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that drafts are removed
    with suppress(EOFError, BrokenPipeError, SystemExit):
        while True:
            pickle.dump(make(*pickle.load(sys.stdin.buffer)), replies)
            replies.flush()
    os._exit(0)  # nothing is left to write, and unloading numba takes most of a second
