"""One picture's camera, settings and scenery, as the values that shaders read."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voxca.render.camera import Camera, MapCamera, Resolution
from voxca.render.programs import Define
from voxca.render.scenery import Scenery
from voxca.render.settings import Settings

_SUN_RADIUS = 0.03
"""Radians. Wider than the real sun's, for softer shadows."""


@dataclass(frozen=True)
class Frame:
    scenery: Scenery
    camera: Camera | MapCamera
    settings: Settings
    size: Resolution
    """Of the picture as it is shown. The camera's pixels are these."""
    resolution: Resolution
    """Of the picture as it is drawn, which may be coarser."""
    sample: int = 0
    """Each sample after the first goes through another point of the pixel, and of the sun's disc."""

    @property
    def defines(self) -> dict[str, Define]:
        """What the shared includes need."""
        return self.scenery.defines | {"BRICKMAP": self.settings.brickmap}

    @cached_property
    def uniforms(self) -> dict[str, Any]:
        """What the shared includes declare, for `programs.assign`."""
        kept = self.settings.kept(self.scenery.size)
        shared = self.scenery.uniforms | {
            "kept_low": kept.low,
            "kept_high": kept.high,
            "resolution": self.resolution,
            "sun": self._sun(),
            "shadows": self.settings.shadows,
            "transparent": self.settings.transparent,
        }
        if isinstance(self.camera, MapCamera):
            return shared | self._map(self.camera)
        return shared | self._lens(self.camera)

    def _offset(self, first: float, second: float) -> tuple[float, float]:
        """A point within 0.5 of the origin, from an evenly spread sequence that starts there."""
        return (0.5 + self.sample * first) % 1 - 0.5, (0.5 + self.sample * second) % 1 - 0.5

    @property
    def _jitter(self) -> tuple[float, float]:
        return self._offset(0.7548776662, 0.5698402910)

    def _sun(self) -> tuple[float, ...]:
        if self.sample == 0:
            return self.settings.sun
        facing = Camera.looking_at((0, 0, 0), self.settings.sun)
        across, up = self._offset(0.4142135624, 0.7320508076)
        sun = facing.forward + 2 * _SUN_RADIUS * (across * facing.right + up * facing.up)
        return tuple(sun / np.linalg.norm(sun))

    def _map(self, camera: MapCamera) -> dict[str, Any]:
        """Pixel (x, y), from the bottom left, shows the point `map_origin + (x, y) * map_step`."""
        width, height = (shown / drawn for shown, drawn in zip(self.size, self.resolution, strict=True))
        x, y = self._jitter
        return {
            "map_origin": camera.point(((0.5 + x) * width, self.size[1] - (0.5 + y) * height), self.size),
            "map_step": (width / camera.zoom, -camera.downwards * height / camera.zoom),
        }

    def _lens(self, camera: Camera) -> dict[str, Any]:
        half_width, half_height = camera.slope * self.size[0] / self.size[1], camera.slope
        x, y = (2 * shift / side for shift, side in zip(self._jitter, self.resolution, strict=True))
        across, up = camera.right * half_width, camera.up * half_height
        lens = np.array([across, up, camera.forward + x * across + y * up])
        # The further off the near plane, the finer the depth buffer; nothing is nearer than the world's box.
        gap = math.hypot(
            *(max(-p, p - s, 0) for p, s in zip(camera.position, self.scenery.size, strict=True))
        )
        return {
            "eye": camera.position,
            "lens": lens.astype(np.float32),
            "inverse_lens": np.linalg.inv(lens).astype(np.float32),
            "near": max(0.9 * gap / math.hypot(1, half_width, half_height), 0.05),
        }
