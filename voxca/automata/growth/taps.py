"""A growth rule with its shorthand expanded: the numbers that the back ends step with."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxca.core.grid import Array, Point

MAX_CHANNELS = 16
MAX_OFFSET = 10
MAX_WEIGHT = 1e6
LUCK_LEVELS = 256
LUCK_ROW = 8192
"""A cell's luck is byte x % 4 of hash_pair(hash_pair(seed, z), y * LUCK_ROW + x // 4)."""
READ, DX, DY, DZ, LOW, HIGH, WEIGHT = range(7)
"""The columns of `Pass.table`. The weight is the bits of a float32, and an eighth column is padding."""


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

    def keeps(self, values: tuple[int, ...]) -> bool:
        """Whether space filled with these channel values stays as it is, whatever its luck."""
        sums = np.array(self.bias, np.float32)
        for tap in self.taps:
            if values[tap.read]:
                if tap.windowed:
                    return False
                sums[tap.write] += np.float32(tap.weight) * np.float32(values[tap.read])
        return tuple(sums.clip(0, 255).astype(int)) == values

    def table(self) -> tuple[Array, Array]:
        """The taps as rows of int32 sorted by written channel, and where each channel's rows start."""
        taps = sorted(self.taps, key=lambda tap: tap.write)
        rows = np.array([(tap.read, *tap.offset, tap.low, tap.high, 0, 0) for tap in taps], np.int32)
        rows = rows.reshape(-1, 8)
        rows[:, WEIGHT] = np.array([tap.weight for tap in taps], np.float32).view(np.int32)
        starts = np.searchsorted([tap.write for tap in taps], np.arange(len(self.bias) + 1))
        return rows, starts.astype(np.int32)


def reach(passes: tuple[Pass, ...]) -> Point:
    """How far a change can be felt along each axis in one generation."""
    x, y, z = (
        sum(max((abs(tap.offset[axis]) for tap in p.taps), default=0) for p in passes) for axis in range(3)
    )
    return x, y, z
