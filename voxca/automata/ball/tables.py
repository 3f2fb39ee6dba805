"""The ball as tables of whole numbers, so that every back end makes the same cells.

A cell is solid where its three coordinates' terms add up to no more than a limit. A term is the squared
distance from the centre along one axis, plus a wave that travels along that axis.
"""

from dataclasses import dataclass

import numpy as np

from voxca.automata.ball.rule import BallRule
from voxca.core.grid import BRICK, Array, Size, ceil_div

_TURN = 4096
"""A wave's whole cycle."""
_MOST = 2**29
"""No term passes this, so three of them fit 32 bits."""


def _wave(phase: Array) -> Array:
    """Close to a sine, from -1024 to 1024: two arches of a parabola."""
    half = _TURN // 2
    along = phase % half
    return np.where(phase % _TURN < half, 1, -1) * (along * (half - along) // 1024)


@dataclass(frozen=True)
class BallTables:
    terms: Array
    """[axis, coordinate], padded to whole bricks with the last value."""
    stripes: Array
    """[y]: the type of a solid cell."""
    limit: int

    @classmethod
    def at(cls, rule: BallRule, size: Size, generation: int) -> "BallTables":
        shortest = min((side for side in size if side > 1), default=1)
        radius = min(max(round(2 * rule.radius * shortest), 1), 2**14)  # all lengths are in half cells
        height = round(2 * rule.ripple * radius**2)
        length = ceil_div(max(size), BRICK) * BRICK
        sides = np.array(size, np.int64)[:, None]
        offsets = 2 * np.minimum(np.arange(length), sides - 1) + 1 - sides
        travelled = generation % rule.period * _TURN // rule.period * np.array([[1], [-2], [1]])
        phases = offsets * round(rule.waves * _TURN) // (2 * radius) + travelled + [[0], [0], [_TURN // 3]]
        terms = np.minimum(offsets**2 + height * _wave(phases) // 1024, _MOST)
        stripes = np.clip((offsets[1] + radius) * len(rule.stripes) // (2 * radius), 0, len(rule.stripes) - 1)
        return cls(terms.astype(np.int32), (stripes + 1).astype(np.int32), radius**2)

    def packed(self, earlier: "BallTables | None") -> Array:
        """The terms, the stripes and the ranges in one array, as the kernel takes them."""
        return np.concatenate([self.terms.ravel(), self.stripes, self._ranges(earlier).ravel()])

    def _ranges(self, earlier: "BallTables | None") -> Array:
        """[least or most, axis, brick]: the terms' range in each layer of bricks, over both balls.

        A brick whose sums all fall on one side of the limit has not changed. With no `earlier`, none does.
        """
        if earlier is None:
            return np.multiply.outer([-_MOST, _MOST], np.ones_like(self.terms[:, ::BRICK])).astype(np.int32)
        both = np.stack([self.terms, earlier.terms]).reshape(2, 3, -1, BRICK)
        return np.stack([both.min(axis=(0, 3)), both.max(axis=(0, 3))])
