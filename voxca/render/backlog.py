"""For the renderers that build geometry on the host: which bricks they have yet to fetch."""

import numpy as np

from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, ceil_div
from voxca.render.scenery import Scenery


class Backlog:
    """Its reader starts with an empty world. Bricks outside the box round the solid cells are never read."""

    def __init__(self, volume: Volume) -> None:
        self.volume = volume
        self.stale = np.zeros(volume.bricks[::-1], bool)
        self._in_bounds = np.zeros_like(self.stale)
        self._held = np.zeros_like(self.stale)
        """The bricks in which the reader may have solid cells."""
        self._seen = 0
        self._cursor = 0

    def update(self, scenery: Scenery) -> None:
        if self._seen == self.volume.version:
            return
        self.stale |= self.volume.changed_since(self._seen)
        self._seen = self.volume.version
        self._in_bounds[:] = False
        if box := scenery.brickmap and scenery.brickmap.bounds():
            self._in_bounds[tuple(slice(s.start // BRICK, ceil_div(s.stop, BRICK)) for s in box.slices)] = (
                True
            )
        self.stale &= self._in_bounds | self._held

    def take(self, most: int) -> tuple[Array, Array]:
        """Some stale bricks, as flat indices, and their cells. Each has its turn, however often others change."""
        waiting = np.flatnonzero(self.stale)
        bricks = np.roll(waiting, -np.searchsorted(waiting, self._cursor))[:most]
        self._cursor = bricks[-1] + 1
        self.stale.flat[bricks] = False
        self._held.flat[bricks] = self._in_bounds.flat[bricks]
        return bricks, self.volume.read_bricks(bricks)
