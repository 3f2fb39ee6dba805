"""Runs a two-state rule on a plain array, for generators such as the sandbox's caves."""

from collections.abc import Iterable

import numpy as np

from voxca.automata.life.cells import Law
from voxca.automata.life.notation import FLAT, SOLID, Counting
from voxca.compute.backends import open_device
from voxca.core.grid import Array


def evolve(
    cells: Array, survive: Iterable[int], birth: Iterable[int], steps: int, outside_alive: bool
) -> Array:
    """Boolean `cells` [z, y, x] after `steps`. A cell has 8 neighbours at depth 1, and otherwise 26."""
    from voxca.automata.life.cpu import CpuGrid

    depth, height, width = cells.shape
    counting = Counting(frozenset(survive), frozenset(birth), 2, (FLAT if depth == 1 else SOLID)[""])
    grid = CpuGrid(open_device("cpu"), (width, height, depth))
    grid.write(cells)
    grid.step(Law.of(counting, "alive" if outside_alive else "dead", ages=1), steps)
    return grid.read().view(np.bool)
