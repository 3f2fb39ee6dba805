"""Shows one channel as a heat map: a volume of its values, with a palette to match."""

import functools

import numpy as np

from voxca.automata.growth.engine import Engine
from voxca.automata.growth.paging import Pages
from voxca.compute.view import View
from voxca.compute.volume import Volume
from voxca.core.grid import Array
from voxca.core.look import Look, Palette, rgb

_RAMP = ("#2a2a8c", "#8a2fa0", "#e0503c", "#fca418", "#fff9b0")


@functools.cache
def _palette() -> Palette:
    # Faint values matter most in a rule, so they get more of the ramp.
    along = np.sqrt(np.arange(1, 256) / 255) * (len(_RAMP) - 1)
    ramps = [np.interp(along, range(len(_RAMP)), stops) for stops in zip(*map(rgb, _RAMP), strict=True)]
    colours = np.stack(ramps, axis=1).astype(np.uint8)
    return (
        Look("#101018"),
        *(Look(f"#{each.tobytes().hex()}", texture="plain", glow=0.4) for each in colours),
    )


class HeatMap:
    """It holds no memory, and costs nothing, until it is viewed."""

    def __init__(self, engine: Engine, pages: Pages) -> None:
        self._engine, self._pages = engine, pages
        self._volume: Volume | None = None
        self._channel = 0
        self._stale: Array = np.zeros(0, bool)

    def note(self, bricks: Array) -> None:
        """These bricks may have changed."""
        if self._volume is not None:
            self._stale[bricks] = True

    def view(self, channel: int) -> View:
        if self._volume is None or channel != self._channel:
            self.release()
            self._volume, self._channel = self._engine.device.volume(self._engine.size), channel
            self._stale = np.full(len(self._pages.table), self._pages.background[channel] != 0)
            self._stale[self._pages.resident] = True
        if len(bricks := np.flatnonzero(self._stale)):
            self._engine.show(bricks, self._pages.table[bricks], self._volume, channel)
            self._stale[:] = False
        return View(self._volume, _palette())

    def release(self) -> None:
        if self._volume is not None:
            self._volume.release()
            self._volume = None
