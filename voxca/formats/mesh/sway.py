"""How far each vertex moves in the wind: 0 at the foot, rising along the branches to 1 at the tips."""

import itertools

import numpy as np

from voxca.core.grid import Array
from voxca.formats.searches import TOUCHING, UNREACHED, distances
from voxca.formats.solid import Solid

_PLANT = ("wood", "leaf")


def sway_weights(solid: Solid, corners: Array, bends: Array) -> Array:
    """For corners [n, 3] of a cropped solid's cells. `bends` says which are of what `bending` chose."""
    plant, size = bending(solid), solid.cells.size
    reach = distances(solid.cells, _roots(solid, plant), plant, TOUCHING)
    # Each point is worked out once, and has one weight, so that the faces round it stay joined.
    keys, inverse = np.unique(np.ravel_multi_index(tuple(corners.T), np.add(size, 1)), return_inverse=True)
    points = np.stack(np.unravel_index(keys, np.add(size, 1)), axis=1)
    nearest = np.full(len(points), UNREACHED)
    for step in itertools.product((0, 1), repeat=3):
        nearest = np.minimum(nearest, reach.at((points - step).clip(0, np.subtract(size, 1))))
    lengths = np.where(nearest == UNREACHED, points[:, 1], nearest)[inverse] * bends  # adrift: by its height
    return (lengths / max(lengths.max(), 1)).astype("<f4")


def bending(solid: Solid) -> Array:
    """For each value, whether it sways: wood and leaves, or everything where there are none."""
    plant = solid.table(lambda kind: kind.material in _PLANT, np.bool_)
    return plant if plant[solid.cells.values()].any() else solid.table(lambda _: True, np.bool_)


def _roots(solid: Solid, plant: Array) -> Array:
    """The cells, other than leaves, that stand on the floor or on ground."""
    stem = plant & solid.table(lambda kind: kind.material != "leaf", np.bool_)
    ground = ~plant & solid.table(lambda kind: not kind.clear, np.bool_)
    points = solid.points(stem)
    return points[(points[:, 1] == 0) | ground[solid.cells.at((points - (0, 1, 0)).clip(0))]]
