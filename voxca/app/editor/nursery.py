"""Grows rules near a given one on a thread of its own, and keeps those worth offering."""

import math
import threading
from collections import deque

import numpy as np

from voxca.automata.growth.mutation import mutated
from voxca.automata.growth.rule import GrowthRule
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size
from voxca.world import World

LITTER = 6
_TRIES = 60
_LARGEST_SIDE, _MOST_STEPS, _STRIDE = 128, 400, 10
_FEWEST_CELLS = 20
_FULL = 0.25
"""The share of the grid at which a rule counts as filling it."""
_FACTOR = 4
"""How many times larger or smaller than its parent a tree may be."""
_DIFFERENT = 0.3
"""The cells that must differ from the parent's, as a share of its size."""


class Nursery:
    def __init__(self, rule: GrowthRule, size: Size, seed: int, rng: np.random.Generator) -> None:
        self.grown: deque[World] = deque()
        """Mature worlds on the cpu back end, for the caller to take."""
        self.tried = 0
        self.error: Exception | None = None
        self._size, self._seed = tuple(min(side, _LARGEST_SIDE) for side in size), seed
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(rule, rng), name="voxca-nursery", daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return self._thread.is_alive()

    def wait(self) -> None:
        self._thread.join()

    def stop(self) -> None:
        """Returns at once; the thread ends within a few steps."""
        self._stopping.set()

    def _run(self, rule: GrowthRule, rng: np.random.Generator) -> None:
        try:
            self._search(rule, rng)
        except (VoxcaError, MemoryError) as error:
            self.error = error

    def _search(self, rule: GrowthRule, rng: np.random.Generator) -> None:
        fewest, most = _FEWEST_CELLS, _FULL * math.prod(self._size)
        seen: list[Array] = []
        if parent := self._grow(rule, fewest, most):
            seen.append(parent.types())
            fewest, most = max(fewest, _cells(parent) // _FACTOR), min(most, _cells(parent) * _FACTOR)
        found = 0
        while found < LITTER and self.tried < _TRIES and not self._stopping.is_set():
            self.tried += 1
            if world := self._grow(mutated(rule, rng), fewest, most):
                types = world.types()
                if all(np.count_nonzero(types != other) > _DIFFERENT * _cells(world) for other in seen):
                    seen.append(types)
                    self.grown.append(world)
                    found += 1

    def _grow(self, rule: GrowthRule, fewest: float, most: float) -> World | None:
        world = World(rule, self._size, self._seed, "cpu")
        while world.generation < min(rule.scene.steps, _MOST_STEPS):
            world.step(_STRIDE)
            if self._stopping.is_set() or _cells(world) > most:
                return None
        return world if _cells(world) >= fewest else None


def _cells(world: World) -> int:
    return math.prod(world.size) - int(world.totals()[world.type_names[0]])
