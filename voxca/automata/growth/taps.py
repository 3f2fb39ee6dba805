"""A growth rule with its shorthand expanded: the numbers that the back ends step with."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from voxca.core.grid import Point

MAX_CHANNELS = 32
MAX_OFFSET = 10
MAX_WEIGHT = 1e6
LUCK_LEVELS = 256
LUCK_ROW = 8192
"""A cell's luck is byte x % 4 of hash_pair(hash_pair(seed, z), y * LUCK_ROW + x // 4)."""
LUCK_WRAP = 4 * LUCK_ROW
"""When luck is shifted, x and z wrap round at this."""
SLIDES: tuple[Point, ...] = ((0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))
"""Where a tip may slide to. In a steering pass, an index into this takes the place of a cell's luck."""


class Gate(NamedTuple):
    """Which values of the channel read a tap answers to, and what it adds to its term. Never 0."""

    add: float = 0.0
    least: int = 1
    most: int = 255
    stride: int = 0
    phase: int = 0
    span: int = LUCK_LEVELS

    def admits(self, value: Any) -> Any:
        """For an int, or an array of them."""
        in_rhythm = (value * self.stride + self.phase) % LUCK_LEVELS < self.span
        return (self.least <= value) & (value <= self.most) & in_rhythm


class Tap(NamedTuple):
    """Gives write[cell] the term weight * read[cell + offset], if the cell read has low <= luck < high."""

    write: int
    read: int
    offset: Point
    weight: float
    low: int = 0
    high: int = LUCK_LEVELS
    gate: Gate | None = None
    competes: bool = False
    """Of the terms that compete, only the largest is added to the sum, last, and only if it is positive."""

    @property
    def windowed(self) -> bool:
        return self.low > 0 or self.high < LUCK_LEVELS

    @property
    def raises(self) -> bool:
        """Whether its term may be above 0."""
        return self.weight > 0 or (self.gate is not None and self.gate.add > 0)

    def term(self, value: int) -> np.float32:
        """What it gives for this value of the channel read, if the luck is right."""
        product = np.float32(self.weight) * np.float32(value)
        if self.gate is None:
            return product
        return product + np.float32(self.gate.add) if self.gate.admits(value) else np.float32(0)


class Pull(NamedTuple):
    """What makes the tips of one channel slide. A pull of 256 along one axis always does."""

    x: int = 0
    y: int = 0
    z: int = 0
    gnarl: int = 0
    """The strength of the smooth noise along x."""
    frequency: int = 256
    """Of the noise, in waves to 4096 cells; 2048 at most."""
    push: int = 0
    """The strength of the push down the slope of the channel `obstacle`."""
    obstacle: int = 0
    gnarl_y: int = 0
    gnarl_z: int = 0
    stride: int = 0
    """A tip draws its value times this. At 0 it draws by its cell, so all the tips there slide together."""


def luck_level(edge: float) -> int:
    """The first level of luck at or above an edge of a chance window."""
    return math.ceil(edge * LUCK_LEVELS)


@dataclass(frozen=True)
class Pass:
    """One weighted sum over every cell. A cube rule has one a generation, and a separable rule three."""

    bias: tuple[float, ...]
    taps: tuple[Tap, ...]
    pulls: tuple[Pull, ...] | None = None
    """Makes this a steering pass: one for each channel. A window then tests the slide of the channel read."""

    @classmethod
    def ordered(cls, bias: list[float], taps: list[Tap], pulls: tuple[Pull, ...] | None = None) -> "Pass":
        """The order of summing is part of the rule: by read channel, then z, y, x, then as listed."""
        return cls(tuple(bias), tuple(sorted(taps, key=lambda tap: (tap.read, tap.offset[::-1]))), pulls)
