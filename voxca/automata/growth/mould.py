"""A shape that a tree grows inside. It is kept in the rule, so that the tree can always be grown again."""

import base64
import itertools
import math
import zlib
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from voxca.compute.hashing import hash_pair
from voxca.core.bricks import Bricks
from voxca.core.grid import Array, Size
from voxca.core.rule import Data

MAX_SIDE = 512
CHANNEL = "mould"
"""It holds the shape. Painting does not move its walls."""
WALL, BARE, CREEP = 255, 2, 1
"""Its value outside the shape, where leaves do not creep, and where they have crept."""
_BARE_SHARE = 0.05
"""Of the outline, from the bottom up: here the trunk is left to show."""
_CLUMP = 7
"""Cells from one clump of the surface to the next."""
_DEEPEST = 3
"""Of the hollows between clumps."""
_POCKET = 27
"""Leaves do not creep into fewer cells than this among the hollows, where they might be left floating."""

_Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]


class Mould(Data):
    size: tuple[_Side, _Side, _Side]
    cells: str
    """A bit for each cell in z, y, x order, compressed by zlib, in base 64."""
    seedlings: Annotated[tuple[tuple[int, int, int], ...], Field(min_length=1)]
    """Where it is planted: once in each of its pieces."""

    @model_validator(mode="after")
    def _unpacks(self) -> Self:
        try:
            self.unpacked()
        except (zlib.error, ValueError):
            raise ValueError("its cells are damaged; give the shape again, with --inside") from None
        return self

    @classmethod
    def of(cls, shape: Array, seedlings: list[list[int]]) -> Self:
        cells = base64.b64encode(zlib.compress(np.packbits(shape).tobytes())).decode()
        return cls.model_validate({"size": shape.shape[::-1], "cells": cells, "seedlings": seedlings})

    def unpacked(self) -> Array:
        """Booleans [z, y, x]."""
        count = math.prod(self.size)
        packed = zlib.decompressobj().decompress(base64.b64decode(self.cells), count // 8 + 1)
        return np.unpackbits(np.frombuffer(packed, np.uint8))[:count].view(bool).reshape(self.size[::-1])

    def shift(self, size: Size) -> tuple[int, int, int]:
        """It stands in the middle of the floor of a world of any size."""
        return size[0] // 2 - self.size[0] // 2, 0, size[2] // 2 - self.size[2] // 2

    def values(self, size: Size, seed: int) -> Bricks:
        """The channel's cells at the start."""
        from voxca.automata.growth.cpu.pieces import pieces_of

        shape = self.unpacked()
        values = np.where(shape, np.uint8(0), np.uint8(WALL))
        outline = np.cumsum(shape.any(axis=0).sum(axis=1))
        foot = np.s_[:, : np.searchsorted(outline, _BARE_SHARE * outline[-1])]
        values[foot][shape[foot]] = BARE
        values[_hollows(shape, seed)] = BARE
        pieces, _ = pieces_of(values == 0)
        values[(np.bincount(pieces.ravel()) < _POCKET)[pieces] & shape] = BARE
        return Bricks.pack(values).moved(self.shift(size), size, WALL)


def _hollows(shape: Array, seed: int) -> tuple[Array, ...]:
    """Cells near the surface that creeping leaves spare, so that they lie in ragged clumps."""
    depth, inner = np.zeros(shape.shape, np.uint8), shape
    for layer in range(1, _DEEPEST + 1):
        deeper = _eroded(inner)
        depth[inner & ~deeper & ~_eroded(~deeper, True)] = layer  # a part with no core keeps all its cells
        inner = deeper
    cells = np.argwhere(depth)
    nearest = np.full(len(cells), 3 * _CLUMP**2)
    for corner in itertools.product((0, 1), repeat=3):
        lattice = (cells + _CLUMP // 2) // _CLUMP + corner
        jitter = (_hash(lattice, seed)[:, None] >> (0, 8, 16) & 255) * _CLUMP >> 8
        nearest = np.minimum(nearest, (((lattice - 1) * _CLUMP + jitter - cells) ** 2).sum(axis=1))
    ragged = nearest + _hash(cells, seed) % _CLUMP
    return tuple(cells[ragged > 6 + _CLUMP * depth[*cells.T].astype(int)].T)


def _eroded(cells: Array, beyond: bool = False) -> Array:
    """Those whose six neighbours are set too."""
    padded, result = np.pad(cells, 1, constant_values=beyond), cells.copy()
    for axis, start in itertools.product(range(3), (0, 2)):
        result &= padded[
            tuple(slice(start, start - 2 or None) if a == axis else slice(1, -1) for a in range(3))
        ]
    return result


def _hash(cells: Array, seed: int) -> Array:
    return hash_pair(hash_pair(hash_pair(seed, cells[:, 0]), cells[:, 1]), cells[:, 2])
