"""How tall each column of a river stands, in cells."""

from typing import NamedTuple

import numpy as np

from voxca.automata.river.cells import CellKind, is_solid
from voxca.automata.river.drawing.countryside import Cover
from voxca.core.grid import Array, Size, ceil_div

_MOST_STEPS = 255
"""A world that is taller than this rises in steps of more than one cell."""


class Heights(NamedTuple):
    """Arrays [z, x]. A column is bank below `start`, and its own kind of cell, at least one, up to `end`."""

    start: Array
    end: Array

    @classmethod
    def of(cls, size: Size, cells: Array, terrain: Array, cover: Cover) -> "Heights":
        unit = ceil_div(size[1], _MOST_STEPS)
        steps = size[1] // unit
        ground, surface = (
            np.clip(np.rint((terrain + part) * steps), 1, steps).astype(np.uint16)
            for part in (cover.ground, cover.surface)
        )
        end = surface * np.uint16(unit)
        return cls(np.minimum(np.minimum(ground, surface - ~is_solid(cells)) * np.uint16(unit), end - 1), end)

    def counts(self, cells: Array, height: int) -> Array:
        """The cells of each type in the relief, without building it."""
        totals = np.bincount(cells.ravel(), (self.end - self.start).ravel(), len(CellKind)).astype(np.int64)
        totals[CellKind.BANK] += int(self.start.sum())
        totals[CellKind.AIR] = height * cells.size - int(self.end.sum())
        return totals


def terrain_for(size: Size, tops: Array, cells: Array, terrain: Array, cover: Cover) -> Array:
    """Terrain that makes each column `tops` cells tall. It is unchanged where that is so already."""
    unit = ceil_div(size[1], _MOST_STEPS)
    wanted = (tops / unit / (size[1] // unit) - cover.surface).astype(np.float32)
    return np.where(
        Heights.of(size, cells, terrain, cover).end // unit == np.rint(tops / unit), terrain, wanted
    )
