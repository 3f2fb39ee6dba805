"""A volume as GL textures, kept up to date. shaders/include/volume.glsl reads every kind alike.

A paged mirror is an atlas of bricks, and a table that gives each brick's *place* in the atlas. A dense
one is the same with no table: each brick lies at its own position.
"""

import functools
import math
from abc import ABC, abstractmethod
from typing import Any

import moderngl
import numpy as np

from voxca.compute.gl import GlBuffer, GlVolume
from voxca.compute.store.cubes import VARIED, constant_pages, uniform_values
from voxca.compute.store.layout import CONSTANT_PAGES
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.volume import HostVolume, Volume
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, brick_places, ceil_div
from voxca.render.gl.programs import Define, run_compute
from voxca.render.gl.scope import GlScope
from voxca.render.scene.transfer import (
    ChangeReader,
    batches,
    read_cubes,
    write_around,
    write_blocks,
)

PLACE_BITS = 10
"""For each axis of a place that is packed into a word."""
_VOLUMES = ("type", "shade", "heights")
GROUP = 256
"""Threads in a work group of the passes that take a thread a brick."""


def packed_places(places: Array) -> Array:
    return (places << np.arange(3) * PLACE_BITS).sum(axis=1).astype(np.uint32)


def gl_stamps(volume: Volume) -> GlBuffer | None:
    """A `gl` volume's stamps, from which shaders can tell what has changed with nothing read back."""
    stamps = getattr(volume, "stamps", None)
    return stamps if isinstance(stamps, GlBuffer) else None


class Mirror(GlScope, ABC):
    cells: Any
    """R8UI. A dense one of depth 1 is 2D. An atlas is replaced when it is enlarged."""
    table: moderngl.Texture3D | None = None

    def __init__(self, ctx: moderngl.Context, volume: Volume) -> None:
        super().__init__(ctx)
        self.volume = volume

    @abstractmethod
    def update(self, exact: bool) -> bool:
        """Returns whether anything has changed. Unless `exact`, a newer version may be enough."""

    def places(self, bricks: Array) -> Array:
        """[n, 3], for a volume that is not on `gl`."""
        return brick_places(bricks, self.volume.bricks)


class _SharedDense(Mirror):
    """A `gl` volume's own texture."""

    def __init__(self, ctx: moderngl.Context, volume: Any) -> None:
        super().__init__(ctx, volume)
        self._seen = 0

    def update(self, exact: bool) -> bool:
        volume, seen = self.volume, self._seen
        self._seen = volume.version
        self._follow(volume, seen)
        return seen != volume.version and (not exact or bool(volume.changed_since(seen).any()))

    def _follow(self, volume: Any, seen: int) -> None:
        self.cells = volume.texture


class _SharedAtlas(_SharedDense):
    """A `gl` volume's own atlas. Its table is copied to a texture, which any shader can read."""

    def __init__(self, ctx: moderngl.Context, volume: PagedVolume) -> None:
        super().__init__(ctx, volume)
        self.table = self.texture(volume.bricks, 1, "u4")
        self._shift = -1

    def _follow(self, volume: Any, seen: int) -> None:
        self.cells, shift = volume.atlas.texture, volume.atlas.shift
        if seen == volume.version and shift == self._shift:
            return
        assert self.table is not None
        self.table.bind_to_image(0, read=False)
        volume.table.handle.bind_to_storage_buffer(0)
        volume.stamps.handle.bind_to_storage_buffer(1)
        everything = seen < volume.all_changed_at or shift != self._shift
        uniforms = {"brick_counts": volume.bricks, "shift": shift, "seen": seen, "everything": everything}
        groups = ceil_div(math.prod(volume.bricks), GROUP)
        run_compute(self.ctx, "brickmap/table.comp", groups, uniforms, GROUP=GROUP, PLACE_BITS=PLACE_BITS)
        self._shift = shift


class _CopiedDense(Mirror):
    def __init__(self, ctx: moderngl.Context, volume: Volume) -> None:
        super().__init__(ctx, volume)
        self.cells = self.zeroed_texture(volume.size[:2] if volume.flat else volume.size, 1, "u1")
        self._changes = ChangeReader(volume)

    def update(self, exact: bool) -> bool:
        volume, changed = self.volume, self._changes.take()
        if len(changed) > 0.3 * math.prod(volume.bricks):
            self.cells.write(volume.array if isinstance(volume, HostVolume) else volume.read())
        else:
            for bricks in batches(changed):
                write_blocks(self.cells, self.places(bricks), volume.read_bricks(bricks))
        return len(changed) > 0


