"""Bricks as the store holds them: whole cubes of bytes, with zeros past the edge of the world."""

import functools
from collections.abc import Iterator

import numpy as np

from voxca.compute.store.layout import CONSTANT_PAGES, PAGE_BYTES
from voxca.core.bricks import Bricks, brick_shape, clear_overhang
from voxca.core.grid import BRICK, Array, Size, brick_counts

CUBE = (BRICK, BRICK, BRICK)
VARIED = -1
_BATCH = 4096
"""Bricks moved to or from a back end at a time."""


def batches(count: int, step: int = _BATCH) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, count, step))


def constant_cubes(values: Array) -> Array:
    return np.repeat(values.astype(np.uint8), PAGE_BYTES).reshape(-1, *CUBE)


@functools.cache
def constant_pages() -> Array:
    return constant_cubes(np.arange(CONSTANT_PAGES))


def uniform_values(cubes: Array) -> Array:
    """For each cube, the value of all its cells, or VARIED."""
    words = cubes.reshape(len(cubes), PAGE_BYTES).view(np.uint64)
    first = cubes[:, 0, 0, 0]
    alike = (words == (first * np.uint64(0x0101010101010101))[:, None]).all(axis=1)
    return np.where(alike, first.astype(np.int32), VARIED)


def overhanging(size: Size, bricks: Array) -> Array:
    """Which of some bricks have cells past the edge of the world."""
    places = np.unravel_index(bricks, brick_counts(size)[::-1])
    return np.any([place == side // BRICK for place, side in zip(places, size[::-1], strict=True)], axis=0)


def cubes_of(field: Bricks, bricks: Array) -> Array:
    depth, height, width = brick_shape(field.shape)
    cubes = np.zeros((len(bricks), *CUBE), np.uint8)
    cubes[:, :depth, :height, :width] = field.blocks(bricks)
    clear_overhang(cubes, bricks, field.size)
    return cubes


def pages_needed(field: Bricks, size: Size) -> Array:
    """The bricks, ascending, that may not be uniform once their overhang is cleared."""
    filled = field.occupied() if any(side % BRICK for side in size) else field.index
    return np.union1d(field.index, filled[overhanging(size, filled)]) if len(filled) else filled
