"""Turns the passing of time into steps."""

import time

from voxca.world import World

_MOST_OWED = 0.25
"""Seconds of lost time that are made up. Past this the world just runs slower than its pace."""


class Pacer:
    def __init__(self, pace: float = 30.0) -> None:
        self.pace = pace
        """Generations a second."""
        self._owed = 0.0

    def elapse(self, seconds: float) -> None:
        self._owed = min(self._owed + seconds * self.pace, self.pace * _MOST_OWED + 1)

    def take(self) -> int:
        """The steps that are due."""
        due, self._owed = divmod(self._owed, 1)
        return int(due)


def step_within(world: World, count: int, budget: float) -> float:
    """Does `count` steps, or as many as fit in `budget` seconds but at least one. Returns seconds a step."""
    began, done, batch = time.perf_counter(), 0, 1
    while batch > 0:
        world.step(batch)
        done += batch
        spent = max(time.perf_counter() - began, 1e-9)
        batch = int(min(count - done, 4 * done, (budget - spent) / spent * done))
    return spent / done
