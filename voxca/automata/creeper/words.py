"""The map as a back end keeps it: a word for each cell, with the terrain above the fluid's 24 bits."""

import numpy as np

from voxca.core.grid import Array

FULL = 1 << 12
"""The fluid that stands one cell high."""
FILM = FULL >> 7
"""A film is the least fluid that counts. Less is not drawn, and not shot at."""
TERRAIN_SHIFT = 24
MAX_TERRAIN = 255
FLUID_MASK = (1 << TERRAIN_SHIFT) - 1
"""Also the highest surface, terrain and fluid together. No flow takes a cell past it."""
RATE_BITS = 10
"""A rate is a whole number of 1024ths."""
BANDS = 10
"""The number of colours of ground."""
LEVELS = 25
"""The number of colours of depth, dry included."""
WETNESS = BANDS * np.searchsorted(
    np.arange(LEVELS - 1) ** 4 // 90 + np.arange(1, LEVELS), np.arange(4096), "right"
)
"""For each depth in films, what it adds to the ground's look. Shallow fluid gets most of the levels."""


def terrace_height(world_height: int) -> int:
    return min(max(world_height // 16, 1), 16)


def ground_looks(heights: Array, world_height: int) -> Array:
    """The look of dry ground at each height: a band for each terrace."""
    return 1 + np.minimum(np.maximum(heights - 1, 0) // terrace_height(world_height), BANDS - 1)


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
