"""Sizes, points and boxes. All are (x, y, z) with y up; arrays are indexed [z, y, x]."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, int, int]
Point = tuple[int, int, int]

BRICK = 16
"""Side of the cubes in which worlds are paged, put to sleep, redrawn and saved."""


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def brick_counts(size: Size) -> Size:
    return ceil_div(size[0], BRICK), ceil_div(size[1], BRICK), ceil_div(size[2], BRICK)


def brick_places(bricks: Array, counts: Size) -> Array:
    """[n, 3]: the x, y and z, in bricks, of some flat indices."""
    return np.stack(np.unravel_index(bricks, counts[::-1])[::-1], axis=1)


def size_text(size: tuple[int, ...]) -> str:
    return "x".join(map(str, size))


def parse_size(text: str) -> tuple[int, ...] | None:
    """The whole numbers in text such as `256x128`, however it is typed; None if it is not a size."""
    words = re.split(r"[\sx,*\N{MULTIPLICATION SIGN}]+", text.strip().lower())
    return tuple(map(int, words)) if all(re.fullmatch(r"0*[1-9]\d{0,8}", word) for word in words) else None


class Box(NamedTuple):
    """The cells from `low` up to, but not including, `high`."""

    low: Point
    high: Point

    @property
    def size(self) -> Size:
        (x0, y0, z0), (x1, y1, z1) = self
        return max(x1 - x0, 0), max(y1 - y0, 0), max(z1 - z0, 0)

    @property
    def slices(self) -> tuple[slice, slice, slice]:
        (x0, y0, z0), (x1, y1, z1) = self
        return slice(z0, z1), slice(y0, y1), slice(x0, x1)

    def clipped(self, size: Size) -> "Box":
        def clip(point: Point) -> Point:
            x, y, z = (min(max(p, 0), side) for p, side in zip(point, size, strict=True))
            return x, y, z

        return Box(clip(self.low), clip(self.high))

    def union(self, other: "Box") -> "Box":
        x0, y0, z0 = map(min, self.low, other.low)
        x1, y1, z1 = map(max, self.high, other.high)
        return Box((x0, y0, z0), (x1, y1, z1))
