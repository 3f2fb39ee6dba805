"""Draws the samples of one picture onto a canvas: the first, and then more for as long as it is wanted."""

import time
from dataclasses import replace

import moderngl

from voxca.render.camera import Camera
from voxca.render.gl.scope import GlScope
from voxca.render.passes.canvas import Canvas
from voxca.render.passes.frame import Frame, is_linear
from voxca.render.passes.pacing import Strips
from voxca.render.renderers.base import Renderer
from voxca.render.renderers.raymarch import Raymarch

_JITTERS = 16
"""A moving picture goes round this many points of each pixel."""


class Sampler(GlScope):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self.canvas: Canvas | None = None
        self.frame: Frame | None = None
        """That of the picture's first sample."""
        self._stand_in = Raymarch(ctx)
        self._strips = Strips()

    @property
    def samples(self) -> int:
        return self.canvas.samples if self.canvas else 0

    def is_progressive(self, renderer: Renderer) -> bool:
        return renderer.progressive and self.frame is not None and is_linear(self.frame.settings)

    def start(self, frame: Frame) -> Canvas:
        """Begins a picture, and draws nothing."""
        wanted = frame.resolution, is_linear(frame.settings)
        if self.canvas is None or (self.canvas.pixels.size, self.canvas.linear) != wanted:
            self.release()
            self.canvas = self.frame = None
            self.canvas = self.own(Canvas(self.ctx, *wanted))
        self.canvas.restart()
        self.frame = frame
        return self.canvas

    def draw_first(self, renderer: Renderer, frame: Frame, steadied: bool = False) -> None:
        """Begins a picture with a real-time sample. A `steadied` one is blended with the one before."""
        last = self.frame
        canvas = self.start(frame)
        drawing = self._real_time(renderer)
        if not (steadied and last and canvas.linear and _has_moved(last, frame)):
            drawing.draw(frame, canvas.pixels)
            return
        self.frame = replace(frame, moving_jitter=last.moving_jitter % _JITTERS + 1)
        drawing.draw(self.frame, canvas.pixels)
        canvas.steady(self.frame, last)

    def refine(self, renderer: Renderer) -> None:
        """Adds a sample, or for a progressive renderer a strip of one, which it waits for."""
        canvas, frame = self.canvas, self.frame
        assert canvas is not None and frame is not None
        frame = replace(frame, moving_jitter=0)
        if self.is_progressive(renderer):
            rows, began = self._strips.next(canvas.rows, frame.resolution), time.perf_counter()
            renderer.draw(replace(frame, sample=canvas.samples, rows=rows), canvas.pixels)
            canvas.add(rows)
            self.ctx.finish()
            self._strips.record(frame.resolution[0] * len(rows), time.perf_counter() - began)
            return
        if canvas.samples == 0:
            canvas.add()
        self._real_time(renderer).draw(replace(frame, sample=canvas.samples), canvas.pixels)
        canvas.add()

    def _real_time(self, renderer: Renderer) -> Renderer:
        return self._stand_in if renderer.message or renderer.progressive else renderer


def _has_moved(last: Frame, frame: Frame) -> bool:
    """Whether two frames show the same thing in the same way, from different places."""
    cameras = last.camera, frame.camera
    alike = replace(last, camera=frame.camera, moving_jitter=0) == frame
    return alike and cameras[0] != cameras[1] and all(isinstance(c, Camera) and not c.span for c in cameras)
