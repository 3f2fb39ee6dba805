"""The `Stage`: shows a world's view through any renderer, in a window or as an array."""

import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

import moderngl
import numpy as np

from voxca.compute import context
from voxca.compute.compiler import StillCompiling
from voxca.compute.view import View
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box
from voxca.render.camera import AnyCamera, Camera, MapCamera, Pixel, Resolution
from voxca.render.gl.scope import GlScope, spare_framebuffer
from voxca.render.passes.canvas import Canvas, Viewport
from voxca.render.passes.denoising import denoiser
from voxca.render.passes.frame import Frame, is_linear
from voxca.render.passes.highlight import draw_highlight
from voxca.render.passes.markers import draw_markers
from voxca.render.passes.pacing import STRIP_SECONDS, Pacing
from voxca.render.passes.sampler import Sampler
from voxca.render.picking import Pick, cast_ray
from voxca.render.registry import FLAT, renderer_type
from voxca.render.renderers.base import Renderer
from voxca.render.renderers.raymarch import Raymarch
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings

RESTING_SAMPLES = 32
"""Samples that a real-time picture at rest gathers, one a frame, where drawing is quick."""
RESTING_PATH_SAMPLES = 2048
SETTLE = 0.4
"""Seconds without a change after which a moving picture counts as at rest.

One that is said to have stopped waits a quarter of that, in case it is only a gap between two mouse events.
"""
POLL = 0.005
"""The most seconds that a step of a picture waits for another thread."""
_GUIDE_SAMPLES = 32
"""The most for the albedo and the normals that guide the denoiser."""
_Result = TypeVar("_Result")


