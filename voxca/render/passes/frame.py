"""One sample of a picture: its camera, settings and world, as the values that shaders read."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voxca.render.camera import AnyCamera, Camera, MapCamera, Resolution, Vector
from voxca.render.gl.programs import Define
from voxca.render.passes.sky import sky_uniforms
from voxca.render.registry import FLAT
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings

_SPIRAL_SAMPLES = 32
_PLASTIC = 1.324717957
"""Multiples of its reciprocal and of its square's fill a square evenly."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def is_linear(settings: Settings) -> bool:
    """Whether samples are linear light, to be tone mapped, and not the picture's own colours."""
    return settings.renderer != FLAT and settings.view == "lit"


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
    """Each sample after the first goes through another point of the pixel, the sun's disc and the lens."""
    rows: range | None = None
    """For a progressive renderer: those to draw, from the bottom."""
    moving_jitter: int = 0
    """Moves the point within the pixel as that many samples would, and nothing else."""

    @property
    def defines(self) -> dict[str, Define]:
        """What a shader that traces rays needs."""
        world, leaps = self.world, self.settings.brickmap
        dense = not leaps and world.mirrors["type"].table is None  # it matters only when every cell is read
        own = {"BRICKMAP": leaps, "DENSE": dense, "HAS_OUTSKIRTS": world.outskirts is not None}
        return world.defines | world.looks.defines | own

    @property
    def tile(self) -> Resolution:
        """The work group of a shader that traces rays.

        Rays mostly wait for memory, which a GPU hides by running many at once. With water or gas, NVIDIA's
        compiler gives each so many registers that few fit, unless the size of the group forbids it.
        Among leaves rays differ most in length, and a small group waits least for its slowest.
        """
        looks = self.world.looks
        if "NVIDIA" not in self.world.ctx.info["GL_VENDOR"]:
            return 8, 8
        return (32, 32) if looks.has_clear or looks.has_gas else (8, 4) if looks.has_leaves else (8, 8)

    @cached_property
    def uniforms(self) -> dict[str, Any]:
        """What the shared includes declare, for `programs.assign`."""
        settings, kept = self.settings, self.settings.kept(self.world.size)
        shared = self.world.uniforms | {
            "kept_low": kept.low,
            "kept_high": kept.high,
            "resolution": self.resolution,
            "transparent": settings.transparent,
        }
        if isinstance(self.camera, MapCamera):
            return shared | self._map(self.camera)
        sky = sky_uniforms(settings.backdrop, settings.sun_azimuth, settings.sun_elevation)
        light = {
            "sun": self._sun(sky["sun_middle"], sky["sun_radius"]),
            "shadows": settings.shadows,
            "sample_index": self.sample,
            "haze": self._haze(self.camera),
        }
        if outskirts := self.world.outskirts:
            light |= outskirts.uniforms(settings.shows_outskirts)
        return shared | sky | light | self._lens(self.camera)

    @property
    def jitter(self) -> tuple[float, float]:
        """A point within 0.5 of the origin, from an evenly spread sequence that starts there."""
        index = self.sample + self.moving_jitter
        return (0.5 + index / _PLASTIC) % 1 - 0.5, (0.5 + index / _PLASTIC**2) % 1 - 0.5

    @property
    def lens_radius(self) -> float:
        return self.settings.aperture / 200 * (self.settings.focus or 0)

    def _spiral(self, radius: float) -> tuple[float, float]:
        """A point in a disc. Samples wind out from its middle, so a few give less blur, not a stepped one."""
        radius *= math.sqrt(self.sample % _SPIRAL_SAMPLES / _SPIRAL_SAMPLES)
        return radius * math.cos(self.sample * _GOLDEN_ANGLE), radius * math.sin(self.sample * _GOLDEN_ANGLE)

    def _sun(self, middle: Vector, radius: float) -> tuple[float, ...]:
        if self.sample == 0:
            return middle
        facing, (x, y) = Camera.looking_at((0, 0, 0), middle), self._spiral(radius)
        sun = facing.forward + x * facing.right + y * facing.up
        return tuple(sun / np.linalg.norm(sun))

    def _gap(self, camera: Camera) -> float:
        """From the camera to the world's box."""
        sides = zip(camera.position, self.world.size, strict=True)
        return math.hypot(*(max(-at, at - side, 0) for at, side in sides))

    def _haze(self, camera: Camera) -> tuple[float, float]:
        """It starts at the world's box, however far off that is, and is thinner in a larger world."""
        gap, plain = self._gap(camera), self.settings.backdrop != "sky" or self.settings.transparent
        return gap, 0 if plain else self.settings.haze / (5 * max(self.world.size) + 2 * gap + 2000)

    def _map(self, camera: MapCamera) -> dict[str, Any]:
        """Pixel (x, y), from the bottom left, shows the point `map_origin + (x, y) * map_step`."""
        width, height = (shown / drawn for shown, drawn in zip(self.size, self.resolution, strict=True))
        x, y = self.jitter
        return {
            "map_origin": camera.point(((0.5 + x) * width, self.size[1] - (0.5 + y) * height), self.size),
            "map_step": (width / camera.zoom, -camera.downwards * height / camera.zoom),
        }

    def _lens(self, camera: Camera) -> dict[str, Any]:
        """See camera.glsl and project.glsl. It runs every frame, where plain numbers beat small arrays."""
        height = camera.span / 2 if camera.span else camera.slope
        width = height * self.size[0] / self.size[1]
        x, y = (2 * shift / side for shift, side in zip(self.jitter, self.resolution, strict=True))
        across = along = 0.0
        if camera.span:
            across, along, x, y = x * width, y * height, 0, 0
        elif self.settings.focus and self.rows is None:  # a path picks its own point of the lens
            across, along = self._spiral(self.lens_radius)
            x, y = x - across / (self.settings.focus * width), y - along / (self.settings.focus * height)
        right, up, forward = camera.basis
        axes = list(zip(right, up, forward, strict=True))
        middle = [f + x * width * r + y * height * u for r, u, f in axes]
        inverse = [part for r, u, f in axes for part in (r / width - x * f, u / height - y * f, f)]
        return {
            "eye": tuple(
                at + across * r + along * u for at, (r, u, _) in zip(camera.position, axes, strict=True)
            ),
            "lens": (*[r * width for r in right], *[u * height for u in up], *middle),
            "inverse_lens": tuple(inverse),
            "orthographic": bool(camera.span),
            # The further off the near plane, the finer the depth buffer; nothing is nearer than the box.
            "near": max(0.9 * self._gap(camera) / math.hypot(1, width, height), 0.05),
        }
