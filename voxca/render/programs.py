"""Compiles the files in `shaders/`, and runs them. A program is compiled once, and shared by all stages."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import moderngl
import numpy as np

from voxca.core import activity
from voxca.core.grid import BRICK, ceil_div
from voxca.core.resources import define_lines, device_source
from voxca.render.camera import Resolution

Define = int | float | str
Uniforms = Mapping[str, Any]
"""Values by name: numbers, tuples, arrays, textures, and buffers for uniform blocks."""

TILE = (8, 16)
"""Pixels in a work group."""
_TEXTURES = (moderngl.Texture, moderngl.Texture3D)


def has_compute(ctx: moderngl.Context) -> bool:
    return ctx.version_code >= 430


def _source(version: int, name: str, defines: Mapping[str, Define], **generated: str) -> str:
    constants = define_lines({"BRICK": BRICK, **defines})
    return f"#version {version} core\n{constants}{device_source('shaders', name, generated)}"


@functools.cache
def raster_program(ctx: moderngl.Context, vertex: str, fragment: str, **defines: Define) -> moderngl.Program:
    """GLSL 3.30, from two files in `shaders/`."""
    with activity.compiling(fragment):
        return ctx.program(_source(330, vertex, defines), _source(330, fragment, defines))


@functools.cache
def compute_program(ctx: moderngl.Context, name: str, **defines: Define) -> moderngl.ComputeShader:
    with activity.compiling(name):
        return ctx.compute_shader(_source(430, name, defines))


def assign(program: moderngl.Program | moderngl.ComputeShader, uniforms: Uniforms) -> None:
    """Sets those of `uniforms` that the program uses, and binds their textures. Set them in no other way."""
    if program.extra is None:
        program.extra = dict.fromkeys(program)
    assigned, unit = program.extra, 0  # setting a uniform is slow, so those that stay the same are skipped
    for name, value in uniforms.items():
        if name not in assigned:
            continue
        if isinstance(value, _TEXTURES):
            value.use(unit)
            value, unit = unit, unit + 1
        member: Any = program[name]
        if isinstance(value, moderngl.Buffer):
            value.bind_to_uniform_block(member.binding)
        elif isinstance(value, np.ndarray):
            member.write(value)
            assigned[name] = None
        elif value != assigned[name]:
            member.value = assigned[name] = value


@contextmanager
def blending(ctx: moderngl.Context, source: int, destination: int) -> Iterator[None]:
    """Blends what is drawn meanwhile, with these factors and no depth test."""
    ctx.enable_only(moderngl.BLEND)
    ctx.blend_func = source, destination
    yield
    ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
    ctx.disable(moderngl.BLEND)


class Screen:
    """A fragment shader, run over the whole viewport of the framebuffer in use."""

    def __init__(self, ctx: moderngl.Context, program: moderngl.Program) -> None:
        self._triangle = ctx.vertex_array(program, [])

    def run(self, uniforms: Uniforms) -> None:
        assign(self._triangle.program, uniforms)
        self._triangle.render(vertices=3)


@functools.cache
def screen(ctx: moderngl.Context, fragment: str, **defines: Define) -> Screen:
    return Screen(ctx, raster_program(ctx, "stage/screen.vert", fragment, **defines))


class Pixels:
    """What a `PixelPass` fills: a colour, and a distance from the camera, for each pixel."""

    def __init__(self, ctx: moderngl.Context, size: Resolution, dtype: str = "f1") -> None:
        self._ctx, self.size = ctx, size
        spare_framebuffer(ctx).use()
        self.colour = ctx.texture(size, 4, dtype=dtype)
        self.colour.repeat_x = self.colour.repeat_y = False
        self.depth = ctx.texture(size, 1, dtype="f4")
        self.framebuffer = ctx.framebuffer([self.colour, self.depth])
        self._faces: moderngl.Framebuffer | None = None

    def faces(self) -> moderngl.Framebuffer:
        """Where a rasteriser leaves the nearest faces."""
        if self._faces is None:
            texture = self._ctx.texture(self.size, 4, dtype="f4")
            self._faces = self._ctx.framebuffer(texture, self._ctx.depth_renderbuffer(self.size))
        return self._faces

    def release(self) -> None:
        release_framebuffer(self.framebuffer)
        release_framebuffer(self._faces)


@functools.cache
def spare_framebuffer(ctx: moderngl.Context) -> moderngl.Framebuffer:
    """One to leave in use: moderngl goes back to the last one used, and fails if that has been released."""
    return ctx.simple_framebuffer((1, 1))


def release_framebuffer(framebuffer: moderngl.Framebuffer | None) -> None:
    """Frees its attachments too."""
    if framebuffer is not None:
        if framebuffer.ctx.fbo is framebuffer:
            spare_framebuffer(framebuffer.ctx).use()
        for part in (framebuffer, *framebuffer.color_attachments, framebuffer.depth_attachment):
            if part is not None:
                part.release()


class PixelPass:
    """Runs a file's `vec4 shade_pixel(ivec2 pixel, out float depth)` for each pixel, from the bottom left.

    It is a compute shader where there are any: a GPU made for computing runs fragments 30 times slower.
    """

    def __init__(self, ctx: moderngl.Context, name: str, defines: dict[str, Define]) -> None:
        self._ctx = ctx
        self._runner: moderngl.ComputeShader | Screen
        defines = defines | {"COMPUTE": has_compute(ctx), "TILE_WIDTH": TILE[0], "TILE_HEIGHT": TILE[1]}
        source = _source(
            430 if has_compute(ctx) else 330, "stage/pixels.glsl", defines, body=f'#include "{name}"'
        )
        with activity.compiling(name):
            if has_compute(ctx):
                self._runner = ctx.compute_shader(source)
            else:
                self._runner = Screen(ctx, ctx.program(_source(330, "stage/screen.vert", {}), source))

    def run(self, target: Pixels, uniforms: Uniforms) -> None:
        if isinstance(self._runner, Screen):
            target.framebuffer.use()
            self._ctx.enable_only(moderngl.NOTHING)
            self._runner.run(uniforms)
            return
        assign(self._runner, uniforms)
        target.colour.bind_to_image(0, read=False)
        target.depth.bind_to_image(1, read=False)
        self._runner.run(*map(ceil_div, target.size, TILE))
        self._ctx.memory_barrier()


@functools.cache
def pixel_pass(ctx: moderngl.Context, name: str, **defines: Define) -> PixelPass:
    return PixelPass(ctx, name, defines)
