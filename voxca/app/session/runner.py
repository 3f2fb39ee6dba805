"""Runs jobs on the world, one at a time, and off the UI thread unless they draw.

A `gl` world's OpenGL calls are relayed to the UI thread, which makes them whenever it waits for a worker.
The world belongs to the runner until `idle`, and then to the UI thread, so it needs no lock.
"""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import Enum

from voxca.compute import relay

Thread = Enum("Thread", "UI WORKER UI_NEXT_FRAME")
Stages = Generator[Thread, None, None]
"""A job of several stages. Before each, it yields the thread that the stage needs."""

QUICK = 0.004
"""Seconds that the UI waits for the worker, so that a quick job shows in the same frame."""


@dataclass
class Job:
    stages: Stages
    label: str = ""
    """What to show while it runs. A job that may take long, or that changes thread, has one."""
    topic: str = ""
    """Of several jobs on one topic that wait in a row, only the last is done."""
    thread: Thread | None = None
    """Where it goes on; anywhere, at first."""


class Runner:
    def __init__(self, report: Callable[[Exception], None]) -> None:
        self._report = report
        self._jobs: deque[Job] = deque()
        self._worker = ThreadPoolExecutor(1, "voxca-world")
        self._running: Future[None] | None = None
        self._closing = False

    @property
    def idle(self) -> bool:
        return not self.on_worker and not self._jobs

    def start(self, jobs: Iterable[Job]) -> None:
        self._jobs.extend(jobs)

    def advance(self, patience: float = QUICK) -> None:
        """Does what can be done now, and waits this long in all for the worker. Call it each frame."""
        deadline = time.perf_counter() + patience
        self.wait(patience)
        while not self.on_worker and self._jobs:
            if self._jobs[0].thread is Thread.WORKER:
                self._running = self._worker.submit(self._work)
                relay.wake_when_done(self._running)
                self.wait(deadline - time.perf_counter())
            elif self._jobs[0].thread is Thread.UI_NEXT_FRAME:
                self._jobs[0].thread = Thread.UI
                return
            else:
                self._run_stage(self._jobs[0], nullcontext())

    @property
    def on_worker(self) -> bool:
        return self._running is not None and not self._running.done()

    def wait(self, seconds: float) -> None:
        """Returns when the worker stops, or after this long."""
        if self._running is not None:
            relay.serve(self._running, seconds)

    def close(self) -> None:
        """Waits for the stage in progress, and drops what has not begun."""
        self._closing = True
        while self.on_worker:
            self.wait(1)
        self._worker.shutdown()

    def _work(self) -> None:
        while self._jobs and self._jobs[0].thread in (None, Thread.WORKER) and not self._closing:
            self._run_stage(self._jobs[0], relay.connected())

    def _run_stage(self, job: Job, setting: AbstractContextManager[None]) -> None:
        try:
            with setting:
                job.thread = next(job.stages)
        except Exception as error:
            self._jobs.popleft()
            if not isinstance(error, StopIteration):
                self._report(error)
