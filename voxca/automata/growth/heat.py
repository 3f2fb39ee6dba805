"""Shows one channel as a heat map: a volume of its values, with a palette to match."""

import functools

import numpy as np

from voxca.automata.growth.stepping import GrowthSystem
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.bricks import Bricks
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

    def __init__(self, system: GrowthSystem) -> None:
        self._system = system
        self._volume: PagedVolume | None = None
        self._shows: tuple[int, int] | None = None
        """The channel, and the count of the layers' resets, when the volume was last emptied."""
        self.outdated = True

    def view(self, channel: int) -> View:
        layers = self._system.layers
        self._volume = self._volume or PagedVolume(layers.scope, layers.size)
        if self._shows != (channel, layers.resets):
            self._volume.load(Bricks.full(layers.size[::-1], layers.background[channel]))
            self._shows, self.outdated = (channel, layers.resets), True
        if self.outdated:
            self._system.show_all(self._volume, channel, 1)
            self.outdated = False
        return View(self._volume, _palette())

    def hide(self) -> None:
        if self._volume is not None:
            self._volume.release()
        self._volume = self._shows = None
