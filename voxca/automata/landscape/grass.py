"""Which tone of grass grows where. It depends on the place alone, so burnt grass comes back as it was."""

import numpy as np

from voxca.automata.landscape.rule import LandscapeRule
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array


def grass_at(rule: LandscapeRule, seed: int, x: Array, y: Array, z: Array) -> Array:
    """The kind of grass for some cells. Its tones run from the lushest to the driest."""
    kinds = [kind for kind, name in enumerate(rule.kinds) if name == "grass"]
    tones = np.array(kinds[1:] or kinds, np.uint8)
    return tones[exposure(rule, seed, x, y, z) * len(tones) // 256]


def exposure(rule: LandscapeRule, seed: int, x: Array, y: Array, z: Array) -> Array:
    """From 0 to 255: more on high ground, and in patches. There grass is drier, and snow lies longer."""
    scene = rule.scene
    height = 192 * (y - scene.ground) // (scene.relief + 12) if scene.relief else 60
    return (30 + height + (_patches(seed, x, z, 32) + _patches(seed, x, z, 8) // 2) // 3).clip(0, 255)


def _patches(seed: int, x: Array, z: Array, side: int) -> Array:
    """Smooth noise from -128 to 127."""
    (left, across), (front, along) = np.divmod(x.astype(np.int64), side), np.divmod(z.astype(np.int64), side)

    def row(at: Array) -> Array:
        salt = hash_pair(hash_pair(seed, side), at)
        return hash_pair(salt, left) % 256 * (side - across) + hash_pair(salt, left + 1) % 256 * across

    return (row(front) * (side - along) + row(front + 1) * along) // side**2 - 128
