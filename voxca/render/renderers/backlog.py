"""For the renderers that build geometry on the host: which bricks they have yet to fetch."""

import numpy as np

from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.scene.transfer import ChangeReader


class Backlog:
    """Its reader starts with an empty world. A brick that has stayed empty is never read."""

    def __init__(self, volume: Volume) -> None:
        self.volume = volume
        self.stale = np.zeros(0, int)
        """Flat indices, ascending."""
        self._changes = ChangeReader(volume)
        self._occupied = self.stale
        self._cursor = 0

    def update(self, world: DrawnWorld) -> None:
        if len(changed := self._changes.take()):
            assert world.brickmap is not None
            places = world.brickmap.boxes()[:, 0].T[::-1] // BRICK
            before, self._occupied = self._occupied, np.ravel_multi_index(places, self.volume.bricks[::-1])
            self.stale = np.union1d(self.stale, changed[np.isin(changed, np.append(before, self._occupied))])

    def take(self, most: int) -> tuple[Array, Array]:
        """Some stale bricks, and their cells. They take turns, so that none starves."""
        bricks = np.roll(self.stale, -np.searchsorted(self.stale, self._cursor))[:most]
        self._cursor = bricks[-1] + 1
        self.stale = np.setdiff1d(self.stale, bricks, assume_unique=True)
        return bricks, self.volume.read_bricks(bricks)
