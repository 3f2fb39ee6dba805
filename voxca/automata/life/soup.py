"""Random starting states."""

from itertools import product

import numpy as np

from voxca.automata.dense import bands
from voxca.automata.life.rule import LifeScene
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array, Size


def soup(scene: LifeScene, size: Size, seed: int) -> Array:
    """The live cells [z, y, x] of a scene's opening."""
    alive = np.zeros(size[::-1], bool)
    sides = [min(scene.soup or side, side) for side in size]
    for index, place in enumerate(scene.places):
        corner = [int(share * (whole - side)) for share, whole, side in zip(place, size, sides, strict=True)]
        patch = alive[tuple(slice(low, low + side) for low, side in zip(corner, sides, strict=True))[::-1]]
        _add_patch(patch, scene, hash_pair(seed, index))
    return alive


def _add_patch(patch: Array, scene: LifeScene, seed: int) -> None:
    sides = patch.shape[::-1]
    # Coordinates are doubled, so that the middle is at 0 whether a side is odd or even.
    xs, ys, zs = (np.arange(1 - side, side, 2) for side in sides)
    for (layer, z), rows in product(enumerate(zs.tolist()), bands(len(ys), len(xs))):
        x, y = xs[None, :], ys[rows, None]
        if scene.symmetric:
            place = tuple(np.sort(np.abs(np.broadcast_arrays(x, y, z)), axis=0))
        else:
            place = (z + sides[2], y + sides[1], x + sides[0])
        inside = x * x + y * y + z * z <= max(sides) ** 2 if scene.shape == "ball" else True
        patch[layer, rows] |= sprinkle(seed, place, scene.density) & inside


def sprinkle(seed: int, place: tuple[Array | int, ...], density: float) -> Array:
    """True at a share `density` of all places."""
    z, y, x = place
    return hash_pair(hash_pair(hash_pair(seed, z), y), x) < int(density * 2**32)
