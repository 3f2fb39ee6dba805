"""A shape that a tree grows inside. It is kept in the rule, so that the tree can always be grown again."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from voxca.core.grid import Array, Size
from voxca.core.packing import as_text, from_text
from voxca.core.rule import Data

MAX_SIDE = 512
CHANNEL = "mould"
"""It holds the shape. Painting does not move its walls."""
WALL, BARE, CREEP = 255, 2, 1
"""Its value outside the shape, where leaves do not creep, and where they have crept."""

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
        except ValueError:
            raise ValueError("its cells are damaged; give the shape again, with --inside") from None
        return self

    @classmethod
    def of(cls, shape: Array, seedlings: list[list[int]]) -> Self:
        cells = as_text(np.packbits(shape).tobytes())
        return cls.model_validate({"size": shape.shape[::-1], "cells": cells, "seedlings": seedlings})

    def unpacked(self) -> Array:
        """Booleans [z, y, x]."""
        count = math.prod(self.size)
        packed = from_text(self.cells, count // 8 + 1)
        return np.unpackbits(np.frombuffer(packed, np.uint8))[:count].view(bool).reshape(self.size[::-1])

    def shift(self, size: Size) -> tuple[int, int, int]:
        """It stands in the middle of the floor of a world of any size."""
        return size[0] // 2 - self.size[0] // 2, 0, size[2] // 2 - self.size[2] // 2
