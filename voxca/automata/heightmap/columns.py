"""Strokes, masks and boxes of a 3D world, as they fall on the columns of its map."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxca.automata.dense import points_in
from voxca.core.grid import BRICK, Array, Size
from voxca.core.mask import Mask
from voxca.core.tools import Stroke


class Footprint(NamedTuple):
    """Some distinct columns."""

    x: Array
    z: Array

    def numbers(self, width: int) -> Array:
        """Their flat indices in a map."""
        return self.z.astype(np.int64) * width + self.x


def flattened(stroke: Stroke) -> Stroke:
    (x0, _, z0), (x1, _, z1) = stroke.start, stroke.end
    return replace(stroke, start=(x0, 0, z0), end=(x1, 0, z1))


def under_stroke(stroke: Stroke, size: Size) -> Iterator[Footprint]:
    """The columns that a stroke covers when seen from above, in batches."""
    for points in points_in(flattened(stroke).pieces((size[0], 1, size[2]))):
        yield Footprint(points[:, 0], points[:, 2])


def under_mask(mask: Mask) -> tuple[Footprint, Array, Array]:
    """The columns that a mask has cells in, the lowest y of those cells in each, and one past the highest."""
    brick, z, x = np.nonzero(mask.cells.any(axis=2))
    stacks, (x0, y0, z0) = mask.cells[brick, z, :, x], mask.origins()[brick].T
    numbers, column = np.unique((z0 + z) * mask.size[0] + x0 + x, return_inverse=True)
    low, high = np.full(len(numbers), mask.size[1]), np.zeros(len(numbers), np.int64)
    np.minimum.at(low, column, y0 + stacks.argmax(axis=1))
    np.maximum.at(high, column, y0 + BRICK - stacks[:, ::-1].argmax(axis=1))
    return Footprint(numbers % mask.size[0], numbers // mask.size[0]), low, high


def stack(heights: slice, start: Array, end: Array, top: Array | int, below: int) -> Array:
    """The cells [z, y, x] of a range of heights: `below` under `start`, `top` up to `end`, and then 0."""
    cells = np.zeros((start.shape[0], heights.stop - heights.start, start.shape[1]), np.uint8)
    for y in range(heights.start, min(heights.stop, end.max(initial=0))):
        cells[:, y - heights.start] = np.where(y < start, np.uint8(below), (y < end) * np.uint8(top))
    return cells
