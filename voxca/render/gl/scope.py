"""The drawing side's scope: it owns GL objects, counts their bytes, and frees them together.

It is apart from `compute.scope` because drawing needs no back end, and runs where GL has no compute shaders.
"""

import functools
import math
from typing import Any

import moderngl
import numpy as np

from voxca.compute.gl import GlBuffer, check_allocation
from voxca.core.grid import Array
from voxca.core.owner import Owner


@functools.cache
def spare_framebuffer(ctx: moderngl.Context) -> moderngl.Framebuffer:
    """One to leave in use: moderngl goes back to the last one used, and fails if that has been released."""
    return ctx.simple_framebuffer((1, 1))


class GlScope(Owner):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__()
        self.ctx = ctx
        self._texture_bytes: dict[int, int] = {}

    @property
    def nbytes(self) -> int:
        return sum(self._texture_bytes.values()) + sum(getattr(r, "nbytes", 0) for r in self._owned.values())

    def _release_one(self, resource: Any) -> None:
        self._texture_bytes.pop(id(resource), None)
        if resource is self.ctx.fbo:
            spare_framebuffer(self.ctx).use()
        resource.release()

    def buffer(self, nbytes: int) -> GlBuffer:
        """Uninitialised."""
        return self.own(GlBuffer(self.ctx, nbytes))

    def texture(self, size: tuple[int, ...], components: int, dtype: str, data: Array | None = None) -> Any:
        """2D or 3D, clamped at its edges, and filtered unless it holds integers."""
        self.ctx.clear_errors()
        create: Any = self.ctx.texture if len(size) == 2 else self.ctx.texture3d
        texture = create(size, components, data, dtype=dtype)
        nbytes = math.prod(size) * components * int(dtype[1])
        check_allocation(self.ctx, texture, nbytes)
        texture.filter = (moderngl.LINEAR if dtype[0] == "f" else moderngl.NEAREST,) * 2
        texture.repeat_x = texture.repeat_y = False
        if len(size) == 3:
            texture.repeat_z = False
        self._texture_bytes[id(texture)] = nbytes
        return self.own(texture)

    def zeroed_texture(self, size: tuple[int, ...], components: int, dtype: str) -> Any:
        zeros = np.zeros(math.prod(size) * components * int(dtype[1]), np.uint8)
        return self.texture(size, components, dtype, zeros)

    def framebuffer(self, *colours: moderngl.Texture, depth: bool = False) -> moderngl.Framebuffer:
        spare_framebuffer(self.ctx).use()
        depths = self.own(self.ctx.depth_renderbuffer(colours[0].size)) if depth else None
        return self.own(self.ctx.framebuffer(colours, depths))
