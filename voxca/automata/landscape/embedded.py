"""Height maps and models. They are kept in the rule, so that a save needs no other file."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from voxca.core.grid import Array
from voxca.core.packing import as_text, from_text
from voxca.core.rule import Colour, Data

MAP_SIDE = 2048
MODEL_SIDE = 512
HIGHEST = 2**16 - 1
"""In a height map, whose lowest is 0."""

_MapSide = Annotated[int, Field(ge=1, le=MAP_SIDE)]
_ModelSide = Annotated[int, Field(ge=1, le=MODEL_SIDE)]


class _Packed(Data):
    source: str | None = None
    """The file that it came from. Only the reader of a scene file follows it."""
    size: tuple[int, ...]
    cells: str = Field(repr=False)
    """With x changing fastest, compressed by zlib, in base 64."""

    dtype: ClassVar[str]

    @model_validator(mode="after")
    def _unpacks(self) -> Self:
        try:
            self.unpacked()
        except ValueError:
            raise ValueError("its cells are damaged; name its file again, as `source` alone") from None
        return self

    @classmethod
    def packed(cls, array: Array) -> dict[str, object]:
        """The keys that hold an array."""
        return {"size": array.shape[::-1], "cells": as_text(array.astype(cls.dtype).tobytes())}

    def unpacked(self) -> Array:
        length = math.prod(self.size) * np.dtype(self.dtype).itemsize
        return np.frombuffer(from_text(self.cells, length + 1), self.dtype).reshape(self.size[::-1])


class HeightMap(_Packed):
    """Its cells are [z, x], each as the step from the one before it, which compresses far better."""

    size: tuple[_MapSide, _MapSide]
    dtype = "<u2"

    @classmethod
    def packed(cls, array: Array) -> dict[str, object]:
        return super().packed(np.diff(array.astype(np.int32), prepend=0))

    def unpacked(self) -> Array:
        return super().unpacked().cumsum(axis=1, dtype=np.uint16)


class PackedModel(_Packed):
    """Its cells are [z, y, x]: 0, or the number of a colour from 1."""

    size: tuple[_ModelSide, _ModelSide, _ModelSide]
    colours: tuple[Colour, ...] = Field(min_length=1, max_length=255)
    dtype = "u1"

    def colour_counts(self) -> Counter[str]:
        """The cells of each colour that it uses."""
        return colour_counts(self.colours, np.bincount(self.unpacked().ravel(), minlength=256))


def colour_counts(colours: Iterable[str], counts: Array) -> Counter[str]:
    """`counts` has air first."""
    used: Counter[str] = Counter()
    for colour, count in zip(colours, counts[1:].tolist(), strict=False):
        used[colour.lower()] += count
    return +used
