"""Passes that compute every pixel of an image, and the images that they fill."""

import functools

import moderngl

from voxca.compute import compiler
from voxca.core.grid import ceil_div
from voxca.render.camera import Resolution
from voxca.render.gl.programs import Define, Screen, Uniforms, assign, has_compute, shader_source
from voxca.render.gl.scope import GlScope

TILE = (16, 8)
"""Pixels in a work group, unless a pass has its own. A tile's width is a multiple of 8."""


class Image(GlScope):
    """What a `PixelPass` fills: a colour for each pixel."""

    def __init__(self, ctx: moderngl.Context, size: Resolution, dtype: str = "f1") -> None:
        super().__init__(ctx)
        self.size = size
        self.colour: moderngl.Texture = self.texture(size, 4, dtype)
        self.textures = [self.colour]

    @functools.cached_property
    def target(self) -> moderngl.Framebuffer:
        return self.framebuffer(*self.textures)


class Pixels(Image):
    """An image that also keeps each pixel's distance from the camera."""

    def __init__(self, ctx: moderngl.Context, size: Resolution, dtype: str = "f1") -> None:
        super().__init__(ctx, size, dtype)
        self.depth: moderngl.Texture = self.texture(size, 1, "f4")
        self.textures.append(self.depth)
        self._scratch: Image | None = None

    def scratch(self, size: Resolution) -> Image:
        """An image of linear light for a pass on the way to these pixels. It is kept for the next time."""
        if self._scratch is None or self._scratch.size != size:
            self.free(self._scratch)
            self._scratch = self.own(Image(self.ctx, size, "f2"))
        return self._scratch

    @functools.cached_property
    def faces(self) -> moderngl.Framebuffer:
        """Where a rasteriser leaves the nearest faces."""
        return self.framebuffer(self.texture(self.size, 4, "f4"), depth=True)


class PixelPass:
    """Runs a file's `vec4 shade_pixel(ivec2 pixel, out float depth)` for each pixel, from the bottom left.

    It is a compute shader where there are any: a GPU made for computing runs fragments 30 times slower.
    """

    def __init__(
        self, ctx: moderngl.Context, name: str, tile: Resolution, defines: dict[str, Define]
    ) -> None:
        self._ctx, self._tile = ctx, tile
        self._runner: moderngl.ComputeShader | Screen
        defines = defines | {"COMPUTE": has_compute(ctx), "TILE_STRIPS": tile[0] // 8, "TILE_HEIGHT": tile[1]}
        source = shader_source(
            430 if has_compute(ctx) else 330, "stage/pixels.glsl", defines, body=f'#include "{name}"'
        )
        if has_compute(ctx):
            self._runner = compiler.compute_shader(ctx, name, source)
        else:
            vertex = shader_source(330, "stage/screen.vert", {})
            self._runner = Screen(ctx, compiler.program(ctx, name, vertex, source))

    def run(self, pixels: Image, uniforms: Uniforms, rows: range | None = None) -> None:
        width, rows = pixels.size[0], rows or range(pixels.size[1])
        if isinstance(self._runner, Screen):
            pixels.target.scissor = (0, rows.start, width, len(rows))
            pixels.target.use()
            self._ctx.enable_only(moderngl.NOTHING)
            self._runner.run(uniforms)
            return
        assign(
            self._runner,
            {**uniforms, "rows": (rows.start, rows.stop), "keeps_depth": len(pixels.textures) > 1},
        )
        for unit, texture in enumerate(pixels.textures):
            texture.bind_to_image(unit, read=False)
        self._runner.run(*map(ceil_div, (width, len(rows)), self._tile))
        self._ctx.memory_barrier()


@functools.cache
def pixel_pass(ctx: moderngl.Context, name: str, tile: Resolution = TILE, **defines: Define) -> PixelPass:
    return PixelPass(ctx, name, tile, defines)
