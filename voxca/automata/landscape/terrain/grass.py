"""Which tone of grass grows where. It depends on the place alone, so burnt grass comes back as it was."""

import numpy as np

from voxca.automata.landscape.rule import LandscapeRule
from voxca.compute import threads
from voxca.compute.jit import hash_pair, inline, serial
from voxca.core.grid import Array

LandShape = tuple[int, int, int]
"""The seed, the height of the lowest ground, and the relief."""


def land_shape(rule: LandscapeRule, seed: int) -> LandShape:
    return seed, rule.scene.ground, rule.scene.relief


def tones_of(rule: LandscapeRule) -> Array:
    """The kinds of grass, from the lushest to the driest."""
    kinds = [kind for kind, name in enumerate(rule.kinds) if name == "grass"]
    return np.array(kinds[1:] or kinds, np.uint8)


def grass_on(rule: LandscapeRule, seed: int, heights: Array) -> Array:
    """The kind of grass for the top cell of each column [z, x]."""
    grass = np.empty(heights.shape, np.uint8)
    threads.in_runs(_fill, len(heights), 64, land_shape(rule, seed), tones_of(rule), heights, grass)
    return grass


@inline
def grass_at(shape: LandShape, tones: Array, x: int, y: int, z: int) -> int:
    return tones[exposure(shape, x, y, z) * len(tones) >> 8]


@inline
def exposure(shape: LandShape, x: int, y: int, z: int) -> int:
    """From 0 to 255: more on high ground, and in patches. There grass is drier, and snow lies longer."""
    seed, ground, relief = shape
    height = 192 * (y - ground) // (relief + 12) if relief else 60
    return min(max(30 + height + (_patches(seed, x, z, 5) + _patches(seed, x, z, 3) // 2) // 3, 0), 255)


@inline
def _patches(seed: int, x: int, z: int, shift: int) -> int:
    """Smooth noise from -128 to 127, in patches with a side of 2 ** shift."""
    side, total = 1 << shift, 0
    left, across, along = x >> shift, x & side - 1, z & side - 1
    for row in range(2):
        salt = hash_pair(hash_pair(seed, side), (z >> shift) + row)
        value = hash_pair(salt, left) % 256 * (side - across) + hash_pair(salt, left + 1) % 256 * across
        total += value * (along if row else side - along)
    return (total >> 2 * shift) - 128


@serial
def _fill(first: int, last: int, shape: LandShape, tones: Array, heights: Array, grass: Array) -> None:
    for z in range(first, last):
        for x in range(heights.shape[1]):
            grass[z, x] = grass_at(shape, tones, x, heights[z, x] - 1, z)
