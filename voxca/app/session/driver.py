"""Keeps a world running: each frame it shows the last round of jobs, and starts the next."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from voxca.app.session.document import Document
from voxca.app.session.messages import Messages
from voxca.app.session.meters import Census, Timings, TreeFinder
from voxca.app.session.playback import Playback
from voxca.app.session.rounds import Rounds
from voxca.app.session.runner import QUICK, Job, Stages, Thread
from voxca.app.session.status import WorldStatus
from voxca.compute.view import View
from voxca.world import World

Work = Callable[[World], object]
_LONGEST_WAIT = 0.02


@dataclass
class Display:
    """Which view of the world is wanted. It outlasts a change of back end, and starting over."""

    prefer_flat: bool = True
    """Whether a flat world is shown by the slice renderer."""
    overlay: str | None = None
    """A field to show as a heat map, if the world has it."""


@dataclass(frozen=True)
class Update:
    """The world as a round left it. The view holds until the next round begins."""

    status: WorldStatus
    view: View
    flat: bool
    """Whether the view is for the slice renderer."""


class Driver:
    """Only jobs touch `document.world`. The UI reads `status`, which is None until a world has been shown."""

    def __init__(self) -> None:
        self.messages = Messages()
        self.jobs = Rounds(self._report)
        self.playback = Playback()
        self.display = Display()
        self.census = Census()
        self.tree_finder = TreeFinder()
        self.document: Document | None = None
        self.status: WorldStatus | None = None
        self.failure: Exception | None = None
        """Why the first world could not be shown."""
        self.warm_up: Callable[[Update], Stages] | None = None
        """Ends each round, so that showing its update need not wait for a compiler."""
        self._update: Update | None = None
        self._replaced: Document | None = None
        """The last document shown, while its successor has yet to be."""

    @property
    def opened(self) -> Document:
        assert self.document is not None
        return self.document

    @property
    def idle(self) -> bool:
        return not (self.jobs.running or self.jobs.backlog or self.playback.steps_asked)

    def submit(self, stages: Stages, label: str = "", topic: str = "") -> None:
        self.jobs.submit(Job(stages, label, topic))

    def do(self, work: Work, label: str = "", topic: str = "") -> None:
        """Calls `work` with the world, between steps, on the worker."""
        self.submit(self._on_world(work), label, topic)

    def take(self, document: Document) -> None:
        """From a job: goes on with another world. The old one is kept until the new one has been shown."""
        if self._replaced is None:
            self._replaced, self.document = self.document, document
        else:
            unseen, self.document = self.opened, document
            unseen.close(document, self._replaced)

    def tick(self, seconds: float, budget: float, show: Callable[[Update], None]) -> None:
        """`seconds` have passed, and stepping may take `budget`. `show` is called while no job runs."""
        self.playback.elapse(seconds)
        runner, on_gl = self.jobs.runner, self.status is not None and self.status.backend == "gl"
        # A gl world gets on only while the UI thread waits for it.
        deadline = time.perf_counter() + (min(budget, _LONGEST_WAIT) if on_gl else QUICK)
        runner.advance(2 * QUICK * on_gl)
        if not runner.idle:
            return
        if ended := self.jobs.running:
            self._end_round(show)
        if jobs := self._next_round(budget):
            self._update = None
            self.jobs.begin([*jobs, Job(self._survey())])
            # A job with a label may hold the UI thread, so a frame shows the label first.
            if not self.jobs.label or self.status is None:
                runner.advance(deadline - time.perf_counter())
                if runner.idle:
                    self._end_round(show)
        elif not ended:
            self._end_round(show)  # the picture's settings may have changed

    def close(self) -> None:
        self.jobs.runner.close()
        self._retire()
        if self.document is not None:
            self.document.close()

    def _on_world(self, work: Work) -> Stages:
        yield Thread.WORKER
        work(self.opened.world)

    def _report(self, error: Exception) -> None:
        if self.status is None:
            self.failure = self.failure or error
        else:
            self.messages.report(error)

    def _next_round(self, budget: float) -> list[Job]:
        jobs, status = self.jobs.take(), self.status
        if status is None or self.jobs.backlog or any(job.label for job in jobs):
            return jobs
        count, seconds = self.playback.take(budget)
        if count:
            jobs.append(Job(self._on_world(lambda _: self._step(count, seconds))))
        state = (status.generation, self.opened.revision)
        if self.census.due(state, cheap=status.is_landscape):
            jobs.append(Job(self._on_world(lambda world: self.census.count(world, state))))
        if self.tree_finder.due(state):
            jobs.append(Job(self._on_world(lambda world: self.tree_finder.find(world, state))))
        return jobs

    def _step(self, count: int, budget: float) -> None:
        document, backend = self.opened, self.opened.world.backend
        self.playback.step(document.world, count, budget)
        if document.world.backend != backend:  # auto has moved on from a driver that refused the step
            document.history.move_to_host()

    def _survey(self) -> Stages:
        if self.document is not None:
            yield Thread.WORKER
            status = WorldStatus.of(self.document)
            flat, simulation = self.display.prefer_flat and status.flat, self.document.world.simulation
            overlay = self.display.overlay if self.display.overlay in status.overlays else None
            update = Update(status, simulation.view(flat, overlay), flat)
            if self.warm_up:
                yield from self.warm_up(update)
            self._update = update

    def _end_round(self, show: Callable[[Update], None]) -> None:
        ended = self.jobs.running
        self.jobs.end()
        if self._update is not None:
            try:
                show(self._update)
            except Exception as error:
                self._report(error)
                self._update = None
            else:
                self.status = self._update.status
                self._retire()
        if ended and self._update is None and self.status is not None:
            self._fall_back(self.status)

    def _fall_back(self, shown: WorldStatus) -> None:
        """What was asked for cannot be shown, so return to what could."""
        if self._replaced is not None:
            self.document, self._replaced = self._replaced, self.document
            self._retire()
        elif not self.display.prefer_flat and shown.flat:
            self.display.prefer_flat = True
        elif self.display.overlay:
            self.display.overlay = None
        else:
            self.playback.paused = True
            return
        self.jobs.submit_first(Job(self._on_world(lambda _: None)))

    def _retire(self) -> None:
        if self._replaced is not None:
            old, self._replaced = self._replaced, None
            old.close(self.opened)
            if old.lineage is not self.opened.lineage:
                self.census, self.playback.step_times = Census(), Timings()
