"""The picture between being drawn and being shown: its samples, and their mean."""

import math
from functools import cached_property
from typing import Any

import moderngl
import numpy as np
import psutil

from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import Array, ceil_div, size_text
from voxca.render.camera import Resolution
from voxca.render.gl.pixels import Image, Pixels, pixel_pass
from voxca.render.gl.programs import blending, has_compute, run_compute, screen
from voxca.render.gl.scope import GlScope
from voxca.render.passes.bloom import Bloom
from voxca.render.passes.frame import Frame
from voxca.render.passes.sky import sky_uniforms
from voxca.render.settings import Settings

Viewport = tuple[int, int, int, int]
"""Left, bottom, width and height, in a framebuffer's pixels."""

_GROUP = 256
_BLOOM_GAIN = 0.3
_PIXEL_BYTES = 80
"""At the most: a sample, its depth, a rasteriser's faces, the sum, the picture, and copies to read back."""


def _check_fits(ctx: moderngl.Context, resolution: Resolution) -> None:
    needed, available = _PIXEL_BYTES * math.prod(resolution), psutil.virtual_memory().available
    if max(resolution) > (limit := ctx.info["GL_MAX_TEXTURE_SIZE"]):
        cause = f"passes this GPU's limit of {limit} a side"
    elif needed > available:
        cause = f"needs {in_bytes(needed)}, and there is {in_bytes(available)}"
    else:
        return
    raise VoxcaError(f"a {size_text(resolution)} picture {cause}; choose a smaller resolution")


class Canvas(GlScope):
    """Samples are summed some rows at a time. A row with none in the sum shows the latest sample as it is."""

    def __init__(self, ctx: moderngl.Context, resolution: Resolution, linear: bool) -> None:
        _check_fits(ctx, resolution)
        super().__init__(ctx)
        self.linear = linear
        self.pixels = self.own(Pixels(ctx, resolution, "f2" if linear else "f1"))
        """The latest sample. Its colours are multiplied by their alpha."""
        self.samples = self.rows = 0
        """The whole samples in the sum, and the rows from the bottom that have one more."""
        self._mapped: tuple[int, float] | None = None
        """The rows summed in all, and the exposure, that the tone-mapped picture shows."""
        self._latest = self.pixels.colour
        self._steadied: list[Image] = []

    def restart(self) -> None:
        self.samples = self.rows = 0
        self._mapped, self._latest = None, self.pixels.colour

    def add(self, rows: range | None = None) -> None:
        """Adds the latest sample to the sum, or the next rows of it."""
        width, height = self.pixels.size
        rows = rows or range(height)
        uniforms = {"picture": self.pixels.colour, "gain": 1, "rows": (rows.start, rows.stop)}
        if has_compute(self.ctx):
            self._sum.color_attachments[0].bind_to_image(0)
            groups = ceil_div(width * len(rows), _GROUP)
            run_compute(
                self.ctx, "post/add.comp", groups, uniforms | {"first": not self.samples}, GROUP=_GROUP
            )
        else:
            self._sum.scissor = (0, rows.start, width, len(rows))
            self._sum.use()
            with blending(self.ctx, moderngl.ONE, moderngl.ONE if self.samples else moderngl.ZERO):
                screen(self.ctx, "stage/copy.frag").run(uniforms)
        self.samples, self.rows = self.samples + rows.stop // height, rows.stop % height

    def steady(self, frame: Frame, last: Frame) -> None:
        """Blends the latest sample with the one before, whose frame was `last`, if that was steadied too."""
        self._steadied = self._steadied or [
            self.own(Image(self.ctx, self.pixels.size, "f2")) for _ in range(2)
        ]
        before, after = self._steadied
        (x, y), (last_x, last_y) = frame.jitter, last.jitter
        uniforms = {
            "latest": self.pixels.colour,
            "depths": self.pixels.depth,
            "jitter": (x - last_x, y - last_y),
            "last_picture": before.colour if last.moving_jitter else self.pixels.colour,
            "last_eye": last.uniforms["eye"],
            "last_inverse_lens": last.uniforms["inverse_lens"],
        }
        pixel_pass(self.ctx, "post/reproject.glsl").run(after, frame.uniforms | uniforms)
        self._steadied, self._latest = [after, before], after.colour

    def read_mean(self) -> Array:
        """float32 [height, width, 4], bottom row first, of whole samples."""
        if self.samples == 0:
            self.add()
        sums = np.frombuffer(self._sum.color_attachments[0].read(), np.float32)
        return sums.reshape(*self.pixels.size[::-1], 4) / self.samples

    def write_mean(self, mean: Array) -> None:
        self._sum.color_attachments[0].write(np.ascontiguousarray(mean, np.float32))
        self.samples, self.rows, self._mapped = 1, 0, None

    def show(
        self, framebuffer: moderngl.Framebuffer, viewport: Viewport, settings: Settings, bloom: bool
    ) -> None:
        """Stretches the picture over a viewport, and leaves the framebuffer in use."""
        if self.linear:
            uniforms = {"picture": self._tone_mapped(settings, bloom), "gain": 1}
        else:
            uniforms = {"picture": self._mean["sum"], "gain": 1 / max(self.samples, 1)}
        framebuffer.use()
        self.ctx.viewport = viewport
        self.ctx.enable_only(moderngl.NOTHING)
        screen(self.ctx, "stage/copy.frag").run(uniforms)

    @property
    def _mean(self) -> dict[str, Any]:
        summed = self._sum.color_attachments[0] if self.samples or self.rows else self.pixels.colour
        return {"latest": self._latest, "sum": summed, "summed": (self.samples, self.rows)}

    def _tone_mapped(self, settings: Settings, bloom: bool) -> moderngl.Texture:
        sky = sky_uniforms(settings.backdrop, settings.sun_azimuth, settings.sun_elevation)
        height, exposure = self.pixels.size[1], 2**settings.exposure / sky["glow_brightness"]
        if self._mapped != (wanted := (self.samples * height + self.rows, exposure)):
            rows = None
            if self._mapped and self._mapped[1] == exposure and not bloom:  # only the new strip has changed
                first = self._mapped[0] % height
                rows = range(first, last) if (last := first + wanted[0] - self._mapped[0]) <= height else None
            uniforms = self._mean | {"exposure": exposure, "night": sky["night"]}
            uniforms["bloom_gain"] = _BLOOM_GAIN * bloom
            uniforms["bloom"] = self._bloom.glare(uniforms) if bloom else self.pixels.colour
            pixel_pass(self.ctx, "post/tone_map.glsl").run(self._picture, uniforms, rows)
            self._mapped = wanted
        return self._picture.colour

    @cached_property
    def _sum(self) -> Any:
        return self.framebuffer(self.texture(self.pixels.size, 4, "f4"))

    @cached_property
    def _picture(self) -> Image:
        return self.own(Image(self.ctx, self.pixels.size))

    @cached_property
    def _bloom(self) -> Bloom:
        return self.own(Bloom(self.ctx, self.pixels.size))
