"""Checks the numbers and arrays that a script hands to a world."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Point, Size
from voxca.core.rule import MAX_SIDE


def whole_number(value: Any, what: str, most: int, least: int = 0) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise VoxcaError(f"{what} must be a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def point(given: Any) -> Point:
    if np.shape(given) != (3,) or not (np.abs(given) < 2**20).all():
        raise VoxcaError(f"a point is three numbers (x, y, z) near the world, not {given!r}")
    x, y, z = np.floor(given).astype(int).tolist()
    return x, y, z


def full_size(size: Any, usual: Size, overhead: bool) -> Size:
    """One number is a square for a flat world and otherwise a cube; two are the family's flat plane."""
    sides = [whole_number(side, "a side", MAX_SIDE, 1) for side in (size if np.iterable(size) else [size])]
    _, height, depth = usual
    if len(sides) == 1:
        sides *= 2 if overhead or depth == 1 else 3
    if len(sides) == 2:
        sides = [sides[0], height, sides[1]] if overhead else [*sides, 1]
    if len(sides) != 3:
        raise VoxcaError(f"a size is one, two or three numbers, not {size!r}")
    return sides[0], sides[1], sides[2]


def array_of(values: ArrayLike, what: str, shape: tuple[int, ...], dtype: type[np.generic]) -> Array:
    """`values` as `dtype`, refused if that would change them by more than rounding."""
    array = np.asarray(values)
    if array.shape != shape:
        raise VoxcaError(f"{what} has shape {array.shape}, and this world needs {shape}, indexed [z, y, x]")
    if array.dtype.kind not in "biuf":
        raise VoxcaError(f"{what} must hold numbers, not {array.dtype}")
    with np.errstate(invalid="ignore", over="ignore"):
        converted = np.ascontiguousarray(array, dtype)
    if not (
        np.isfinite(converted).all() if converted.dtype.kind == "f" else np.array_equal(converted, array)
    ):
        raise VoxcaError(f"{what} holds values that do not fit {converted.dtype}; round or clip them first")
    return converted
