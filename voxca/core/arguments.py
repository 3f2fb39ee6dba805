"""Checks the numbers and arrays that a script hands to a world."""

import operator
import os
from collections.abc import Iterable
from contextlib import suppress
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Array, Point, Size
from voxca.core.rule import MAX_SIDE, DataT

_Value = TypeVar("_Value")


def instance(value: _Value, kind: Any, wanted: str) -> _Value:
    """`wanted` says what is needed and where to get one."""
    if not isinstance(value, kind):
        raise VoxcaError(f"{wanted}, not {value!r:.40}")
    return value


def path(value: _Value) -> _Value:
    return instance(value, str | os.PathLike, "a file's name is a string or a path")


def choice(value: Any, what: str, choices: Iterable[str]) -> str:
    names = list(choices)
    if not isinstance(value, str) or value not in names:
        raise unknown(what, value, names) if names else VoxcaError(f"this world has no {what}s")
    return value


def number(value: Any, what: str, least: float, most: float) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise VoxcaError(f"{what} must be from {least} to {most}, not {value!r:.40}")
    return float(value)


def whole_number(value: Any, what: str, most: int, least: int = 0) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise VoxcaError(f"{what} must be a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def options(table: type[DataT], given: dict[str, Any]) -> DataT:
    """Keyword arguments, whose names are known to be right, as a table."""
    try:
        return table.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name, cause = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        cause = "it needs more numbers" if fault["type"] == "missing" else cause[0].lower() + cause[1:]
        raise VoxcaError(f"{name} cannot be {given[name]!r:.60}: {cause}") from None


def point(given: Any) -> Point:
    with suppress(TypeError, ValueError):
        if np.shape(given) == (3,) and (np.abs(given) < 2**20).all():
            x, y, z = np.floor(given).astype(int).tolist()
            return x, y, z
    raise VoxcaError(f"a point is three numbers (x, y, z) near the world, not {given!r:.60}")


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
    try:
        array = np.asarray(values)
    except ValueError:
        raise VoxcaError(f"{what} has rows of different lengths; give an array of shape {shape}") from None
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
