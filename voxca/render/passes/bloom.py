"""The glare round what is brighter than white: a blur of it at several widths."""

from typing import Any

import moderngl

from voxca.core.grid import ceil_div
from voxca.render.camera import Resolution
from voxca.render.gl.pixels import Image, pixel_pass
from voxca.render.gl.scope import GlScope

_FINEST, _COARSEST = 270, 12
"""Rows in the first image at most, and in the last at least. So the glare is as wide at any resolution."""
_WIDER_SHARE = 0.62


class Bloom(GlScope):
    def __init__(self, ctx: moderngl.Context, resolution: Resolution) -> None:
        super().__init__(ctx)
        self._stride = ceil_div(resolution[1], _FINEST)
        sizes = [(ceil_div(resolution[0], self._stride), ceil_div(resolution[1], self._stride))]
        while sizes[-1][1] >= 2 * _COARSEST:
            sizes.append((ceil_div(sizes[-1][0], 2), ceil_div(sizes[-1][1], 2)))
        self._down = [self.own(Image(ctx, size, "f2")) for size in sizes]
        self._up = [self.own(Image(ctx, size, "f2")) for size in sizes[:-1]]

    def glare(self, mean: dict[str, Any]) -> moderngl.Texture:
        """`mean` has the uniforms of mean.glsl, and the exposure."""
        pixel_pass(self.ctx, "post/bright.glsl").run(self._down[0], mean | {"stride": self._stride})
        blur, image = pixel_pass(self.ctx, "post/blur.glsl"), self._down[0].colour
        steps = [(smaller, larger, 1.0) for smaller, larger in zip(self._down[1:], self._down, strict=False)]
        steps += [(up, down, _WIDER_SHARE) for up, down in zip(self._up, self._down, strict=False)][::-1]
        for target, base, share in steps:
            blur.run(target, {"image": image, "base": base.colour, "share": share, "size": target.size})
            image = target.colour
        return image
