"""How a cell's state and age share one byte, which is also its index in the palette.

0 is empty. 1 to `ages` are alive, from newborn to old. The dying states follow.
"""

from typing import NamedTuple

import numpy as np

from voxca.automata.life.notation import Counting, Neighbourhood
from voxca.automata.life.rule import Edges, LifeRule
from voxca.core.grid import Array
from voxca.core.look import Look, Palette, gradient


class Law(NamedTuple):
    """A rule as the back ends take it."""

    neighbours: Neighbourhood
    survive: int
    """Bit n is set if a live cell with n live neighbours lives on."""
    birth: int
    ages: int
    last: int
    """The highest byte."""
    wraps: bool
    outside: int
    """The byte of every cell past an edge that does not wrap."""

    @classmethod
    def of(cls, counting: Counting, edges: Edges, ages: int) -> "Law":
        survive, birth = (sum(1 << n for n in counts) for counts in (counting.survive, counting.birth))
        dying = counting.states - 2
        ages = min(ages, 255 - dying)
        return cls(
            counting.neighbours, survive, birth, ages, ages + dying, edges == "torus", int(edges == "alive")
        )

    @property
    def states(self) -> int:
        return self.last - self.ages + 2

    def encode(self, state: Array, age: Array | None = None) -> Array:
        cells = state + (state > 1) * np.uint8(self.ages - 1)
        return cells if age is None else cells + (state == 1) * age

    def state(self, cells: Array) -> Array:
        return np.maximum(cells, self.ages) - np.uint8(self.ages) + (cells > 0)

    def age(self, cells: Array) -> Array:
        return (np.maximum(cells, 1) - np.uint8(1)) * (cells <= self.ages)


def palette(rule: LifeRule, ages: int, states: int) -> Palette:
    """A look for each byte."""
    colours = [rule.background, *gradient(rule.alive, ages), *gradient(rule.dying, states - 2)]
    return tuple(Look(colour, texture="plain") for colour in colours)
