"""Random starting states."""

import numpy as np

from voxca.automata.life.rule import LifeScene
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array, Size


def soup(scene: LifeScene, size: Size, seed: int) -> Array:
    """The live cells [z, y, x] of a scene's opening."""
    alive = np.zeros(size[::-1], bool)
    sides = [min(scene.soup or side, side) for side in size]
    inside = alive[tuple(slice((n - m) // 2, (n + m) // 2) for n, m in zip(size, sides, strict=True))[::-1]]
    # Places are doubled, so that the middle is at 0 whether a side is odd or even.
    xs, ys, zs = (np.arange(1 - side, side, 2) for side in sides)
    x, y = xs[None, :], ys[:, None]
    for layer, z in zip(inside, zs.tolist(), strict=True):
        if scene.symmetric:
            place = tuple(np.sort(np.abs(np.broadcast_arrays(x, y, z)), axis=0))
        else:
            place = (z + sides[2], y + sides[1], x + sides[0])
        layer[:] = sprinkle(seed, *place, density=scene.density)
        if scene.shape == "ball":
            layer &= x * x + y * y + z * z <= max(sides) ** 2
    return alive


def sprinkle(seed: int, z: Array | int, y: Array | int, x: Array | int, density: float) -> Array:
    """True at a share `density` of all places."""
    return hash_pair(hash_pair(hash_pair(seed, z), y), x) < int(density * 2**32)
