"""A stroke of lightning."""

import numpy as np

from voxca.automata.landscape import draws
from voxca.automata.landscape.matter.traits import FREE
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.sandbox.codes import ALIGHT, KIND
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array

_ATTRACTION = 12
"""It hits the tallest thing within so many cells."""
_LIT = 3
"""The radius of what it lights."""
_BOLT = 72
"""Its length."""


def strike(forest: Forest, x: int, z: int) -> None:
    land, matter = forest.land, forest.rule.matter
    span = slice(-_ATTRACTION, _ATTRACTION + 1)
    offsets = np.mgrid[span, : land.size[1], span].reshape(3, -1).T
    away = np.square(offsets[:, ::2]).sum(axis=1)
    points = offsets + np.array([x, 0, z])
    solid = (land.traits_at(points) & FREE == 0) & (away <= _ATTRACTION**2)
    if not solid.any():
        return
    hit = points[solid][np.argmax(points[solid, 1] * (_ATTRACTION**2 + 1) - away[solid])]

    materials = [matter.materials[name] for name in matter.kinds]
    burns = np.array([each.flammability > 0 and each.burn_time > 0 for each in materials])
    offsets = np.indices(3 * [2 * _LIT + 1]).reshape(3, -1).T - _LIT
    near = hit + offsets[np.square(offsets).sum(axis=1) <= _LIT**2]
    lit = near[burns[land.codes_at(near) & KIND]]
    land.put(lit, land.codes_at(lit) | ALIGHT)
    bolt = hit + _zigzag(forest.draw(draws.BOLT, forest.generation, x, z))
    land.put(bolt[land.is_free(bolt)], forest.kind("bolt"))


def _zigzag(seed: int) -> Array:
    """The cells of a bolt, from above the cell that it hits."""
    heights = np.arange(_BOLT)
    x, z = ((hash_pair(seed ^ axis, (heights + 2 * axis) // 5) % 3 - 1) * (heights > 1) for axis in range(2))
    cells = np.stack([x.cumsum(), heights + 1, z.cumsum()], axis=1)
    return np.concatenate([cells, cells[:-1] + np.array([0, 1, 0])])
