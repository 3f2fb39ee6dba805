"""A view's outskirts, as the texture that ground.glsl reads.

Each row goes once round the world. The first has the heights of its edge, and each later one is further out,
by the square of its place, and smoother.
"""

from typing import Any

import moderngl
import numpy as np

from voxca.compute.view import Outskirts
from voxca.core.grid import Array, Size
from voxca.core.look import rgb
from voxca.render.gl.scope import GlScope
from voxca.render.scene.looks import linear

_ROWS = 16
_WIDTH, _LEAST_WIDTH = 4, 24
"""For each cell of their greatest height, and besides."""


class DrawnOutskirts(GlScope):
    def __init__(self, ctx: moderngl.Context, outskirts: Outskirts, size: Size) -> None:
        super().__init__(ctx)
        self.source, heights = outskirts, outskirts.heights
        width = _WIDTH * float(heights.max()) + _LEAST_WIDTH
        samples = width * (np.arange(_ROWS) / _ROWS) ** 2 * len(heights) / (2 * (size[0] + size[2]))
        rows = self.texture((len(heights), _ROWS), 1, "f4", _smoothed(heights, samples / 2))
        rows.repeat_x = True
        self._shown = {
            "outskirts": rows,
            "outskirts_size": (width, float(heights.max())),
            "ground_albedo": tuple(linear(np.divide(rgb(outskirts.colour), 255)).tolist()),
        }
        self._hidden = {"outskirts": rows, "outskirts_size": (width, 0)}

    def uniforms(self, shown: bool) -> dict[str, Any]:
        return self._shown if shown else self._hidden


def _smoothed(ring: Array, spreads: Array) -> Array:
    """A row for each spread: the ring, blurred by a Gaussian that is so many samples wide."""
    kept = np.exp(-2 * (np.pi * spreads[:, None] * np.fft.rfftfreq(len(ring))) ** 2)
    return np.fft.irfft(np.fft.rfft(ring) * kept, len(ring)).astype(np.float32)
