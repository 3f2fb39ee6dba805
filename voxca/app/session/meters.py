"""The measurements behind the readout, the plots and the name of a tree under the cursor."""

import statistics
import time
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from voxca.core.grid import Point
from voxca.world import World

if TYPE_CHECKING:
    from voxca.automata.landscape.simulation import Landscape
    from voxca.automata.landscape.tree import TreeRecord

SAMPLES = 240


class Timings:
    """The latest durations of something, in milliseconds."""

    def __init__(self) -> None:
        self.samples: deque[float] = deque(maxlen=SAMPLES)

    def add(self, seconds: float) -> None:
        self.samples.append(seconds * 1000)

    @property
    def typical(self) -> float:
        return statistics.median(list(self.samples.copy())[-15:] or [0.0])


class Census:
    """The populations through a run. Counting may read the whole world, so it is rationed."""

    _SHARE = 0.03
    """Of the time, at most."""
    _INTERVAL = 0.2

    def __init__(self) -> None:
        self.samples: list[tuple[int, Mapping[str, float]]] = []
        """Generation and totals. The list is replaced, never changed, so any thread may read it."""
        self.watched = False
        """Whether a plot is showing."""
        self._costs = deque([0.05], maxlen=2)  # the lesser is used, since a count may include a compile
        self._next_at = 0.0
        self._counted: object = None

    def due(self, state: object, cheap: bool) -> bool:
        """`state` is any value that differs once the world does. Only a `cheap` count goes on unwatched."""
        return (self.watched or cheap) and state != self._counted and time.monotonic() >= self._next_at

    def count(self, world: World, state: object) -> None:
        self._counted = state
        began = time.monotonic()
        totals = _populations(world)
        self._costs.append(time.monotonic() - began)
        self._next_at = began + max(self._INTERVAL, min(self._costs) / self._SHARE)
        kept = [s for s in self.samples if s[0] < world.generation]
        if len(kept) > 20 and all(earlier == totals for _, earlier in kept[-20:]):
            self.samples = kept  # a world at rest would squeeze its growth into a corner of the plot
            return
        if len(kept) >= SAMPLES:
            # Drop the sample whose neighbours are closest, so that those left span the run evenly.
            del kept[min(range(1, len(kept) - 1), key=lambda i: kept[i + 1][0] - kept[i - 1][0])]
        self.samples = [*kept, (world.generation, totals)]


class TreeFinder:
    """Finds the tree that owns a cell of a landscape. That takes a job, since the first search compiles."""

    def __init__(self) -> None:
        self.cell: Point | None = None
        self.tree: TreeRecord | None = None
        self._found: object = None

    def due(self, state: object) -> bool:
        return self.cell is not None and (self.cell, state) != self._found

    def find(self, world: World, state: object) -> None:
        self._found = (cell := self.cell, state)
        on_land = world.rule.family == "landscape"
        self.tree = cast("Landscape", world.simulation).tree_at(cell) if cell and on_land else None


def _populations(world: World) -> Mapping[str, float]:
    """The cells of each type, or a landscape's living trees of each species."""
    return (
        cast("Landscape", world.simulation).census() if world.rule.family == "landscape" else world.totals()
    )
