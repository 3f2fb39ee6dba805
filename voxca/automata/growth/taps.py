"""A growth rule with its shorthand expanded: the numbers that the back ends step with."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from voxca.core.grid import Point

MAX_CHANNELS = 16
MAX_OFFSET = 10
MAX_WEIGHT = 1e6
LUCK_LEVELS = 256


class Tap(NamedTuple):
    """Adds weight * read[cell + offset] to write[cell], if the cell read has low <= luck < high."""

    write: int
    read: int
    offset: Point
    weight: float
    low: int = 0
    high: int = LUCK_LEVELS

    @property
    def windowed(self) -> bool:
        return self.low > 0 or self.high < LUCK_LEVELS


def luck_level(edge: float) -> int:
    """The first level of luck at or above an edge of a chance window."""
    return math.ceil(edge * LUCK_LEVELS)


@dataclass(frozen=True)
class Pass:
    """One weighted sum over every cell. A cube rule has one a generation, and a separable rule three."""

    bias: tuple[float, ...]
    taps: tuple[Tap, ...]

    @classmethod
    def ordered(cls, bias: list[float], taps: list[Tap]) -> "Pass":
        """The order of summing is part of the rule: by read channel, then z, y, x, then as listed."""
        live = (tap for tap in taps if tap.weight != 0 and tap.low < tap.high)
        return cls(tuple(bias), tuple(sorted(live, key=lambda tap: (tap.read, tap.offset[::-1]))))
