"""Runs a two-state rule on a plain array, for generators such as the sandbox's caves."""

from collections.abc import Iterable

import numpy as np

from voxca.automata.life.board import Board
from voxca.automata.life.coding import Coding
from voxca.automata.life.notation import FLAT, SOLID, Counting
from voxca.compute.backends import open_device
from voxca.compute.scope import Scope
from voxca.core.grid import Array


def evolve(
    cells: Array, survive: Iterable[int], birth: Iterable[int], steps: int, outside_alive: bool
) -> Array:
    """Boolean `cells` [z, y, x] after `steps`. A cell has 8 neighbours at depth 1, and otherwise 26."""
    depth, height, width = cells.shape
    counting = Counting(frozenset(survive), frozenset(birth), 2, (FLAT if depth == 1 else SOLID)[""])
    with Scope(open_device("cpu"), "shaping the scene") as scope:
        board = Board(scope, (width, height, depth))
        board.write(cells)
        board.step(counting, Coding.of(states=2, ages=1), "alive" if outside_alive else "dead", steps)
        return board.volume.read().view(np.bool)
