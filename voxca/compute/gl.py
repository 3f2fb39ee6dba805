"""The `gl` back end: compute shaders, storage buffers, and volumes that are textures."""

import math
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import moderngl
import numpy as np

from voxca.compute import compiler, context, relay
from voxca.compute.device import MAX_GROUPS, SMALL, Buffer, DeviceKernel, Gpu, refusal, whole_vectors
from voxca.compute.source import KernelSource
from voxca.compute.volume import GpuVolume
from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import Array, Size, ceil_div, size_text
from voxca.core.resources import device_source

# The queries of GL_NVX_gpu_memory_info, which answer in kilobytes.
DEDICATED_MEMORY, TOTAL_MEMORY, FREE_DEDICATED_MEMORY = 0x9047, 0x9048, 0x9049
_STAGED = 1 << 26
"""Bytes that are sent at a time."""


def check_allocation(ctx: moderngl.Context, resource: Any, nbytes: int) -> None:
    """GL reports a failed allocation only through its error flag."""
    if (error := ctx.error) != "GL_NO_ERROR":
        resource.release()
        raise VoxcaError(f"the GPU could not allocate {in_bytes(nbytes)} ({error}); choose a smaller size")


@relay.now
def byte_texture(ctx: moderngl.Context, size: Size) -> moderngl.Texture | moderngl.Texture3D:
    """An uninitialised R8UI texture: 2D if the depth is 1, since 3D textures are limited to shorter sides."""
    flat = size[2] == 1
    limit = ctx.info["GL_MAX_TEXTURE_SIZE" if flat else "GL_MAX_3D_TEXTURE_SIZE"]
    if max(size) > limit:
        raise VoxcaError(
            f"a {size_text(size)} world passes this GPU's limit of {limit} a side; choose a smaller size"
        )
    ctx.clear_errors()
    texture = ctx.texture(size[:2], 1, dtype="u1") if flat else ctx.texture3d(size, 1, dtype="u1")
    check_allocation(ctx, texture, math.prod(size))
    texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
    return texture


class GlBuffer(Buffer):
    @relay.now
    def __init__(self, ctx: moderngl.Context, nbytes: int, content: Array | None = None) -> None:
        """With no content, it is uninitialised."""
        self.nbytes = nbytes
        if content is not None:
            self.handle = ctx.buffer(content)
            return
        ctx.clear_errors()
        self.handle = ctx.buffer(reserve=nbytes)
        check_allocation(ctx, self.handle, nbytes)

    @relay.later
    def write(self, array: Array, offset: int = 0) -> None:
        if array.size:
            # On NVIDIA a direct write can overtake, or be missed by, kernels that are queued. A copy cannot.
            ctx, content = self.handle.ctx, np.ascontiguousarray(array).reshape(-1).view(np.uint8)
            for start in range(0, len(content), _STAGED):
                staging = ctx.buffer(content[start : start + _STAGED], dynamic=True)
                ctx.copy_buffer(self.handle, staging, write_offset=offset + start)
                staging.release()

    @relay.now
    def read_into(self, array: Array, offset: int) -> None:
        # Mapping a copy of just these bytes is three times as fast on NVIDIA as mapping the buffer.
        ctx = self.handle.ctx
        staging = ctx.buffer(reserve=array.nbytes, dynamic=True)
        ctx.copy_buffer(staging, self.handle, array.nbytes, read_offset=offset)
        staging.read_into(array)
        staging.release()

    @relay.later
    def copy_from(self, source: Buffer) -> None:
        assert isinstance(source, GlBuffer)
        self.handle.ctx.copy_buffer(self.handle, source.handle, min(self.nbytes, source.nbytes))

    @relay.later
    def clear(self) -> None:
        # moderngl's own clear maps the buffer. Instead, double a run of zeros on the device.
        done = min(self.nbytes, 1 << 16)
        self.write(np.zeros(done, np.uint8))
        while done < self.nbytes:
            self.handle.ctx.copy_buffer(self.handle, self.handle, min(done, self.nbytes - done), 0, done)
            done *= 2

    @relay.later
    def release(self) -> None:
        self.handle.release()


