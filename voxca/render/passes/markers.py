"""Draws a view's markers over the finished picture, in their order."""

from typing import get_args, get_type_hints

import moderngl
import numpy as np

from voxca.core.look import Marker, rgb
from voxca.render.camera import MapCamera
from voxca.render.gl.programs import assign, blending, raster_program
from voxca.render.passes.frame import Frame

_SHAPES = get_args(get_type_hints(Marker)["shape"])


def draw_markers(frame: Frame) -> None:
    """Blends them into the viewport of the framebuffer in use."""
    ctx, markers = frame.world.ctx, frame.world.markers
    if not markers:
        return
    rows = [
        (
            *each.position,
            *(each.end or each.position),
            each.radius,
            *rgb(each.colour),
            _SHAPES.index(each.shape),
        )
        for each in markers
    ]
    codes = {shape.upper(): code for code, shape in enumerate(_SHAPES)}
    flat = isinstance(frame.camera, MapCamera)
    program = raster_program(ctx, "raster/marker.vert", "raster/marker.frag", MAP=flat, **codes)
    assign(program, frame.uniforms | {"overhead": frame.world.plane == "xz"})
    buffer = ctx.buffer(np.array(rows, np.float32))
    quads = ctx.vertex_array(
        program, [(buffer, "3f 3f 1f 3f 1f/i", "start", "end", "radius", "colour", "shape")]
    )
    with blending(ctx, moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA):
        quads.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(rows))
    quads.release()
    buffer.release()