class Stage:
    """Call `update`, then anything else, with the same settings. `slice` takes a `MapCamera`."""

    def __init__(self) -> None:
        self._ctx = context.current()
        self._hardware = context.is_hardware(self._ctx)
        self._scope = GlScope(self._ctx)
        self._world = self._scope.own(DrawnWorld(self._ctx))
        self._sampler = self._scope.own(Sampler(self._ctx))
        self._renderer: Renderer = self._scope.own(Raymarch(self._ctx))
        self._settings = Settings()
        self._pacing = Pacing(self._hardware)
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
        return self._sampler.frame.resolution if self._sampler.frame else None

    @property
    def samples(self) -> int:
        """How many the picture has gathered since it came to rest."""
        return self._sampler.samples

    def update(self, view: View, settings: Settings) -> None:
        """Catches up with a world. No other call touches the world's volumes."""
        context.current()
        if settings.renderer != self._settings.renderer:
            renderer = self._scope.own(renderer_type(settings.renderer)(self._ctx))
            self._scope.free(self._renderer)
            self._renderer, self._pacing = renderer, Pacing(self._hardware)
        self._settings = settings
        # To ask a real GPU whether any brick was marked costs more than a real-time picture does.
        exact = self._renderer.progressive or not self._hardware
        self._world.update(view, solid=settings.renderer != FLAT, exact=exact)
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
            with suppress(StillCompiling):  # what has been drawn so far is shown
                self.render(camera, settings, viewport[2:], moving)
            if self._sampler.canvas:
                self._show(camera, settings, framebuffer, viewport)

    def expect_change(self) -> None:
        """Says that the picture is not at rest, though nothing has changed yet."""
        self._changed_at = time.perf_counter()

    def render(self, camera: AnyCamera, settings: Settings, size: Resolution, moving: bool = False) -> None:
        """The costly half of `draw`: brings the stage's own texture up to date, or else refines it."""
        if self._world.is_lost:  # the last picture stays until the next update
            return
        still_for = time.perf_counter() - self._changed_at
        settings = replace(settings, highlight=None, highlight_colour="", bounds=False, exposure=0)
        wanted = (camera, settings, size, self._world.version)
        frame = Frame(self._world, camera, settings, size, size)
        if self._renderer.busy or wanted != self._drawn:
            if (moving or self._renderer.busy) and settings.renderer != FLAT:
                frame = replace(frame, resolution=self._pacing.moving_resolution(size))
            self._draw_first(frame, steadied=moving and self._drawn is not None and self._pacing.quick(size))
            self._drawn = None if self._renderer.busy else wanted
            self._changed_at = time.perf_counter()
        elif self.resolution != size:
            if still_for > (SETTLE if moving else SETTLE / 4):
                self._draw_first(frame)
        elif (still_for > SETTLE or not moving) and is_linear(settings):
            self._refine(size)

    def picture(
        self, camera: AnyCamera, settings: Settings, size: Resolution, samples: int = 1, denoise: bool = False
    ) -> Array:
        """uint8 [height, width, 3], top row first, or with `transparent`, RGBA. It waits for meshes."""
        return _completed(self.picture_in_steps(camera, settings, size, samples, denoise))

    def picture_in_steps(
        self, camera: AnyCamera, settings: Settings, size: Resolution, samples: int = 1, denoise: bool = False
    ) -> Generator[float, None, Array]:
        """`picture`, yielding the share done after each launch. Meanwhile the stage has no other use."""
        denoised = (yield from _on_thread(denoiser, 0)) if denoise and is_linear(settings) else None
        guides = []
        for view in ("albedo", "normals") if denoised else ():
            for _ in self._steps(camera, replace(settings, view=view), size, min(samples, _GUIDE_SAMPLES)):
                yield 0
            guides.append(self._mean())
        yield from self._steps(camera, settings, size, samples)
        cleaned = (yield from _on_thread(partial(denoised, self._mean(), *guides), 1)) if denoised else None
        with self._framebuffer_kept(), GlScope(self._ctx) as scope:
            if cleaned is not None:
                self._canvas.write_mean(cleaned)
            framebuffer = scope.framebuffer(scope.texture(size, 4, "f1"))
            self._show(camera, settings, framebuffer, (0, 0, *size))
            pixels = np.empty((size[1], size[0], 4 if settings.transparent else 3), np.uint8)
            framebuffer.read_into(pixels, components=pixels.shape[2])
        return _unmultiplied(pixels[::-1]) if settings.transparent else pixels[::-1].copy()

    def radiance(self, camera: Camera, settings: Settings, size: Resolution, samples: int = 1) -> Array:
        """float32 [height, width, 3], top row first: the mean linear light, before it is tone mapped."""
        _completed(self._steps(camera, settings, size, samples))
        return self._mean()[::-1, :, :3]

    def depth(self, camera: Camera, settings: Settings, size: Resolution) -> Array:
        """float32 [height, width], top row first: each pixel's distance to a surface, or infinity."""
        _completed(self._steps(camera, replace(settings, transparent=True, view="depth"), size, 1))
        distances = np.frombuffer(self._canvas.pixels.depth.read(), np.float32).reshape(size[::-1])[::-1]
        return np.where(distances < 1e20, distances, np.float32("inf"))

    def pick(self, camera: AnyCamera, pixel: Pixel, size: Resolution) -> Pick | None:
        """The cell or the ground under a pixel, or None for the sky."""
        if isinstance(camera, MapCamera):
            return Pick(camera.cell(pixel, size), (0, 0, 0))
        return hit[0] if (hit := self._cast(camera, pixel, size)) else None

    def focus_at(self, camera: Camera, pixel: Pixel, size: Resolution) -> float | None:
        """The `focus` that makes what is under a pixel sharp, or None for the sky."""
        return max(hit[1], 0.1) if (hit := self._cast(camera, pixel, size)) else None

    def occupied(self) -> Box | None:
        """The box round the solid cells, if there are any, as of the last `update` for a 3D renderer."""
        if self._world.brickmap is None or len(boxes := self.solid_boxes()) == 0:
            return None
        (x0, y0, z0), (x1, y1, z1) = boxes[:, 0].min(axis=0).tolist(), boxes[:, 1].max(axis=0).tolist()
        return Box((x0, y0, z0), (x1, y1, z1))

    def solid_boxes(self) -> Array:
        """A closer fit than `occupied`: the box round the solid cells of each brick, [n, low or high, 3]."""
        assert self._world.brickmap is not None
        boxes, outskirts = self._world.brickmap.boxes(), self._world.outskirts
        if outskirts and self._settings.shows_outskirts:  # what they bury is not worth framing
            boxes[..., 1] = np.maximum(boxes[..., 1], int(outskirts.source.heights.min()) - 1)
        return boxes

    def release(self) -> None:
        context.current()
        self._scope.release()

    def _cast(self, camera: Camera, pixel: Pixel, size: Resolution) -> tuple[Pick, float] | None:
        if self._world.is_lost:
            return None
        with self._framebuffer_kept():
            return cast_ray(Frame(self._world, camera, self._settings, size, size), pixel)

    def _focused(self, frame: Frame) -> Frame:
        """With no focus given, it is on the cell in the middle of the picture, or else on the world."""
        camera, settings, size = frame.camera, frame.settings, frame.size
        if not (isinstance(camera, Camera) and settings.aperture) or settings.focus:
            return frame
        hit, box = self._cast(camera, (size[0] / 2, size[1] / 2), size), self.occupied()
        middle = np.mean(box or Box((0, 0, 0), self._world.size), axis=0)
        ahead = hit[1] if hit and not hit[0].ground else (middle - camera.position) @ camera.forward
        return replace(frame, settings=replace(settings, focus=max(float(ahead), 1)))

    def _draw_first(self, frame: Frame, steadied: bool = False) -> None:
        if not self._pacing.wants_timing(frame.size):
            self._sampler.draw_first(self._renderer, frame, steadied)
            return
        self._ctx.finish()
        start = time.perf_counter()
        self._sampler.draw_first(self._renderer, frame, steadied)
        self._ctx.finish()
        self._pacing.record(frame.resolution, time.perf_counter() - start)

    def _refine(self, size: Resolution) -> None:
        sampler, began = self._sampler, time.perf_counter()
        assert sampler.frame is not None
        sampler.frame = self._focused(sampler.frame)
        if sampler.is_progressive(self._renderer):
            while sampler.samples < RESTING_PATH_SAMPLES and time.perf_counter() - began < STRIP_SECONDS / 2:
                sampler.refine(self._renderer)
        elif sampler.samples < RESTING_SAMPLES and self._pacing.quick(size):
            sampler.refine(self._renderer)

    def _steps(
        self, camera: AnyCamera, settings: Settings, size: Resolution, samples: int
    ) -> Generator[float, None, None]:
        """Draws a whole picture on the canvas. Between steps, the caller's framebuffer is in use."""
        if self.message:
            raise VoxcaError(self.message)
        self._drawn, sampler = None, self._sampler
        with self._framebuffer_kept():
            self._renderer.wait()
            sampler.start(frame := self._focused(Frame(self._world, camera, settings, size, size)))
            if not sampler.is_progressive(self._renderer):
                sampler.draw_first(self._renderer, frame)
                if samples == 1:
                    return
        while sampler.samples < samples:
            with self._framebuffer_kept():
                sampler.refine(self._renderer)
            yield (sampler.samples + self._canvas.rows / size[1]) / samples

    def _mean(self) -> Array:
        with self._framebuffer_kept():
            return self._canvas.read_mean()

    @property
    def _canvas(self) -> Canvas:
        assert self._sampler.canvas is not None
        return self._sampler.canvas

    def _show(
        self, camera: AnyCamera, settings: Settings, framebuffer: moderngl.Framebuffer, viewport: Viewport
    ) -> None:
        canvas, whole = self._canvas, framebuffer.viewport
        canvas.show(framebuffer, viewport, settings, bloom=self._world.looks.has_light)
        if self._world.markers or settings.bounds or settings.highlight:
            frame = Frame(self._world, camera, settings, viewport[2:], viewport[2:])
            with suppress(StillCompiling):
                draw_markers(frame, canvas.pixels.depth, viewport)
                draw_highlight(frame, canvas.pixels.depth, viewport)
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


def _on_thread(work: Callable[[], _Result], share: float) -> Generator[float, None, _Result]:
    """Yields `share` until the work is done, so that a window goes on drawing."""
    thread = ThreadPoolExecutor(1, "voxca-denoiser")
    running = thread.submit(work)
    thread.shutdown(wait=False)
    while wait([running], POLL).not_done:
        yield share
    return running.result()


def _completed(steps: Generator[float, None, _Result]) -> _Result:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def _unmultiplied(pixels: Array) -> Array:
    """Image files keep colours apart from their alpha."""
    alpha = pixels[..., 3:]
    colours = (pixels[..., :3] * np.uint16(255) + alpha // 2) // np.maximum(alpha, 1)
    return np.concatenate([np.minimum(colours, 255).astype(np.uint8), alpha], axis=-1)
