"""Finds what is under a pixel."""

from typing import NamedTuple

import numpy as np

from voxca.core.grid import Point
from voxca.render.camera import Camera, Pixel
from voxca.render.gl.pixels import Pixels, pixel_pass
from voxca.render.passes.frame import Frame

_NORMALS = ((-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1))
"""By the face's code in hit.glsl."""


class Pick(NamedTuple):
    cell: Point
    """For the ground, y is -1, and x and z may be outside the world."""
    normal: Point
    """Of the face that was hit. It is zero in the slice view."""

    @property
    def ground(self) -> bool:
        return self.cell[1] < 0 and self.normal == (0, 1, 0)

    @property
    def beside(self) -> Point:
        """The empty cell before the face."""
        (x, y, z), (dx, dy, dz) = self
        return x + dx, y + dy, z + dz


def cast_ray(frame: Frame, pixel: Pixel) -> tuple[Pick, float] | None:
    """What one ray hits, and how far ahead of the camera that is. Returns None for the sky."""
    camera, ctx = frame.camera, frame.world.ctx
    assert isinstance(camera, Camera)
    direction = camera.ray(pixel, frame.size)
    ray = {"origin": tuple(camera.ray_origin(pixel, frame.size)), "direction": tuple(direction)}
    with Pixels(ctx, (1, 1), "f4") as probe:
        pixel_pass(ctx, "stage/pick.glsl", **frame.defines).run(probe, frame.uniforms | ray)
        x, y, z, face = np.frombuffer(probe.colour.read(), np.float32).astype(int).tolist()
        distance = np.frombuffer(probe.depth.read(), np.float32)[0]
    return (
        (Pick((x, y, z), _NORMALS[face]), float(distance * direction @ camera.forward)) if face >= 0 else None
    )
