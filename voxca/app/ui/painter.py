"""Draws imgui's triangles with moderngl, and lends textures to imgui."""

import ctypes

import moderngl
from imgui_bundle import imgui

from voxca.core.resources import device_source

_textures: dict[int, moderngl.Texture] = {}
"""By GL name: those that the frame being built refers to."""


def texture_ref(texture: moderngl.Texture) -> imgui.ImTextureRef:
    """For `imgui.image` and the like, in this frame. The texture's first row is drawn at the top."""
    _textures[texture.glo] = texture
    return imgui.ImTextureRef(texture.glo)


class Painter:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        vertex, fragment = (device_source("shaders", f"gui.{stage}") for stage in ("vert", "frag"))
        self._program = ctx.program(f"#version 330\n{vertex}", f"#version 330\n{fragment}")
        self._vertices = ctx.buffer(reserve=imgui.VERTEX_SIZE, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        layout = [(self._vertices, "2f 2f 4f1", "position", "uv", "colour")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._atlases: dict[int, moderngl.Texture] = {}
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures.value

    def paint(self, data: imgui.ImDrawData, target: moderngl.Framebuffer, pixels: tuple[int, int]) -> None:
        self._update_atlases()
        target.use()
        target.viewport = (0, 0, *pixels)
        self._ctx.enable_only(moderngl.BLEND)
        self._ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        target.color_mask = (True, True, True, False)  # a compositor would show through any alpha below 1
        self._program["display_size"] = tuple(data.display_size)
        data.scale_clip_rects(data.framebuffer_scale)
        textures = _textures | self._atlases
        for layer in data.cmd_lists:
            _fill(
                self._vertices, layer.vtx_buffer.data_address(), layer.vtx_buffer.size() * imgui.VERTEX_SIZE
            )
            _fill(self._indices, layer.idx_buffer.data_address(), layer.idx_buffer.size() * imgui.INDEX_SIZE)
            for command in layer.cmd_buffer:
                left, top, right, bottom = map(round, command.clip_rect)
                texture = textures[command.get_tex_id()]
                released = isinstance(texture.mglo, moderngl.InvalidObject)  # since it was lent
                if right > left and bottom > top and not released:
                    target.scissor = (left, pixels[1] - bottom, right - left, bottom - top)
                    texture.use(0)
                    self._array.render(moderngl.TRIANGLES, command.elem_count, command.idx_offset)
        target.scissor = (0, 0, *pixels)
        self._ctx.enable_only(moderngl.NOTHING)
        target.color_mask = (True, True, True, True)
        _textures.clear()

    def _update_atlases(self) -> None:
        """imgui draws glyphs into its atlas as they are first needed, and replaces an atlas that is full."""
        status = imgui.ImTextureStatus
        for atlas in imgui.get_platform_io().textures:
            if atlas.status == status.want_create:
                texture = self._ctx.texture((atlas.width, atlas.height), 4, atlas.get_pixels_array())
                self._atlases[texture.glo] = texture
                atlas.set_tex_id(texture.glo)
                atlas.set_status(status.ok)
            elif atlas.status == status.want_updates:
                self._atlases[atlas.tex_id].write(atlas.get_pixels_array())
                atlas.set_status(status.ok)
            elif atlas.status == status.want_destroy and atlas.unused_frames > 0:
                self._atlases.pop(atlas.tex_id).release()
                atlas.set_tex_id(0)
                atlas.set_status(status.destroyed)


def _fill(buffer: moderngl.Buffer, address: int, nbytes: int) -> None:
    if nbytes:
        buffer.orphan(nbytes)
        buffer.write(ctypes.string_at(address, nbytes))
