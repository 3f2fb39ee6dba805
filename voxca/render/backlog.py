"""For the renderers that build geometry on the host: which bricks they have yet to fetch."""

import numpy as np

from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array
from voxca.render.scenery import Scenery


class Backlog:
    """Its reader starts with an empty world. A brick that has stayed empty is never read."""

    def __init__(self, volume: Volume) -> None:
        self.volume = volume
        self.stale = np.zeros(volume.bricks[::-1], bool)
        self._occupied = np.zeros_like(self.stale)
        self._held = np.zeros_like(self.stale)
        """The bricks in which the reader has solid cells."""
        self._seen = 0
        self._cursor = 0

    def update(self, scenery: Scenery) -> None:
        if self._seen == self.volume.version:
            return
        self.stale |= self.volume.changed_since(self._seen)
        self._seen = self.volume.version
        assert scenery.brickmap is not None
        x, y, z = scenery.brickmap.boxes()[:, 0].T // BRICK
        self._occupied[:] = False
        self._occupied[z, y, x] = True
        self.stale &= self._occupied | self._held

    def take(self, most: int) -> tuple[Array, Array]:
        """Some stale bricks, as flat indices, and their cells. They take turns, so that none starves."""
        waiting = np.flatnonzero(self.stale)
        bricks = np.roll(waiting, -np.searchsorted(waiting, self._cursor))[:most]
        self._cursor = bricks[-1] + 1
        self.stale.flat[bricks] = False
        self._held.flat[bricks] = self._occupied.flat[bricks]
        return bricks, self.volume.read_bricks(bricks)
