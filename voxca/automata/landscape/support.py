"""Lets go of the wood and leaf that is no tree's, once nothing holds it up."""

import numpy as np

from voxca.automata.landscape.land import Land, emptied
from voxca.automata.landscape.traits import BEARS, FALLS, LOOSE
from voxca.automata.sandbox import regions
from voxca.automata.sandbox.collapse import hanging
from voxca.automata.sandbox.exchange import FALLEN
from voxca.compute.store import cubes
from voxca.compute.store.marks import with_neighbours
from voxca.core.grid import Array
from voxca.core.mask import Mask


class Support:
    def __init__(self, land: Land) -> None:
        self._land, self._changed = land, land.watch()
        self._framed: set[int] = set()
        """The bricks that hold anything which could fall."""

    def check(self) -> None:
        land, changed = self._land, emptied(self._changed)
        framed = changed[land.hold_unowned(changed, FALLS)]
        self._framed.difference_update(changed.tolist())
        self._framed.update(framed.tolist())
        if not self._framed or not len(changed):
            return
        suspects = np.intersect1d(with_neighbours(land.size, changed), list(self._framed))
        bricks, loose = hanging(land.size, suspects, self._parts)
        points = Mask(land.size, bricks, loose).points()
        land.put(points, land.codes.at(points) | FALLEN)

    def _parts(self, bricks: Array) -> Array:
        land, parts = self._land, np.zeros((len(bricks), *cubes.CUBE), np.uint8)
        for rows in cubes.batches(len(bricks), 256):
            traits = land.traits[land.codes.blocks(bricks[rows])]
            parts[rows][traits & BEARS != 0] = regions.GROUND
            parts[rows][traits & LOOSE != 0] = regions.LOAD
            parts[rows][(traits & FALLS != 0) & (land.owners.blocks(bricks[rows]) == 0)] = regions.FRAME
        return parts
