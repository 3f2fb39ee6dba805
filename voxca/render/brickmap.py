"""The brickmap: which parts of the type volume are empty, so that rays can leap them.

It has two levels: blocks of 4 cells a side, and bricks of 4 blocks a side. Each node has a 64-bit mask, with
bit x + 4y + 16z set where that child holds a solid cell, and a density, its solid fraction, for ambient
light. Beside them is the box round all solid cells, to which rays are clipped.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import moderngl
import numpy as np

from voxca.compute.gl import GlBuffer, GlVolume, check_allocation
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Size, ceil_div, size_text
from voxca.render.mirror import Mirror, changed_runs
from voxca.render.programs import assign, compute_program, has_compute

_FAR = 1 << 20
"""Past the edge of any world: the low corner of an empty box."""
_EXTENT_SHIFTS = np.array([[0, 4, 8], [12, 16, 20]])
"""Where a brick's extent keeps its first and its last solid cell on each axis."""
_EMPTY = -1
"""The extent of an empty brick."""
_GROUP = 256
_BUILDERS = 8192
"""The most work groups that share the changed bricks: enough to fill a large GPU."""


class Brickmap(ABC):
    def __init__(self, ctx: moderngl.Context, types: Mirror) -> None:
        self._ctx, self._types, self._seen = ctx, types, 0
        x, y, z = self._bricks = types.volume.bricks
        self._blocks, self._count = (4 * x, 4 * y, 4 * z), x * y * z
        if max(self._blocks) > (limit := ctx.info["GL_MAX_3D_TEXTURE_SIZE"]):
            raise VoxcaError(
                f"a {size_text(types.volume.size)} world passes this GPU's limit of {4 * limit} a side "
                "for a 3D picture; use the slice renderer or a smaller size"
            )
        self._owned: list[Any] = []
        try:
            self._allocate()
        except VoxcaError:
            self.release()
            raise
        self.uniforms = self._levels | {"Bounds": self._bounds.handle}

    def update(self) -> None:
        """Rebuilds the bricks that have changed. The mirror must be up to date."""
        if self._seen != (version := self._types.volume.version):
            self._rebuild(self._seen)
            self._seen = version

    def boxes(self) -> Array:
        """[n, low or high, 3]: the box round the solid cells of each brick that has any."""
        extents = self._read_extents()
        used = np.flatnonzero(extents != _EMPTY)
        origins = np.stack(np.unravel_index(used, self._bricks[::-1])[::-1], axis=1) * BRICK
        return origins[:, None] + (extents[used, None, None] >> _EXTENT_SHIFTS) % BRICK + [[0], [1]]

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()

    def _allocate(self) -> None:
        self._levels = {
            "block_masks": self._texture(self._blocks, 2, "u4"),
            "brick_masks": self._texture(self._bricks, 2, "u4"),
            "block_density": self._texture(self._blocks, 1, "f1"),
            "brick_density": self._texture(self._bricks, 1, "f1"),
        }
        self._bounds = self._buffer(32)

    def _texture(self, size: Size, components: int, dtype: str) -> moderngl.Texture3D:
        self._ctx.clear_errors()
        texture = self._ctx.texture3d(size, components, dtype=dtype)
        check_allocation(self._ctx, texture, math.prod(size) * components * int(dtype[1]))
        texture.filter = (moderngl.NEAREST if dtype == "u4" else moderngl.LINEAR,) * 2
        texture.repeat_x = texture.repeat_y = texture.repeat_z = False
        self._owned.append(texture)
        return texture

    def _buffer(self, nbytes: int) -> GlBuffer:
        self._owned.append(GlBuffer(self._ctx, nbytes))
        return self._owned[-1]

    @abstractmethod
    def _rebuild(self, seen: int) -> None: ...

    @abstractmethod
    def _read_extents(self) -> Array: ...


