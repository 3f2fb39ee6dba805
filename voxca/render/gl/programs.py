"""Compiles the files in `shaders/`, and runs them. A program is compiled once, and shared by all stages."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import moderngl

from voxca.compute import compiler
from voxca.core.grid import BRICK
from voxca.core.resources import define_lines, device_source

Define = int | float | str
Uniforms = Mapping[str, Any]
"""Values by name: numbers, tuples, textures, and buffers for uniform blocks."""

_MOST_GROUPS = 8192
"""Enough to fill a large GPU. A shader strides over whatever is left."""
_TEXTURES = (moderngl.Texture, moderngl.Texture3D)


def has_compute(ctx: moderngl.Context) -> bool:
    return ctx.version_code >= 430


def shader_source(version: int, name: str, defines: Mapping[str, Define], **generated: str) -> str:
    constants = define_lines({"BRICK": BRICK, **defines})
    return f"#version {version} core\n{constants}{device_source('shaders', name, generated)}"


@functools.cache
def raster_program(ctx: moderngl.Context, vertex: str, fragment: str, **defines: Define) -> moderngl.Program:
    """GLSL 3.30, from two files in `shaders/`."""
    return compiler.program(
        ctx, fragment, *(shader_source(330, name, defines) for name in (vertex, fragment))
    )


@functools.cache
def compute_program(ctx: moderngl.Context, name: str, **defines: Define) -> moderngl.ComputeShader:
    return compiler.compute_shader(ctx, name, shader_source(430, name, defines))


def assign(program: moderngl.Program | moderngl.ComputeShader, uniforms: Uniforms) -> None:
    """Sets those of `uniforms` that the program uses, and binds their textures. Set them in no other way."""
    if program.extra is None:
        program.extra = dict.fromkeys(program)
    assigned, unit = program.extra, 0  # setting a uniform is slow, so those that stay the same are skipped
    for name, last in assigned.items():
        value = uniforms.get(name, last)
        if value is last:
            continue
        kind = type(value)
        if kind in _TEXTURES:
            value.use(unit)
            value, unit = unit, unit + 1
        elif kind is moderngl.Buffer:
            value.bind_to_uniform_block(cast(moderngl.UniformBlock, program[name]).binding)
            continue
        if value != last:
            cast(moderngl.Uniform, program[name]).value = assigned[name] = value


@contextmanager
def blending(ctx: moderngl.Context, source: int, destination: int) -> Iterator[None]:
    """Blends what is drawn meanwhile, with these factors and no depth test."""
    ctx.enable_only(moderngl.BLEND)
    ctx.blend_func = source, destination
    try:
        yield
    finally:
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


def run_compute(ctx: moderngl.Context, name: str, groups: int, uniforms: Uniforms, **defines: Define) -> None:
    """Runs a compute shader over a line of work groups. Later commands see what it wrote."""
    program = compute_program(ctx, name, **defines)
    assign(program, uniforms)
    program.run(min(groups, _MOST_GROUPS))
    ctx.memory_barrier()
