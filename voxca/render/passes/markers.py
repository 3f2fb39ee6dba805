"""Draws the world's bounds and a view's markers over the finished picture, in their order."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, get_args, get_type_hints

import moderngl
import numpy as np

from voxca.core.grid import Box, Size
from voxca.core.look import Marker, rgb
from voxca.render.camera import Camera, MapCamera, corners, vector
from voxca.render.gl.programs import assign, blending, raster_program
from voxca.render.passes.canvas import Viewport
from voxca.render.passes.frame import Frame

_SHAPES = get_args(get_type_hints(Marker)["shape"])
_PIECES = 4


def draw_markers(frame: Frame, depths: moderngl.Texture, viewport: Viewport) -> None:
    """Blends them into the viewport of the framebuffer in use."""
    uniforms = {"depths": depths, "viewport": viewport, "overhead": frame.world.plane == "xz"}
    if frame.settings.bounds and isinstance(frame.camera, Camera):
        _draw(frame, _edges(frame.world.size), uniforms | {"opacities": (0.5, 0.1)})
    if frame.world.markers:
        _draw(frame, frame.world.markers, uniforms | {"opacities": (1, 1)})


@functools.lru_cache(1)
def _edges(size: Size) -> list[Marker]:
    """Of the world's box, in pieces short enough to keep their width from end to end."""
    pairs = itertools.combinations(corners(Box((0, 0, 0), size)), 2)
    lines = [np.linspace(start, end, _PIECES + 1) for start, end in pairs if (start != end).sum() == 1]
    pieces = itertools.chain.from_iterable(map(itertools.pairwise, lines))
    return [Marker(vector(start), 0, "#ffffff", "line", vector(end)) for start, end in pieces]


def _draw(frame: Frame, markers: Sequence[Marker], uniforms: dict[str, Any]) -> None:
    ctx = frame.world.ctx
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
    assign(program, frame.uniforms | uniforms)
    buffer = ctx.buffer(np.array(rows, np.float32))
    quads = ctx.vertex_array(
        program, [(buffer, "3f 3f 1f 3f 1f/i", "start", "end", "radius", "colour", "shape")]
    )
    with blending(ctx, moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA):
        quads.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(rows))
    quads.release()
    buffer.release()
