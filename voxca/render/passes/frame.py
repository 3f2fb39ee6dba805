"""One picture's camera, settings and world, as the values that shaders read."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voxca.render.camera import AnyCamera, Camera, MapCamera, Resolution
from voxca.render.gl.programs import Define
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings

_SUN_RADIUS = 0.018
"""Radians. Wider than the real sun's, for softer shadows."""
_SUN_SAMPLES = 32
_PLASTIC = 1.324717957
"""Multiples of its reciprocal and of its square's fill a square evenly."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass(frozen=True)
class Frame:
    world: DrawnWorld
    camera: AnyCamera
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
        return self.world.defines | {"BRICKMAP": self.settings.brickmap}

    @cached_property
    def uniforms(self) -> dict[str, Any]:
        """What the shared includes declare, for `programs.assign`."""
        kept = self.settings.kept(self.world.size)
        shared = self.world.uniforms | {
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

    @property
    def _jitter(self) -> tuple[float, float]:
        """A point within 0.5 of the origin, from an evenly spread sequence that starts there."""
        return (0.5 + self.sample / _PLASTIC) % 1 - 0.5, (0.5 + self.sample / _PLASTIC**2) % 1 - 0.5

    def _sun(self) -> tuple[float, ...]:
        """Samples spiral out from the sun's middle, so a few give a sharper shadow, not a stepped one."""
        if self.sample == 0:
            return self.settings.sun
        facing = Camera.looking_at((0, 0, 0), self.settings.sun)
        radius = _SUN_RADIUS * math.sqrt(self.sample % _SUN_SAMPLES / _SUN_SAMPLES)
        angle = self.sample * _GOLDEN_ANGLE
        sun = facing.forward + radius * (math.cos(angle) * facing.right + math.sin(angle) * facing.up)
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
        """See camera.glsl and project.glsl. It runs every frame, where plain numbers beat small arrays."""
        height = camera.slope
        width = height * self.size[0] / self.size[1]
        x, y = (2 * shift / side for shift, side in zip(self._jitter, self.resolution, strict=True))
        right, up, forward = camera.basis
        axes = list(zip(right, up, forward, strict=True))
        middle = [f + x * width * r + y * height * u for r, u, f in axes]
        inverse = [(r / width - x * f, u / height - y * f, f) for r, u, f in axes]
        # The further off the near plane, the finer the depth buffer; nothing is nearer than the world's box.
        gaps = [max(-at, at - side, 0) for at, side in zip(camera.position, self.world.size, strict=True)]
        return {
            "eye": camera.position,
            "lens": (*[r * width for r in right], *[u * height for u in up], *middle),
            "inverse_lens": np.array(inverse, np.float32),
            "near": max(0.9 * math.hypot(*gaps) / math.hypot(1, width, height), 0.05),
        }