class GlVolume(GpuVolume):
    def __init__(self, device: "Gl", size: Size) -> None:
        self.texture = byte_texture(device.ctx, size)
        super().__init__(device, size)
        device.kernel("volume/clear.c")((ceil_div(size[0], 64), ceil_div(size[1], 16), size[2]), cells=self)

    @relay.now
    def read(self) -> Array:
        array = np.empty(self.size[::-1], np.uint8)
        self.texture.read_into(array)
        return array

    def write(self, array: Array) -> None:
        relay.later(self.texture.write)(np.ascontiguousarray(array, np.uint8))
        self.touch_all()

    @relay.later
    def release(self) -> None:
        self.texture.release()
        super().release()


class _Program(NamedTuple):
    shader: moderngl.ComputeShader
    uniforms: list[tuple[str, moderngl.Uniform]]
    settings: set[tuple[moderngl.Uniform, bytes]]
    """What the uniforms were last set to. Setting them all takes longer than a launch does."""


def _packed(uniform: moderngl.Uniform, value: Any) -> bytes:
    layout = uniform.fmt  # type: ignore[attr-defined]
    return struct.pack(layout, *value) if uniform.dimension > 1 else struct.pack(layout, value)


class GlKernel(DeviceKernel):
    def __init__(self, ctx: moderngl.Context, source: KernelSource) -> None:
        super().__init__(source)
        self._ctx = ctx
        self._buffers = source.buffers
        self._programs: dict[tuple[bool, ...], _Program] = {}

    def _text(self, flat: tuple[bool, ...]) -> str:
        x, y, z = self.source.group
        lines = [f"layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"]
        for binding, (kind, type_, name, _) in enumerate(self._buffers):
            access = "restrict readonly" if kind == "readonly" else "restrict"
            lines.append(
                f"layout(std430, binding = {binding}) {access} buffer {name}_ {{ {type_} {name}[]; }};"
            )
        for kind, type_, name, length in self.source.arguments:
            if kind == "scalar":
                lines.append(f"uniform {type_} {name};")
            elif kind == "shared":
                lines.append(f"shared {type_} {name}[{length}];")
        for unit, name in enumerate(self.source.volumes):
            lines += [
                f"layout(r8ui, binding = {unit}) uniform restrict uimage{2 if flat[unit] else 3}D {name};",
                f"#define {name}_at(x, y, z) {'ivec2(x, y)' if flat[unit] else 'ivec3(x, y, z)'}",
                f"layout(std430, binding = {len(self._buffers) + unit})",
                f"buffer {name}_ {{ uint {name}_stamps[]; }};",
                f"uniform ivec3 {name}_size; uniform uint {name}_version;",
            ]
        prelude = device_source("kernels", "prelude/glsl.h")
        return "\n".join(["#version 430", self.source.defines, *lines, prelude, self.source.body])

    @property
    def compiled(self) -> bool:
        return bool(self._programs)

    def _build(self, flat: tuple[bool, ...]) -> _Program:
        """For volumes that are 2D where `flat` says so."""
        try:
            shader = compiler.compute_shader(self._ctx, self.source.name, self._text(flat))
        except moderngl.Error as error:
            raise refusal("gl", f"build {self.source.name}", error) from error
        members = [(name, shader[name]) for name in shader if name not in self.source.volumes]
        uniforms = [(name, each) for name, each in members if isinstance(each, moderngl.Uniform)]
        return _Program(shader, uniforms, set())

    def _prepare(self, groups: tuple[int, int, int], arguments: dict[str, Any]) -> Callable[[], None]:
        volumes: list[GlVolume] = [arguments[name] for name in self.source.volumes]
        flat = tuple(volume.flat for volume in volumes)
        buffers = [arguments[argument.name].handle for argument in self._buffers]
        for name, volume in zip(self.source.volumes, volumes, strict=True):
            assert isinstance(volume.stamps, GlBuffer)
            buffers.append(volume.stamps.handle)
            arguments |= {f"{name}_size": volume.size, f"{name}_version": volume.version}
        arguments["group_count"] = groups[0] * groups[1]
        if (rows := ceil_div(groups[0], MAX_GROUPS)) > 1:
            groups = (ceil_div(groups[0], rows), rows, 1)

        # moderngl's wrappers would double the cost of binding.
        bindings = [(buffer.mglo.bind_to_storage_buffer, number) for number, buffer in enumerate(buffers)]
        program: _Program | None = None
        wanted: set[tuple[moderngl.Uniform, bytes]] = set()

        def launch() -> None:
            nonlocal program, wanted
            if first := flat not in self._programs:
                self._programs[flat] = self._build(flat)
                self._ctx.clear_errors()
            if program is not self._programs[flat]:
                program = self._programs[flat]
                wanted = {(uniform, _packed(uniform, arguments[name])) for name, uniform in program.uniforms}
            for bind, number in bindings:
                bind(number, 0, -1)
            for unit, volume in enumerate(volumes):
                volume.texture.bind_to_image(unit)
            if changes := wanted - program.settings:
                for uniform, value in changes:
                    uniform.write(value)
                program.settings.clear()
                program.settings.update(wanted)
            program.shader.run(*groups)
            self._ctx.memory_barrier()
            # Reading the error flag waits for the driver's thread, so only a program's first launch does it.
            if first and (error := self._ctx.error) != "GL_NO_ERROR":
                self.release()
                raise refusal("gl", f"run {self.source.name}", error)

        queued = relay.later(launch)
        if flat in self._programs:
            return queued
        return lambda: queued() if flat in self._programs else relay.now(launch)()  # the driver may refuse it

    @relay.later
    def release(self) -> None:
        while self._programs:
            self._programs.popitem()[1].shader.release()


