"""The brickmap: which parts of the type volume are empty, so that rays can leap them.

It has three levels of nodes, 4, 16 and 64 cells a side. A node is a 64-bit mask of its 4x4x4 children, with
bit x + 4y + 16z set where the child holds a solid cell. All levels share one texture: the finest comes first,
and the other two lie side by side behind it. Beside the masks are the solid fraction of each node of the
first two levels, for ambient light, and the bounding box of the solid cells.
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
_EMPTY = -1
_BUILDERS = 8448
"""The most work groups that share the changed bricks. It is enough to fill a large GPU a few times."""


def _scaled(size: Size, times: int = 1, over: int = 1) -> Size:
    x, y, z = (ceil_div(side * times, over) for side in size)
    return x, y, z


class Brickmap(ABC):
    def __init__(self, ctx: moderngl.Context, types: Mirror) -> None:
        self._ctx, self._types, self._seen = ctx, types, 0
        self._bricks = types.volume.bricks
        self._blocks, self._regions = _scaled(self._bricks, times=4), _scaled(self._bricks, over=4)
        width, height, depth = self._blocks
        atlas = (width, height, depth + self._bricks[2])
        if max(atlas) > (limit := ctx.info["GL_MAX_3D_TEXTURE_SIZE"]):
            raise VoxcaError(
                f"a {size_text(types.volume.size)} world passes this GPU's limit of {4 * limit} a side "
                "for a 3D picture; use the slice renderer or a smaller size"
            )
        self._owned: list[Any] = []
        try:
            self._allocate(atlas)
        except VoxcaError:
            self.release()
            raise
        self.uniforms = {
            "masks": self._masks,
            "brick_level": (0, 0, depth),
            "region_level": (self._bricks[0], 0, depth),
            "block_density": self._block_density,
            "brick_density": self._brick_density,
            "Bounds": self._bounds.handle,
        }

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

    def _allocate(self, atlas: Size) -> None:
        self._masks = self._texture(atlas, 2, "u4")
        self._block_density = self._texture(self._blocks, 1, "f1")
        self._brick_density = self._texture(self._bricks, 1, "f1")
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
    def _read_extents(self) -> Array:
        """For each brick, its first and last solid cells packed by `_EXTENT_SHIFTS`, or `_EMPTY`."""


class ComputedBrickmap(Brickmap):
    """Built from the texture by the shaders in `shaders/brickmap/`, with nothing read back."""

    def _allocate(self, atlas: Size) -> None:
        super()._allocate(atlas)
        self._queue = self._buffer(4 * (math.prod(self._bricks) + 1))
        self._queue.write(np.zeros(1, np.uint32))
        self._extents = self._buffer(4 * math.prod(self._bricks))

    def _rebuild(self, seen: int) -> None:
        volume, count = self._types.volume, math.prod(self._bricks)
        for binding, buffer in enumerate((self._queue, self._extents, self._bounds)):
            buffer.handle.bind_to_storage_buffer(binding)
        for unit, texture in enumerate((self._masks, self._block_density, self._brick_density)):
            texture.bind_to_image(unit)
        if isinstance(volume, GlVolume):
            assert isinstance(volume.stamps, GlBuffer)
            volume.stamps.handle.bind_to_storage_buffer(3)
            self._run("queue", (ceil_div(count, 256),), seen=seen, everything=seen < volume.all_changed_at)
        else:
            changed = np.flatnonzero(volume.changed_since(seen))
            if (count := len(changed)) == 0:
                return
            self._queue.write(np.append(count, changed).astype(np.uint32))
        self._run("bricks", (min(count, _BUILDERS),), type_volume=self._types.texture, world_size=volume.size)
        self._run("regions", self._regions)

    def _read_extents(self) -> Array:
        return self._extents.read(np.int32, math.prod(self._bricks))

    def _run(self, name: str, groups: tuple[int, ...], **uniforms: Any) -> None:
        program = compute_program(self._ctx, f"brickmap/{name}.comp", FLAT=self._types.volume.flat, FAR=_FAR)
        levels = {level: self.uniforms[level] for level in ("brick_level", "region_level")}
        assign(program, uniforms | levels | {"brick_counts": self._bricks})
        program.run(*groups)
        self._ctx.memory_barrier()


class HostBrickmap(Brickmap):
    """Built from the back end's bricks, where GL has no compute shaders."""

    def _allocate(self, atlas: Size) -> None:
        super()._allocate(atlas)
        count = math.prod(self._bricks)
        self._brick_masks = np.zeros((count, 2), np.uint32)
        self._density = np.zeros(count, np.uint8)
        self._extents = np.full(count, _EMPTY)

    def _rebuild(self, seen: int) -> None:
        volume = self._types.volume
        for runs in changed_runs(volume, volume.changed_since(seen)):
            solid = np.pad(runs.cells != 0, [(0, 0), *((0, BRICK - side) for side in runs.cells.shape[1:])])
            masks = _masks_of(solid)
            counts = np.bitwise_count(masks).sum(axis=-1, dtype=np.int32)
            runs.upload(self._masks, masks, self._blocks)
            runs.upload(self._block_density, _fraction(counts, 4**3), self._blocks)
            self._brick_masks[runs.bricks] = _masks_of(counts > 0).reshape(-1, 2)
            self._density[runs.bricks] = _fraction(counts.sum(axis=(1, 2, 3)), BRICK**3)
            self._extents[runs.bricks] = _extents_of(solid)
        self._summarise()

    def _read_extents(self) -> Array:
        return self._extents

    def _summarise(self) -> None:
        used = self._extents != _EMPTY
        grid = np.pad(used.reshape(self._bricks[::-1]), [(0, -side % 4) for side in self._bricks[::-1]])
        self._masks.write(self._brick_masks, (*self.uniforms["brick_level"], *self._bricks))
        self._masks.write(_masks_of(grid[None]), (*self.uniforms["region_level"], *self._regions))
        self._brick_density.write(self._density)
        boxes = self.boxes()
        low, high = boxes[:, 0].min(axis=0, initial=_FAR), boxes[:, 1].max(axis=0, initial=0)
        self._bounds.write(np.array([*low, 0, *high, 0], np.int32))


def _masks_of(solid: Array) -> Array:
    """Booleans [n, z, y, x] to masks [n, z / 4, y / 4, x / 4, 2]."""
    n, depth, height, width = solid.shape
    nodes = solid.reshape(n, depth // 4, 4, height // 4, 4, width // 4, 4).transpose(0, 1, 3, 5, 2, 4, 6)
    return np.packbits(nodes, bitorder="little").view(np.uint32).reshape(*nodes.shape[:4], 2)


def _extents_of(solid: Array) -> Array:
    layers = np.stack([solid.any(axis=others) for others in ((1, 2), (1, 3), (2, 3))], axis=1)
    ends = np.stack([layers.argmax(axis=2), BRICK - 1 - layers[..., ::-1].argmax(axis=2)], axis=1)
    return np.where(layers.any(axis=(1, 2)), (ends << _EXTENT_SHIFTS).sum(axis=(1, 2)), _EMPTY)


def _fraction(counts: Array, whole: int) -> Array:
    return ((counts * 255 + whole // 2) // whole).astype(np.uint8)


def new_brickmap(ctx: moderngl.Context, types: Mirror) -> Brickmap:
    return (ComputedBrickmap if has_compute(ctx) else HostBrickmap)(ctx, types)
