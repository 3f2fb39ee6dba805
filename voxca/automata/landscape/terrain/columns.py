"""The opening land as seen from above, and the curves that shape it.

Land is the same on every machine, because its arithmetic is only what IEEE 754 rounds exactly.
"""

from dataclasses import dataclass

import numpy as np

from voxca.core.grid import Array, Point


@dataclass
class Columns:
    """Arrays [z, x]."""

    heights: Array
    """The first cell above the ground."""
    levels: Array
    """The first cell above the water, where that is more than the height."""
    tops: Array
    """The kind of the ground's top cell, or 0 where its slope and its water are to decide."""
    taps: list[Point]


def wave(turns: Array) -> Array:
    """Like a sine, with a period of 1."""
    part = 2 * (turns - np.floor(turns)) - 1
    return 4 * part * (np.abs(part) - 1)


def highest_round(values: Array) -> Array:
    """The largest of each value [z, x] and its eight neighbours."""
    around = np.pad(values, 1, mode="edge")
    around = np.maximum(np.maximum(around[:-2], around[2:]), around[1:-1])
    return np.maximum(np.maximum(around[:, :-2], around[:, 2:]), around[:, 1:-1])
