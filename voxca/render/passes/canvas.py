"""The picture between being drawn and being shown: its samples, and their mean."""

import math

import moderngl
import psutil

from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import size_text
from voxca.render.camera import Resolution
from voxca.render.gl.pixels import Pixels
from voxca.render.gl.programs import blending, screen
from voxca.render.gl.scope import GlScope

Viewport = tuple[int, int, int, int]
"""Left, bottom, width and height, in a framebuffer's pixels."""


_PIXEL_BYTES = 56
"""At the most: a sample and its depth, a rasteriser's faces, the sum, and the copies that are read back."""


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
    def __init__(self, ctx: moderngl.Context, resolution: Resolution) -> None:
        _check_fits(ctx, resolution)
        super().__init__(ctx)
        self.pixels = self.own(Pixels(ctx, resolution))
        """The latest sample. Its colours are multiplied by their alpha."""
        self.samples = 0
        self._sum: moderngl.Framebuffer | None = None

    def before_sample(self) -> None:
        """A lone sample is shown as it is, so the sum starts only when a second is coming."""
        if self.samples == 1:
            self._sum = self._sum or self.framebuffer(self.texture(self.pixels.size, 4, "f4"))
            self._sum.clear()
            self._add()

    def after_sample(self) -> None:
        if self.samples > 0:
            self._add()
        self.samples += 1

    def show(self, viewport: Viewport) -> None:
        """Stretches the mean over a viewport of the framebuffer in use."""
        mean = self._sum.color_attachments[0] if self._sum and self.samples > 1 else self.pixels.colour
        self.ctx.viewport = viewport
        self.ctx.enable_only(moderngl.NOTHING)
        screen(self.ctx, "stage/copy.frag").run({"picture": mean, "gain": 1 / self.samples})

    def _add(self) -> None:
        assert self._sum is not None
        self._sum.use()
        with blending(self.ctx, moderngl.ONE, moderngl.ONE):
            screen(self.ctx, "stage/copy.frag").run({"picture": self.pixels.colour, "gain": 1.0})
