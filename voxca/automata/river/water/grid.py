"""The shape of the river's arrays."""

from typing import NamedTuple

import numpy as np

from voxca.core.grid import Array

PAD = 2
"""Cells of bank round every array, so that no stencil needs a bounds check."""


class PaddedGrid(NamedTuple):
    """The cells inside the padding. Both sides are even, so that they pair up into coarser cells."""

    width: int
    depth: int

    @classmethod
    def holding(cls, width: int, depth: int) -> "PaddedGrid":
        return cls(width + width % 2, depth + depth % 2)

    @property
    def shape(self) -> tuple[int, int]:
        return self.depth + 2 * PAD, self.width + 2 * PAD

    @property
    def nbytes(self) -> int:
        """Of one array. Each has four bytes a cell."""
        return 4 * self.shape[0] * self.shape[1]

    def coarser(self) -> "PaddedGrid":
        return PaddedGrid.holding(self.width // 2, self.depth // 2)

    def padded(self, values: Array, fill: int = 0) -> Array:
        array = np.full(self.shape, fill, values.dtype)
        array[PAD : PAD + values.shape[0], PAD : PAD + values.shape[1]] = values
        return array