class ComputedBrickmap(Brickmap):
    """Built from the texture by the shaders in `shaders/brickmap/`, with nothing read back."""

    def _allocate(self) -> None:
        super()._allocate()
        self._queue = self._buffer(4 * (self._count + 1))
        self._queue.write(np.zeros(1, np.uint32))
        self._extents = self._buffer(4 * self._count)

    def _rebuild(self, seen: int) -> None:
        volume, most = self._types.volume, self._count
        if not isinstance(volume, GlVolume):
            changed = np.flatnonzero(volume.changed_since(seen))
            if (most := len(changed)) == 0:
                return
            self._queue.write(np.append(most, changed).astype(np.uint32))
        for binding, buffer in enumerate((self._queue, self._extents, self._bounds)):
            buffer.handle.bind_to_storage_buffer(binding)
        for unit, texture in enumerate(self._levels.values()):
            texture.bind_to_image(unit)
        if isinstance(volume, GlVolume):
            assert isinstance(volume.stamps, GlBuffer)
            volume.stamps.handle.bind_to_storage_buffer(3)
            self._run(
                "queue", ceil_div(self._count, _GROUP), seen=seen, everything=seen < volume.all_changed_at
            )
        self._run("bricks", min(most, _BUILDERS), type_volume=self._types.texture, world_size=volume.size)
        self._run("bounds", ceil_div(self._count, _GROUP))

    def _read_extents(self) -> Array:
        return self._extents.read(np.int32, self._count)

    def _run(self, name: str, groups: int, **uniforms: Any) -> None:
        flat = self._types.volume.flat
        program = compute_program(self._ctx, f"brickmap/{name}.comp", FLAT=flat, FAR=_FAR, GROUP=_GROUP)
        assign(program, uniforms | {"brick_counts": self._bricks})
        program.run(groups)
        self._ctx.memory_barrier()


class HostBrickmap(Brickmap):
    """Built from the back end's bricks, where GL has no compute shaders."""

    def _allocate(self) -> None:
        super()._allocate()
        self._masks = np.zeros((self._count, 2), np.uint32)
        self._density = np.zeros(self._count, np.uint8)
        self._extents = np.full(self._count, _EMPTY)

    def _rebuild(self, seen: int) -> None:
        volume = self._types.volume
        for runs in changed_runs(volume, volume.changed_since(seen)):
            used = np.flatnonzero(runs.cells.any(axis=(1, 2, 3)))
            solid = np.pad(runs.cells[used] != 0, [(0, 0), *((0, BRICK - n) for n in runs.cells.shape[1:])])
            masks = np.zeros((len(runs.bricks), 4, 4, 4, 2), np.uint32)
            masks[used] = _masks_of(solid)
            counts = np.bitwise_count(masks).sum(axis=-1, dtype=np.int32)
            runs.upload(self._levels["block_masks"], masks, self._blocks)
            runs.upload(self._levels["block_density"], _fraction(counts, 4**3), self._blocks)
            self._masks[runs.bricks] = _masks_of(counts > 0).reshape(-1, 2)
            self._density[runs.bricks] = _fraction(counts.sum(axis=(1, 2, 3)), BRICK**3)
            self._extents[runs.bricks] = _EMPTY
            self._extents[runs.bricks[used]] = _extents_of(solid)
        self._levels["brick_masks"].write(self._masks)
        self._levels["brick_density"].write(self._density)
        boxes = self.boxes()
        low, high = boxes[:, 0].min(axis=0, initial=_FAR), boxes[:, 1].max(axis=0, initial=0)
        self._bounds.write(np.array([*low, 0, *high, 0], np.int32))

    def _read_extents(self) -> Array:
        return self._extents


def _masks_of(solid: Array) -> Array:
    """Booleans [n, z, y, x] to masks [n, z / 4, y / 4, x / 4, 2]."""
    n, depth, height, width = solid.shape
    rows = np.ascontiguousarray(solid).view(np.uint32)  # four cells move as one
    nodes = rows.reshape(n, depth // 4, 4, height // 4, 4, width // 4).transpose(0, 1, 3, 5, 2, 4)
    bits = np.packbits(np.ascontiguousarray(nodes).view(np.uint8), bitorder="little")
    return bits.view(np.uint32).reshape(*nodes.shape[:4], 2)


def _extents_of(solid: Array) -> Array:
    """Of bricks that are not empty."""
    plan = solid.max(axis=1)
    layers = np.stack([plan.max(axis=1), plan.max(axis=2), solid.max(axis=(2, 3))], axis=1)
    ends = np.stack([layers.argmax(axis=2), BRICK - 1 - layers[..., ::-1].argmax(axis=2)], axis=1)
    return (ends << _EXTENT_SHIFTS).sum(axis=(1, 2))


def _fraction(counts: Array, whole: int) -> Array:
    return ((counts * 255 + whole // 2) // whole).astype(np.uint8)


def new_brickmap(ctx: moderngl.Context, types: Mirror) -> Brickmap:
    return (ComputedBrickmap if has_compute(ctx) else HostBrickmap)(ctx, types)