class Gl(Gpu):
    name = "gl"

    @relay.now
    def __init__(self) -> None:
        super().__init__()
        self.ctx = context.current()
        renderer = self.ctx.info["GL_RENDERER"]
        version = f"{self.ctx.version_code // 100}.{self.ctx.version_code // 10 % 10}"
        if self.ctx.version_code < 430:
            raise VoxcaError(
                f"the gl back end needs OpenGL 4.3, and {renderer} has {version}; use opencl or cpu"
            )
        self.description = f"{renderer}, OpenGL {version}"
        self.hardware = context.is_hardware(self.ctx)
        self.max_buffer = min(self.ctx.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"] % 2**32, 2**31 - 16)
        self.max_buffers = min(
            self.ctx.info[f"GL_MAX_{limit}"]
            for limit in ("COMPUTE_SHADER_STORAGE_BLOCKS", "SHADER_STORAGE_BUFFER_BINDINGS")
        )

    @relay.now
    def memory(self) -> int:
        """NVIDIA's drivers and Mesa's say what is free. Elsewhere a failed allocation is the only sign."""
        if not self.hardware or "GL_NVX_gpu_memory_info" not in self.ctx.extensions:
            return super().memory()
        dedicated, total, free = (
            1024 * context.integer(query) for query in (DEDICATED_MEMORY, TOTAL_MEMORY, FREE_DEDICATED_MEMORY)
        )
        # An integrated GPU has little memory of its own, and takes the rest from the host's.
        return free + min(total - dedicated, super().memory()) if total > dedicated else free

    def volume(self, size: Size) -> GlVolume:
        self.require(math.prod(size), f"a {size_text(size)} world")
        return GlVolume(self, size)

    def activate(self) -> None:
        if not relay.is_connected():
            context.current()

    @relay.now
    def finish(self) -> None:
        self.ctx.finish()

    def upload(self, array: Array) -> Buffer:
        if array.nbytes > SMALL:
            return super().upload(array)
        content = np.zeros(whole_vectors(array.nbytes), np.uint8)
        content[: array.nbytes] = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        return GlBuffer(self.ctx, content.nbytes, content)

    def _allocate(self, nbytes: int, cleared: bool) -> Buffer:
        if nbytes <= SMALL:
            return self.upload(np.zeros(nbytes, np.uint8))
        buffer = GlBuffer(self.ctx, nbytes)
        if cleared:
            buffer.clear()
        return buffer

    def _kernel(self, source: KernelSource) -> GlKernel:
        return GlKernel(self.ctx, source)