class _CopiedAtlas(Mirror):
    """As in the store, a uniform brick shares one of the first pages, and has none of its own."""

    def __init__(self, ctx: moderngl.Context, volume: Volume) -> None:
        super().__init__(ctx, volume)
        self.table = self.zeroed_texture(volume.bricks, 1, "u4")
        self._changes = ChangeReader(volume)
        self._pages = np.zeros(math.prod(volume.bricks), np.int32)
        self._packed = np.zeros(len(self._pages), np.uint32)
        """The host's copy of the table."""
        self.cells = None
        self._allocate(0)

    def update(self, exact: bool) -> bool:
        changed = self._changes.take()
        if not all(map(self._copy, batches(changed))):
            changed = np.union1d(changed, self.volume.occupied())
            owners = sum(np.count_nonzero(self._values(bricks) == VARIED) for bricks in batches(changed))
            self._pages[changed] = 0
            self._allocate(int(1.5 * owners))
            for bricks in batches(changed):
                self._copy(bricks)
        assert self.table is not None
        write_around(self.table, self._packed, changed)
        return len(changed) > 0

    def places(self, bricks: Array) -> Array:
        return brick_places(self._pages[bricks], self._counts)

    def _values(self, bricks: Array) -> Array:
        return uniform_values(read_cubes(self.volume, bricks))

    def _allocate(self, room: int) -> None:
        """Replaces the atlas by one that has only the constant pages, and `room` for more."""
        capacity, most = CONSTANT_PAGES + room, self.ctx.info["GL_MAX_3D_TEXTURE_SIZE"] // BRICK
        side = min(max(math.ceil(math.sqrt(capacity / most)), 16), most)
        self._counts = (side, side, ceil_div(capacity, side * side))
        if self._counts[2] > most:
            raise VoxcaError(f"this GPU can draw at most {most**3:,} bricks; choose a smaller size")
        self.free(self.cells)
        self.cells = self.texture(tuple(BRICK * count for count in self._counts), 1, "u1")
        write_blocks(self.cells, brick_places(np.arange(CONSTANT_PAGES), self._counts), constant_pages())
        self._free_pages = np.arange(CONSTANT_PAGES, math.prod(self._counts))

    def _copy(self, bricks: Array) -> bool:
        """Returns False, having done nothing, if there are too few free pages."""
        cubes, old = read_cubes(self.volume, bricks), self._pages[bricks]
        values = uniform_values(cubes)
        varied, owned = values == VARIED, old >= CONSTANT_PAGES
        free = np.concatenate([old[owned & ~varied], self._free_pages])
        if (needed := np.count_nonzero(varied & ~owned)) > len(free):
            return False
        pages = np.where(varied, old, values)
        pages[varied & ~owned], self._free_pages = free[:needed], free[needed:]
        self._pages[bricks] = pages
        places = self.places(bricks)
        self._packed[bricks] = packed_places(places)
        write_blocks(self.cells, places[varied], cubes[varied])
        return True


def new_mirror(ctx: moderngl.Context, volume: Volume) -> Mirror:
    """A copy is dense if its volume is, or is flat, so long as it fits a texture."""
    if isinstance(volume, GlVolume):
        return _SharedDense(ctx, volume)
    if isinstance(volume, PagedVolume) and gl_stamps(volume):
        return _SharedAtlas(ctx, volume)
    fits = max(volume.size) <= ctx.info["GL_MAX_TEXTURE_SIZE" if volume.flat else "GL_MAX_3D_TEXTURE_SIZE"]
    dense = fits and (volume.flat or not isinstance(volume, PagedVolume))
    return _CopiedDense(ctx, volume) if dense else _CopiedAtlas(ctx, volume)


def volume_defines(mirrors: dict[str, Mirror]) -> dict[str, Define]:
    """What volume.glsl needs to read these mirrors. One that is missing is read as the types are."""
    defines: dict[str, Define] = {"PLACE_BITS": PLACE_BITS}
    for name in _VOLUMES:
        flat = isinstance(mirrors.get(name, mirrors["type"]).cells, moderngl.Texture)
        defines[f"{name.upper()}_SAMPLER"] = "usampler2D" if flat else "usampler3D"
    return defines


def volume_uniforms(mirrors: dict[str, Mirror]) -> dict[str, Any]:
    uniforms: dict[str, Any] = {"world_size": mirrors["type"].volume.size}
    for name in _VOLUMES:
        mirror = mirrors.get(name, mirrors["type"])
        uniforms |= {
            f"has_{name}": name in mirrors,
            f"{name}_cells": mirror.cells,
            f"{name}_table": mirror.table or _no_table(mirror.ctx),
            f"{name}_paged": mirror.table is not None,
        }
    return uniforms


@functools.cache
def _no_table(ctx: moderngl.Context) -> moderngl.Texture3D:
    """GL wants a texture of the right kind behind every sampler, even one that is never read."""
    return GlScope(ctx).zeroed_texture((1, 1, 1), 1, "u4")
