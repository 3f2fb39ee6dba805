"""A brickmap that the shaders in `shaders/brickmap/` build from the mirror, with nothing read back."""

from typing import Any

import moderngl
import numpy as np

from voxca.core.grid import Array, ceil_div
from voxca.render.gl.programs import run_compute
from voxca.render.gl.scope import GlScope
from voxca.render.scene.brickmap import FAR, Brickmap
from voxca.render.scene.mirror import GROUP, Mirror, gl_stamps, volume_defines, volume_uniforms
from voxca.render.scene.transfer import ChangeReader

_IMAGES = ("brick_words", "brick_density", "block_masks", "block_density")
"""In the order of their bindings in layout.glsl."""


class ComputedBrickmap(Brickmap):
    def __init__(self, ctx: moderngl.Context, types: Mirror) -> None:
        super().__init__(ctx, types)
        self._queue = self.buffer(4 * (self._count + 1))
        self._queue.write(np.zeros(1, np.uint32))
        self._changes = ChangeReader(types.volume)
        self._seen = 0

    def _rebuild(self, everything: bool) -> None:
        volume, stamps, most = self._types.volume, gl_stamps(self._types.volume), self._count
        if self._seen == volume.version and not everything:
            return
        seen, self._seen = self._seen, volume.version
        if stamps is None:
            changed = self._changes.take(everything)
            if (most := len(changed)) == 0:
                return
            self._queue.write(np.append(most, changed).astype(np.uint32))
        self._bind()
        if stamps is not None:
            stamps.handle.bind_to_storage_buffer(2)
            everything = everything or seen < volume.all_changed_at
            self._run("queue", ceil_div(self._count, GROUP), seen=seen, everything=everything)
        self._run("bricks", most)
        self._run("bounds", min(ceil_div(self._count, GROUP), 256))

    def _extents(self) -> tuple[Array, Array]:
        found, room = 4096, 0
        while found > room:
            with GlScope(self.ctx) as scope:
                room, listed = found, scope.buffer(8 * (found + 1))
                listed.write(np.zeros(2, np.uint32))
                self._bind()
                listed.handle.bind_to_storage_buffer(2)
                self._run("list", min(ceil_div(self._count, GROUP), 256), room=room)
                rows = listed.read(np.uint32).reshape(-1, 2).astype(int)
                found = rows[0, 0]
        rows = rows[1 : found + 1]
        bricks, words = rows[np.argsort(rows[:, 0])].T
        return bricks, words

    def _bind(self) -> None:
        self._queue.handle.bind_to_storage_buffer(0)
        self._bounds.handle.bind_to_storage_buffer(1)
        for unit, name in enumerate(_IMAGES):
            self._textures[name].bind_to_image(unit)

    def _run(self, name: str, groups: int, **uniforms: Any) -> None:
        mirrors = {"type": self._types}
        uniforms |= volume_uniforms(mirrors) | {"brick_counts": self._counts}
        defines = volume_defines(mirrors) | {"FAR": FAR, "GROUP": GROUP}
        run_compute(self.ctx, f"brickmap/{name}.comp", groups, uniforms, **defines)
