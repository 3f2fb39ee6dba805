"""Keeps a world running: each frame it shows the last round of jobs, and starts the next."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from voxca.app.document import Document
from voxca.app.facts import Facts
from voxca.app.messages import Messages
from voxca.app.meters import Census, Timings
from voxca.app.pace import Pacer, step_within
from voxca.app.runner import Job, Runner, Stages, thread_for
from voxca.compute.view import View
from voxca.core.rule import Rule
from voxca.world import World

Work = Callable[[World], object]


@dataclass(frozen=True)
class Sight:
    """The world as a round left it. The view holds until the next round begins."""

    facts: Facts
    view: View
    flat: bool
    """Whether the view is for the slice renderer."""


class Driver:
    """Only jobs touch `document.world`. The UI reads `facts`, which is None until a world has been shown."""

    def __init__(self) -> None:
        self.messages = Messages()
        self.document: Document | None = None
        self.facts: Facts | None = None
        self.label = ""
        """What is keeping the world busy, if that is worth saying."""
        self.paused = False
        self.lockstep = False
        """While a video is recorded, time does not step the world: only `steps_asked` does."""
        self.steps_asked = 0
        self.prefer_flat = True
        """Whether a flat world is shown by the slice renderer."""
        self.counting = False
        """Whether anyone is looking at the census."""
        self.pacer = Pacer()
        self.step_times = Timings()
        self.census = Census()
        self.failure: Exception | None = None
        """Why the first world could not be shown."""
        self._runner = Runner(self._report)
        self._pending: list[Job] = []
        self._wanted_rule: Rule | None = None
        self._rule_in_round: Rule | None = None
        self._sight: Sight | None = None
        self._in_round = False
        self._round_began = 0.0
        self._replaced: tuple[Document, World] | None = None
        """The last world shown, while its successor has yet to be."""
        self._compiled: object = None

    @property
    def opened(self) -> Document:
        assert self.document is not None
        return self.document

    @property
    def idle(self) -> bool:
        return not (self._in_round or self._pending or self.steps_asked or self._wanted_rule)

    @property
    def overdue(self) -> bool:
        """Whether the present round has gone on long enough to look like a hang."""
        return self._in_round and time.monotonic() - self._round_began > 1

    @property
    def backlog(self) -> int:
        """Jobs that are waiting for the next round."""
        return len(self._pending)

    @property
    def rule(self) -> Rule:
        """The rule with every edit so far, including one that the world is about to take."""
        assert self.facts is not None
        return self._wanted_rule or self._rule_in_round or self.facts.rule

    def set_rule(self, rule: Rule) -> None:
        """Goes on under an edited rule. It never waits: of several calls during one step, the last counts."""
        self._wanted_rule = rule

    def submit(self, stages: Stages, label: str = "") -> None:
        self._queue_rule()
        self._pending.append(Job(stages, label))

    def do(self, work: Work, label: str = "") -> None:
        """Calls `work` with the world, between steps, on the thread that it needs."""
        self.submit(self.on_world(work), label)

    def on_world(self, work: Work) -> Stages:
        yield thread_for(self.opened.world.backend)
        work(self.opened.world)

    def take(self, document: Document, world: World) -> None:
        """From a job: goes on with another world. The old one is kept until the new one has been shown."""
        self._replaced = (self.document, self.document.world) if self.document else None
        self.document, document.world = document, world

    def tick(self, seconds: float, budget: float, show: Callable[[Sight], None]) -> None:
        """`seconds` have passed, and stepping may take `budget`. `show` is called while no job runs."""
        if not (self.paused or self.lockstep):
            self.pacer.elapse(seconds)
        self._runner.advance()
        if not self._runner.idle:
            return
        self._end_round(show)
        if jobs := self._next_round(budget):
            self._runner.start([*jobs, Job(self._survey())])
            self._in_round, self.label, self._sight = True, jobs[0].label, None
            self._round_began = time.monotonic()
            # A labelled job may block the UI thread, so it waits until a frame has shown its label.
            if not self.label:
                self._runner.advance()
                if self._runner.idle:
                    self._end_round(show)

    def wait(self, seconds: float) -> None:
        """Sleeps until `tick` has something to do, for at most this long."""
        self._runner.wait(seconds)

    def stop(self) -> None:
        """Waits for the job in progress, and runs no more."""
        self._runner.close()

    def close(self) -> None:
        self.stop()
        self._retire()
        if self.document is not None:
            self.document.history.clear()
            self.document.world.close()

    def _report(self, error: Exception) -> None:
        if self.facts is None:
            self.failure = self.failure or error
        else:
            self.messages.report(error)

    def _queue_rule(self) -> None:
        if (rule := self._wanted_rule) is not None:
            self._wanted_rule, self._rule_in_round = None, rule
            self._pending.append(Job(self.on_world(lambda _: self.opened.set_rule(rule))))

    def _next_round(self, budget: float) -> list[Job]:
        """A labelled job has a round to itself, so that no frame is drawn from a world half changed."""
        self._queue_rule()
        plain = next((index for index, job in enumerate(self._pending) if job.label), None)
        if plain is not None:
            jobs, self._pending = self._pending[: plain or 1], self._pending[plain or 1 :]
            return jobs
        jobs, self._pending = self._pending, []
        if (facts := self.facts) is None:
            return jobs
        asked, self.steps_asked = self.steps_asked, 0
        if count := asked or (0 if self.paused else self.pacer.take()):
            jobs.append(
                Job(self.on_world(lambda world: self._step(world, count, math.inf if asked else budget)))
            )
            # On gl the first step compiles its kernels on this thread, where no spinner can turn.
            kernels = (id(self.document), facts.backend, facts.dispatch)
            if facts.backend == "gl" and len(jobs) == 1 and kernels != self._compiled:
                jobs[0].label, self._compiled = "Compiling kernels", kernels
        state = (self.document, facts.generation, self.opened.revision)
        if self.counting and self.census.due(state):
            jobs.append(Job(self.on_world(lambda world: self.census.count(world, state))))
        return jobs

    def _step(self, world: World, count: int, budget: float) -> None:
        try:
            self.step_times.add(step_within(world, count, budget))
        except Exception:
            self.paused = True
            raise

    def _survey(self) -> Stages:
        if self.document is not None:
            yield thread_for(self.document.world.backend)
            facts = Facts.of(self.document)
            flat = self.prefer_flat and facts.flat
            self._sight = Sight(facts, self.document.world.simulation.view(flat), flat)

    def _end_round(self, show: Callable[[Sight], None]) -> None:
        ended, self._in_round, self.label = self._in_round, False, ""
        if self._sight is not None:
            try:
                show(self._sight)
            except Exception as error:
                self._report(error)
                self._sight = None
            else:
                self.facts = self._sight.facts
                self._retire()
        if not self._pending:
            self._rule_in_round = None
        if ended and self._sight is None and self.facts is not None:
            self._fall_back()

    def _fall_back(self) -> None:
        """What was asked for cannot be shown, so return to what could."""
        if self._replaced is not None:
            self.take(*self._replaced)
            self._retire()
        elif not self.prefer_flat and self.facts and self.facts.flat:
            self.prefer_flat = True
        elif self.opened.world.simulation.overlay:
            self.opened.world.simulation.overlay = None
        else:
            self.paused = True
            return
        self._pending.insert(0, Job(self.on_world(lambda _: None)))

    def _retire(self) -> None:
        if self._replaced is not None:
            (document, world), self._replaced = self._replaced, None
            if document is not self.document:
                document.history.clear()
                self.census = Census()
            world.close()
