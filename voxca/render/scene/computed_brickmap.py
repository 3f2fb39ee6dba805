"""A brickmap that the shaders in `shaders/brickmap/` build from the mirrors, with nothing read back."""

from typing import Any

import moderngl
import numpy as np

from voxca.core.grid import Array, ceil_div
from voxca.render.gl.programs import Define, run_compute
from voxca.render.gl.scope import GlScope
from voxca.render.scene.brickmap import (
    EXTENT_SHIFTS,
    FAR,
    GAS_BIT,
    GAS_FADE,
    LIGHT_AREA,
    LIGHT_BIT,
    USED_BIT,
    Brickmap,
)
from voxca.render.scene.looks import LOOK_DEFINES, Looks
from voxca.render.scene.mirror import GROUP, Mirror, gl_stamps, volume_defines, volume_uniforms

_IMAGES = (
    "brick_words",
    "brick_lights",
    "brick_density",
    "block_masks",
    "block_density",
    "opaque_masks",
    "gas_body",
    "gas_glow",
)
"""In the order of their bindings."""
_SCANNING_GROUPS = 256
"""The most that share a pass over the bricks in use."""
_CONSTANTS: dict[str, Define] = {
    "FAR": FAR,
    "GROUP": GROUP,
    "USED_BIT": USED_BIT,
    "LIGHT_BIT": LIGHT_BIT,
    "GAS_BIT": GAS_BIT,
    "FIRST_SHIFTS": f"uvec3{tuple(EXTENT_SHIFTS[0].tolist())}",
    "LAST_SHIFTS": f"uvec3{tuple(EXTENT_SHIFTS[1].tolist())}",
}


class ComputedBrickmap(Brickmap):
    def __init__(self, ctx: moderngl.Context, mirrors: dict[str, Mirror], looks: Looks) -> None:
        super().__init__(ctx, mirrors, looks)
        self._queue = self.buffer(4 * (self._count + 1))
        self._queue.write(np.zeros(1, np.uint32))
        self._extents = self.buffer(4 * self._count)
        self._seen = dict.fromkeys(self._sources, 0)
        self._tables = {"looks": self.texture(looks.table.shape[1::-1], 4, "f4", looks.table)}
        if looks.has_media:
            self._tables["gas_table"] = self.texture((256, 256), 4, "f4", looks.gas)
            self._tables["light_table"] = self.texture((256, 256), 4, "f4", looks.light)

    def _rebuild(self, everything: bool) -> None:
        seen, self._seen = self._seen, {name: each.volume.version for name, each in self._sources.items()}
        if seen == self._seen and not everything:
            return
        self._bind()
        if not (most := self._fill_queue(seen, everything)):
            return
        uniforms = volume_uniforms(self._sources) | self._tables
        defines = volume_defines(self._sources) | LOOK_DEFINES | self.looks.defines | {"HAS_LEAVES": False}
        if self.looks.has_media:
            uniforms["gas_ranges"] = self.looks.gas_ranges
            defines |= {"GAS_STRIDE": self._gas_stride, "GAS_FADE": GAS_FADE, "LIGHT_AREA": LIGHT_AREA}
        self._run("bricks", most, uniforms, defines)
        self._scan("bounds", {})
        if self.looks.has_light:
            self._textures["region_lights"].bind_to_image(2)
            self._scan("regions", {})

    def _fill_queue(self, seen: dict[str, int], everything: bool) -> int:
        """Returns the most bricks that it may now hold."""
        if not all(gl_stamps(mirror.volume) for mirror in self._sources.values()):
            if len(changed := self._changed(everything)):
                self._queue.write(np.append(len(changed), changed).astype(np.uint32))
            return len(changed)
        uniforms = volume_uniforms(self._sources)
        for binding, name in enumerate(("type", "shade" if "shade" in seen else "type"), 3):
            volume: Any = self._sources[name].volume
            volume.stamps.handle.bind_to_storage_buffer(binding)
            everything |= seen[name] < volume.all_changed_at
        uniforms |= {"seen": (seen["type"], seen.get("shade", seen["type"])), "everything": everything}
        self._run("queue", ceil_div(self._count, GROUP), uniforms, volume_defines(self._sources))
        return self._count

    def _listed(self, flag: int) -> tuple[Array, Array]:
        found, room = 4096, 0
        while found > room:
            with GlScope(self.ctx) as scope:
                room, listed = found, scope.buffer(8 * (found + 1))
                listed.write(np.zeros(2, np.uint32))
                self._bind()
                listed.handle.bind_to_storage_buffer(3)
                self._scan("list", {"room": room, "flag": flag})
                rows = listed.read(np.uint32).reshape(-1, 2).astype(int)
                found = int(rows[0, 0])
        rows = rows[1 : found + 1]
        bricks, extents = rows[np.argsort(rows[:, 0])].T
        return bricks, extents

    def _bind(self) -> None:
        self._queue.handle.bind_to_storage_buffer(0)
        self._bounds.handle.bind_to_storage_buffer(1)
        self._extents.handle.bind_to_storage_buffer(2)
        for unit, name in enumerate(_IMAGES):
            if name in self._textures:
                self._textures[name].bind_to_image(unit)

    def _scan(self, name: str, uniforms: dict[str, Any]) -> None:
        self._run(name, min(ceil_div(self._count, GROUP), _SCANNING_GROUPS), uniforms, {})

    def _run(self, name: str, groups: int, uniforms: dict[str, Any], defines: dict[str, Any]) -> None:
        uniforms = uniforms | {"brick_counts": self._counts}
        run_compute(self.ctx, f"brickmap/{name}.comp", groups, uniforms, **defines, **_CONSTANTS)
