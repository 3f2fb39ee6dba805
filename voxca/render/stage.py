"""The `Stage`: shows a world's view through any renderer, in a window or as an array."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import moderngl
import numpy as np

from voxca.compute import context
from voxca.compute.view import View
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box
from voxca.render.camera import AnyCamera, Camera, MapCamera, Pixel, Resolution
from voxca.render.gl.scope import GlScope, spare_framebuffer
from voxca.render.passes.canvas import Canvas, Viewport
from voxca.render.passes.frame import Frame
from voxca.render.passes.highlight import draw_highlight
from voxca.render.passes.markers import draw_markers
from voxca.render.passes.pacing import Pacing
from voxca.render.picking import Pick, pick
from voxca.render.registry import FLAT, renderer_type
from voxca.render.renderers.base import Renderer
from voxca.render.renderers.raymarch import Raymarch
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings

RESTING_SAMPLES = 32
"""Samples that a picture at rest gathers, one a frame, where drawing is quick."""
SETTLE = 0.4
"""Seconds without a change after which a moving picture counts as at rest.

One that is said to have stopped waits a quarter of that, in case it is only a gap between two mouse events.
"""


class Stage:
    """Call `update`, then anything else, with the same settings. `slice` takes a `MapCamera`."""

    def __init__(self) -> None:
        self._ctx = context.current()
        self._scope = GlScope(self._ctx)
        self._world = self._scope.own(DrawnWorld(self._ctx))
        self._settings = Settings()
        self._renderer: Renderer = self._scope.own(Raymarch(self._ctx))
        self._pacing = Pacing(context.is_hardware(self._ctx))
        self._canvas: Canvas | None = None
        self._drawn: object = None
        """What the canvas shows."""
        self._changed_at = 0.0

    @property
    def message(self) -> str | None:
        """Why the renderer has declined this world, if it has."""
        return self._renderer.message

    @property
    def nbytes(self) -> int:
        """Of its own textures and buffers. Those that it shares with a `gl` world are the world's."""
        return self._scope.nbytes

    @property
    def resolution(self) -> Resolution | None:
        """That of the last picture drawn, which may be coarser than its viewport."""
        return self._canvas.pixels.size if self._canvas else None

    def update(self, view: View, settings: Settings) -> None:
        """Catches up with a world. No other call touches the world's volumes."""
        context.current()
        if settings.renderer != self._settings.renderer:
            renderer = self._scope.own(renderer_type(settings.renderer)(self._ctx))
            self._scope.free(self._renderer)
            self._renderer, self._pacing = renderer, Pacing(context.is_hardware(self._ctx))
        self._settings = settings
        self._world.update(view, solid=settings.renderer != FLAT)
        self._renderer.update(view, self._world, settings)

    def draw(
        self,
        camera: AnyCamera,
        settings: Settings,
        framebuffer: moderngl.Framebuffer,
        viewport: Viewport,
        moving: bool = False,
    ) -> None:
        """Fills a viewport, and leaves `framebuffer` in use. While `moving`, a slow picture is coarser."""
        if min(viewport[2:]) > 0:
            self.render(camera, settings, viewport[2:], moving)
            self._show(camera, settings, framebuffer, viewport)

    def render(self, camera: AnyCamera, settings: Settings, size: Resolution, moving: bool = False) -> None:
        """The costly half of `draw`: brings the stage's own texture up to date, or else refines it."""
        still_for = time.perf_counter() - self._changed_at
        wanted = (camera, replace(settings, highlight=None, highlight_colour=""), size, self._world.version)
        if self._canvas is None or self._renderer.busy or wanted != self._drawn:
            coarse = (moving or self._renderer.busy) and settings.renderer != FLAT
            self._drawn = None if self._renderer.busy else wanted
            self._start(self._pacing.moving_resolution(size) if coarse else size)
            self._timed_sample(camera, settings, size)
            self._changed_at = time.perf_counter()
        elif self.resolution != size:
            if still_for > (SETTLE if moving else SETTLE / 4):
                self._start(size)
                self._timed_sample(camera, settings, size)
        elif (still_for > SETTLE or not moving) and self._refines(settings, size):
            self._sample(camera, settings, size)

    def picture(self, camera: AnyCamera, settings: Settings, size: Resolution, samples: int = 1) -> Array:
        """uint8 [height, width, 3], top row first, or with `transparent`, RGBA. It waits for meshes."""
        with self._offscreen(camera, settings, size, samples), GlScope(self._ctx) as scope:
            framebuffer = scope.framebuffer(scope.texture(size, 4, "f1"))
            self._show(camera, settings, framebuffer, (0, 0, *size))
            data = framebuffer.read(components=4)
        pixels = np.frombuffer(data, np.uint8).reshape(size[1], size[0], 4)[::-1]
        return _unmultiplied(pixels) if settings.transparent else pixels[..., :3].copy()

    def depth(self, camera: Camera, settings: Settings, size: Resolution) -> Array:
        """float32 [height, width], top row first: each pixel's distance to a solid cell, or infinity."""
        with self._offscreen(camera, replace(settings, transparent=True), size, 1) as canvas:
            distances = np.frombuffer(canvas.pixels.depth.read(), np.float32).reshape(size[::-1])[::-1]
        return np.where(distances < 1e20, distances, np.float32("inf"))

    def pick(self, camera: AnyCamera, pixel: Pixel, size: Resolution) -> Pick | None:
        """The cell or the ground under a pixel, or None for the sky."""
        if isinstance(camera, MapCamera):
            return Pick(camera.cell(pixel, size), (0, 0, 0))
        with self._framebuffer_kept():
            return pick(Frame(self._world, camera, self._settings, size, size), pixel)

    def occupied(self) -> Box | None:
        """The box round the solid cells, if there are any, as of the last `update` for a 3D renderer."""
        if self._world.brickmap is None or len(boxes := self.solid_boxes()) == 0:
            return None
        (x0, y0, z0), (x1, y1, z1) = boxes[:, 0].min(axis=0).tolist(), boxes[:, 1].max(axis=0).tolist()
        return Box((x0, y0, z0), (x1, y1, z1))

    def solid_boxes(self) -> Array:
        """A closer fit than `occupied`: the box round the solid cells of each brick, [n, low or high, 3]."""
        assert self._world.brickmap is not None
        return self._world.brickmap.boxes()

    def release(self) -> None:
        context.current()
        self._scope.release()

    def _refines(self, settings: Settings, size: Resolution) -> bool:
        unfinished = self._canvas is not None and self._canvas.samples < RESTING_SAMPLES
        return (
            unfinished and settings.renderer != FLAT and settings.view == "lit" and self._pacing.quick(size)
        )

    def _start(self, resolution: Resolution) -> None:
        if self._canvas is None or self.resolution != resolution:
            self._scope.free(self._canvas)
            self._canvas = None
            self._canvas = self._scope.own(Canvas(self._ctx, resolution))
        self._canvas.samples = 0

    def _sample(self, camera: AnyCamera, settings: Settings, size: Resolution) -> None:
        canvas = self._canvas
        assert canvas is not None
        renderer = Raymarch(self._ctx) if self.message else self._renderer
        canvas.before_sample()
        frame = Frame(self._world, camera, settings, size, canvas.pixels.size, canvas.samples)
        renderer.draw(frame, canvas.pixels)
        canvas.after_sample()

    def _timed_sample(self, camera: AnyCamera, settings: Settings, size: Resolution) -> None:
        if not self._pacing.wants_timing(size):
            self._sample(camera, settings, size)
            return
        self._ctx.finish()
        start = time.perf_counter()
        self._sample(camera, settings, size)
        self._ctx.finish()
        self._pacing.record(self.resolution or size, time.perf_counter() - start)

    def _show(
        self,
        camera: AnyCamera,
        settings: Settings,
        framebuffer: moderngl.Framebuffer,
        viewport: Viewport,
    ) -> None:
        assert self._canvas is not None
        whole = framebuffer.viewport
        framebuffer.use()
        self._canvas.show(viewport)
        frame = Frame(self._world, camera, settings, viewport[2:], viewport[2:])
        draw_markers(frame)
        draw_highlight(frame, self._canvas.pixels.depth, viewport)
        self._ctx.enable_only(moderngl.NOTHING)
        framebuffer.viewport = whole

    @contextmanager
    def _framebuffer_kept(self) -> Iterator[None]:
        previous = context.current().fbo
        try:
            yield
        finally:
            usable = previous is not None and not isinstance(previous.mglo, moderngl.InvalidObject)
            (previous if usable else spare_framebuffer(self._ctx)).use()

    @contextmanager
    def _offscreen(
        self, camera: AnyCamera, settings: Settings, size: Resolution, samples: int
    ) -> Iterator[Canvas]:
        if self.message:
            raise VoxcaError(self.message)
        with self._framebuffer_kept():
            self._renderer.wait()
            self._drawn = None
            self._start(size)
            for _ in range(samples):
                self._sample(camera, settings, size)
            assert self._canvas is not None
            yield self._canvas


def _unmultiplied(pixels: Array) -> Array:
    """Image files keep colours apart from their alpha."""
    alpha = pixels[..., 3:]
    colours = (pixels[..., :3] * np.uint16(255) + alpha // 2) // np.maximum(alpha, 1)
    return np.concatenate([np.minimum(colours, 255).astype(np.uint8), alpha], axis=-1)
