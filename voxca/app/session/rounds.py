"""Groups jobs into rounds. The picture catches up with the world only between rounds."""

import time
from collections.abc import Callable

from voxca.app.session.runner import Job, Runner

_HANG = 1.0
"""Seconds after which a round looks like a hang."""


class Rounds:
    def __init__(self, report: Callable[[Exception], None]) -> None:
        self.runner = Runner(report)
        self.label = ""
        """What the present round is doing, if that is worth saying."""
        self._waiting: list[Job] = []
        self._began: float | None = None

    @property
    def running(self) -> bool:
        return self._began is not None

    @property
    def overdue(self) -> bool:
        return self._began is not None and time.monotonic() - self._began > _HANG

    @property
    def backlog(self) -> int:
        """Jobs that are waiting for a later round."""
        return len(self._waiting)

    def submit(self, job: Job) -> None:
        if job.topic and self._waiting and self._waiting[-1].topic == job.topic:
            self._waiting.pop()
        self._waiting.append(job)

    def submit_first(self, job: Job) -> None:
        self._waiting.insert(0, job)

    def take(self) -> list[Job]:
        """The next round's jobs. A labelled job comes alone, so no frame shows a world half changed."""
        plain = next((index for index, job in enumerate(self._waiting) if job.label), len(self._waiting))
        jobs, self._waiting = self._waiting[: plain or 1], self._waiting[plain or 1 :]
        return jobs

    def begin(self, jobs: list[Job]) -> None:
        self.runner.start(jobs)
        self.label, self._began = jobs[0].label, time.monotonic()

    def end(self) -> None:
        self.label, self._began = "", None
