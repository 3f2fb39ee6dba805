"""How a cell's state and age share one byte, which is also its index in the palette.

0 is empty. 1 to `ages` are alive, from newborn to old. The dying states follow.
"""

from typing import NamedTuple

import numpy as np

from voxca.automata.dense import bands
from voxca.automata.life.rule import LifeRule
from voxca.core.grid import Array
from voxca.core.look import Look, Palette, gradient


class Coding(NamedTuple):
    ages: int
    highest: int
    """The highest byte."""

    @classmethod
    def of(cls, states: int, ages: int) -> "Coding":
        dying = states - 2
        ages = min(ages, 255 - dying)
        return cls(ages, ages + dying)

    @property
    def states(self) -> int:
        return self.highest - self.ages + 2

    def encode(self, state: Array, age: Array | None = None) -> Array:
        cells = np.empty(state.shape, np.uint8)
        rows = cells.reshape(-1, state.shape[-1])
        for band in bands(*rows.shape):
            part = state.reshape(rows.shape)[band]
            rows[band] = part + (part > 1) * np.uint8(self.ages - 1)
            if age is not None:
                rows[band] += (part == 1) * age.reshape(rows.shape)[band]
        return cells

    def decode(self, field: str, cells: Array) -> Array:
        """Turns contiguous bytes into the field `state` or `age`, in place."""
        flat, ages = cells.reshape(-1), np.uint8(self.ages)
        for band in bands(len(flat), 1):
            part = flat[band]
            if field == "state":
                part[:] = np.maximum(part, ages) - ages + (part > 0)
            else:
                part[:] = (np.maximum(part, 1) - np.uint8(1)) * (part <= ages)
        return cells


def palette(rule: LifeRule, ages: int, states: int) -> Palette:
    """A look for each byte."""
    colours = [rule.background, *gradient(rule.alive, ages), *gradient(rule.dying, states - 2)]
    return tuple(Look(colour, texture="plain") for colour in colours)
