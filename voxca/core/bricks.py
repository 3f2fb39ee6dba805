"""A [z, y, x] array stored as bricks, so that its size follows what it holds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from voxca.core.grid import BRICK, Array, ceil_div


def brick_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """An axis shorter than a brick is not padded."""
    return tuple(min(side, BRICK) for side in shape)


def split(array: Array) -> Array:
    """[z, y, x] to [brick, z, y, x], bricks in z, y, x order. Edge bricks repeat their last cells."""
    d, h, w = brick_shape(array.shape)
    padding = [(0, -side % step) for side, step in zip(array.shape, (d, h, w), strict=True)]
    padded = np.pad(array, padding, mode="edge")
    blocks = padded.reshape(padded.shape[0] // d, d, padded.shape[1] // h, h, -1, w)
    return blocks.transpose(0, 2, 4, 1, 3, 5).reshape(-1, d, h, w)


@dataclass(frozen=True)
class Bricks:
    shape: tuple[int, ...]
    fill: Array
    """[brick]: the value of every cell in a uniform brick."""
    index: Array
    """The other bricks, ascending."""
    data: Array
    """[len(index), z, y, x]: their cells. Those past the edge of the array mean nothing."""

    @classmethod
    def pack(cls, array: Array) -> "Bricks":
        blocks = split(array)
        bits = blocks.reshape(len(blocks), -1).view(f"u{array.itemsize}")  # -0.0 is not 0.0
        index = np.flatnonzero((bits != bits[:, :1]).any(axis=1)).astype(np.int32)
        return cls(array.shape, blocks[:, 0, 0, 0].copy(), index, blocks[index])

    @classmethod
    def zeros(cls, shape: tuple[int, ...], dtype: DTypeLike) -> "Bricks":
        fill = np.zeros(math.prod(ceil_div(side, BRICK) for side in shape), dtype)
        return cls(shape, fill, np.zeros(0, np.int32), np.zeros((0, *brick_shape(shape)), dtype))

    def blocks(self, bricks: Array) -> Array:
        """The cells [len(bricks), z, y, x] of the chosen bricks."""
        blocks = np.empty((len(bricks), *brick_shape(self.shape)), self.fill.dtype)
        blocks[:] = self.fill[bricks, None, None, None]
        stored = np.isin(bricks, self.index)
        blocks[stored] = self.data[np.searchsorted(self.index, bricks[stored])]
        return blocks

    def unpack(self) -> Array:
        nz, ny, nx = (ceil_div(side, BRICK) for side in self.shape)
        d, h, w = brick_shape(self.shape)
        padded = np.zeros((nz, d, ny, h, nx, w), self.fill.dtype)
        blocks = padded.transpose(0, 2, 4, 1, 3, 5)
        if self.fill.view(np.uint8).any():
            blocks[:] = self.fill.reshape(nz, ny, nx, 1, 1, 1)
        blocks[np.unravel_index(self.index, (nz, ny, nx))] = self.data
        depth, height, width = self.shape
        return np.ascontiguousarray(padded.reshape(nz * d, ny * h, nx * w)[:depth, :height, :width])

    @property
    def nbytes(self) -> int:
        return self.fill.nbytes + self.index.nbytes + self.data.nbytes
