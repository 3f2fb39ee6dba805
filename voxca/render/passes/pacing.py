"""Chooses how finely to draw, from how long drawing has been taking."""

import math
from collections import deque

from voxca.render.camera import Resolution
from voxca.render.gl.pixels import TILE

BUDGET = 1 / 25
"""Seconds that a moving picture may take."""
STRIP_SECONDS = 0.015
_QUICK = 1 / 120
_COARSENESS = (1, 1.5, 2, 3, 4, 6, 8)


class Pacing:
    def __init__(self, hardware: bool) -> None:
        # Seconds a pixel. The least of the last few is used, since a compile can spoil any one of them.
        self._costs = deque([1e-9 if hardware else 3e-7], maxlen=3)
        self._coarseness: float = 1
        self._frames = 0

    def record(self, resolution: Resolution, seconds: float) -> None:
        self._costs.append(seconds / math.prod(resolution))

    def quick(self, size: Resolution) -> bool:
        """Whether a whole picture takes so little that more samples of it go unnoticed."""
        return self._seconds(size) < _QUICK

    def wants_timing(self, size: Resolution) -> bool:
        """Timing a frame makes the CPU wait for the GPU, so quick frames are timed only now and then."""
        self._frames += 1
        return self._frames % 60 == 2 or self._costs[-1] * math.prod(size) > _QUICK

    def moving_resolution(self, size: Resolution) -> Resolution:
        def fits(coarseness: float) -> bool:
            margin = 0.7 if coarseness < self._coarseness else 1  # so that it does not flicker between two
            return self._seconds(size) / coarseness**2 <= BUDGET * margin

        self._coarseness = next(filter(fits, _COARSENESS), _COARSENESS[-1])
        return math.ceil(size[0] / self._coarseness), math.ceil(size[1] / self._coarseness)

    def _seconds(self, size: Resolution) -> float:
        return min(self._costs) * math.prod(size)


class Strips:
    """Splits a slow sample into launches of a few rows, each of about the same time."""

    def __init__(self) -> None:
        self._pixels = 16384.0

    def next(self, first: int, resolution: Resolution) -> range:
        count = math.ceil(self._pixels / resolution[0] / TILE[1]) * TILE[1]
        return range(first, min(first + count, resolution[1]))

    def record(self, pixels: int, seconds: float) -> None:
        """It grows warily, since a strip of sky says little about the trees in the next."""
        affordable = pixels * STRIP_SECONDS / max(seconds, 1e-6)
        self._pixels = min(affordable, 1.25 * self._pixels, 1e8)
