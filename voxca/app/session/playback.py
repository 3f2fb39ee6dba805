"""Turns the passing of time into steps."""

import math
import time
from collections.abc import Iterator

from voxca.app.session.meters import Timings
from voxca.world import World

PACES = (0.5, 2000.0)
_FIRST_BATCH = 24
"""Steps. A seedling's are quick, and each batch waits for the device."""
_MOST_OWED = 0.25
"""Seconds of lost time that are made up. Past this the world just runs slower than its pace."""


class Playback:
    def __init__(self) -> None:
        self.pace = 30.0
        """Generations a second."""
        self.paused = False
        self.lockstep = False
        """While a video is recorded, time does not step the world: only `steps_asked` does."""
        self.steps_asked = 0
        self.step_times = Timings()
        self._owed = 0.0

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def step_once(self) -> None:
        self.paused = True
        self.steps_asked += 1

    def scale_pace(self, factor: float) -> None:
        self.pace = min(max(self.pace * factor, PACES[0]), PACES[1])

    def elapse(self, seconds: float) -> None:
        if not (self.paused or self.lockstep):
            self._owed = min(self._owed + seconds * self.pace, self.pace * _MOST_OWED + 1)

    def take(self, budget: float) -> tuple[int, float]:
        """The steps that are due, and the seconds that they may take. Those asked for are never cut short."""
        asked, self.steps_asked = self.steps_asked, 0
        if asked or self.paused:
            return asked, math.inf
        due, self._owed = divmod(self._owed, 1)
        return int(due), budget

    def step(self, world: World, count: int, budget: float) -> None:
        try:
            self.step_times.add(step_within(world, count, budget))
        except Exception:
            self.paused = True
            raise


def grow_in_spells(world: World, seconds: float) -> Iterator[None]:
    """Grows a world until it is mature, and yields whenever it has worked for about this long."""
    batch, began = _FIRST_BATCH, time.perf_counter()
    while (left := world.rule.scene.steps - world.generation) > 0:
        if time.perf_counter() - began > seconds:
            yield None
            began = time.perf_counter()
        before = time.perf_counter()
        world.step(min(batch, left))
        batch = max(int(batch * min(seconds / max(time.perf_counter() - before, 1e-9), 4)), 1)


def step_within(world: World, count: int, budget: float) -> float:
    """Does `count` steps, or as many as fit in `budget` seconds but at least one. Returns seconds a step."""
    began, done, batch = time.perf_counter(), 0, 1
    while batch > 0:
        world.step(batch)
        done += batch
        spent = max(time.perf_counter() - began, 1e-9)
        batch = int(min(count - done, 4 * done, (budget - spent) / spent * done))
    return spent / done
