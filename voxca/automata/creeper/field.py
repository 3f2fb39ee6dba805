"""The map as a back end keeps it: a word for each cell, with the terrain above the fluid's 24 bits."""

from typing import Protocol

import numpy as np

from voxca.compute.volume import Volume
from voxca.core.grid import Array

FULL = 1 << 12
"""The fluid that stands one cell high."""
FILM = FULL >> 7
"""Less fluid than this is not drawn, and not shot at."""
TERRAIN_SHIFT = 24
MAX_TERRAIN = 255
FLUID_MASK = (1 << TERRAIN_SHIFT) - 1
"""Also the highest surface, terrain and fluid together. No flow takes a cell past it."""
RATE_BITS = 10
"""A rate is a whole number of 1024ths."""
BANDS = 10
"""Colours of ground."""
LEVELS = 25
"""Colours of depth, dry included."""
DEPTH_LEVELS = np.searchsorted(
    np.arange(LEVELS - 1) ** 4 // 90 + np.arange(1, LEVELS), np.arange(4096), "right"
)
"""The level for each depth in films. Shallow fluid gets most of them."""


class Field(Protocol):
    """Cells are numbered z * width + x."""

    def read(self) -> Array:
        """Every word, [z, x]."""

    def write(self, words: Array) -> None: ...

    def take(self, cells: Array) -> Array: ...

    def put(self, cells: Array, words: Array) -> None:
        """No cell may be named twice."""

    def flow(self, rate: int, count: int) -> None: ...

    def draw_map(self) -> tuple[Volume, Volume]:
        """Each cell's look, and the height of its ground."""

    def draw_relief(self) -> Volume: ...

    def release(self) -> None: ...


def terrace_height(world_height: int) -> int:
    return min(max(world_height // 16, 1), 16)


def pack(terrain: Array, fluid: Array) -> Array:
    return terrain.astype(np.uint32) << TERRAIN_SHIFT | fluid.astype(np.uint32)


def terrain_of(words: Array) -> Array:
    return (words >> TERRAIN_SHIFT).view(np.int32)


def fluid_of(words: Array) -> Array:
    return (words & FLUID_MASK).view(np.int32)


def capacity(terrain: Array) -> Array:
    return FLUID_MASK - terrain.astype(np.int32) * FULL


def top_of(words: Array) -> Array:
    """The cells that terrain and fluid take up in a column."""
    return terrain_of(words) + (fluid_of(words) + (FULL - FILM)) // FULL


def pour(field: Field, cells: Array, amounts: Array | int, up_to: int = FLUID_MASK) -> int:
    """Adds to distinct cells, or takes from them, as far as each allows. Returns the change in the total."""
    words = field.take(cells)
    terrain, before = terrain_of(words), fluid_of(words)
    most = np.maximum(np.minimum(capacity(terrain), up_to), before)
    after = np.clip(before.astype(np.int64) + amounts, 0, most)
    field.put(cells, pack(terrain, after))
    return int((after - before).sum())
