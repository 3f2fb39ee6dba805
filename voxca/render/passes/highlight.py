"""Draws a stroke's cells as a ghost over the finished picture, so that aiming redraws nothing costly."""

import moderngl
import numpy as np

from voxca.core.grid import Box
from voxca.core.look import rgb
from voxca.render.camera import MapCamera, corners, vector
from voxca.render.gl.programs import blending, screen
from voxca.render.passes.canvas import Viewport
from voxca.render.passes.frame import Frame


def draw_highlight(frame: Frame, depth: moderngl.Texture, viewport: Viewport) -> None:
    """Blends `frame.settings.highlight` into the framebuffer in use."""
    stroke, ctx, size = frame.settings.highlight, frame.world.ctx, frame.world.size
    if stroke is None:
        return
    flat = isinstance(frame.camera, MapCamera)
    overhead = flat and frame.world.plane == "xz"
    start, end = (stroke.end, stroke.end) if stroke.shape == "fill" else (stroke.start, stroke.end)
    box = stroke.bounds((size[0], max(start[1], end[1]) + 1, size[1]) if overhead else size)
    if 0 in box.size:
        return
    uniforms = {
        "depths": depth,
        "corner": viewport[:2],
        "overhead": overhead,
        "stroke_start": start,
        "stroke_end": end,
        "stroke_low": box.low,
        "stroke_high": box.high,
        "stroke_radius": 1e6 if stroke.shape == "box" else 0 if stroke.shape == "fill" else stroke.radius,
        "tint": tuple(np.divide(rgb(frame.settings.highlight_colour), 255)),
    }
    ctx.scissor = _covered(frame, box, viewport)
    with blending(ctx, moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA):
        screen(ctx, "stage/highlight.frag", MAP=flat).run(frame.uniforms | uniforms)
    ctx.scissor = None


def _covered(frame: Frame, box: Box, viewport: Viewport) -> Viewport:
    """The pixels that the box may cover."""
    pixels = [frame.camera.project(vector(corner), frame.size) for corner in corners(box)]
    if None in pixels:
        return viewport
    left, top = np.clip(np.min(np.array(pixels), axis=0) - 2, 0, frame.size).astype(int).tolist()
    right, bottom = np.clip(np.max(np.array(pixels), axis=0) + 3, 0, frame.size).astype(int).tolist()
    return viewport[0] + left, viewport[1] + viewport[3] - bottom, right - left, bottom - top
