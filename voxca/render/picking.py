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


def pick(frame: Frame, pixel: Pixel) -> Pick | None:
    """Casts one ray. Returns None for the sky."""
    assert isinstance(frame.camera, Camera)
    ctx = frame.world.ctx
    direction = tuple(frame.camera.ray(pixel, frame.size))
    with Pixels(ctx, (1, 1), "f4") as probe:
        pixel_pass(ctx, "stage/pick.glsl", **frame.defines).run(
            probe, frame.uniforms | {"direction": direction}
        )
        x, y, z, face = np.frombuffer(probe.colour.read(), np.float32).astype(int).tolist()
    return Pick((x, y, z), _NORMALS[face]) if face >= 0 else None
