"""The brickmap: what rays need to know of a world, at coarser levels than its cells.

- A *block* is 4 cells a side. Its 64-bit mask has bit x + 4y + 16z set for a cell that has a surface, which
  is any but a gas. If some looks are clear, a second mask has the opaque cells. Blocks lie as the mirror's
  cells do, so in a paged world only the bricks that have a page have blocks.
- A *brick* has four 16-bit words, which are zero if it is empty. Three are what to add to a block's x, y
  and z to find its mask. The last has a bit for each octant that holds a surface, and flags above those.
  Its *extent*, the box round its cells, is kept apart, since rays do not read it.
- Both levels have a density, their opaque fraction, for ambient light.
- Gas is averaged over a grid of its own, which the hardware can filter.
- The emitting cells of each brick, and of each *region* of 4 bricks a side, are merged into one light.
- Three boxes lie round all cells, the bricks with gas, and the bricks with light.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import moderngl
import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Size, brick_places, ceil_div, size_text
from voxca.render.gl.scope import GlScope
from voxca.render.scene.looks import Looks
from voxca.render.scene.mirror import Mirror
from voxca.render.scene.transfer import ChangeReader

FAR = 1 << 20
"""Past the edge of any world: the low corner of an empty box."""
EXTENT_SHIFTS = np.array([[0, 4, 8], [12, 16, 20]])
"""Where a brick's extent keeps its first and its last cell on each axis."""
USED_BIT, LIGHT_BIT, GAS_BIT = 8, 9, 10
LIGHT_AREA = 300.0
"""The most area that a brick's emitting cells can show, since they hide one another."""
GAS_FADE = 0.25
"""The share of a world's height, at its top, in which gas fades out, so that smoke has no flat lid."""
_MOST_GAS_TEXELS = 1 << 24


def _gas_stride(counts: Size, limit: int) -> int:
    """Cells to the side of a texel of gas: as few as memory and the limit of a texture allow."""
    for stride in (2, 4, 8):
        sides = [count * BRICK // stride for count in counts]
        if math.prod(sides) <= _MOST_GAS_TEXELS and max(sides) <= limit:
            return stride
    return BRICK


class Brickmap(GlScope, ABC):
    def __init__(self, ctx: moderngl.Context, mirrors: dict[str, Mirror], looks: Looks) -> None:
        super().__init__(ctx)
        self.looks = looks
        self._types = mirrors["type"]
        self._sources = {name: mirrors[name] for name in mirrors.keys() & self._read(looks)}
        self._changes = [ChangeReader(mirror.volume) for mirror in self._sources.values()]
        self._counts = self._types.volume.bricks
        self._count = math.prod(self._counts)
        self._gas_stride = _gas_stride(self._counts, ctx.info["GL_MAX_3D_TEXTURE_SIZE"])
        self._textures: dict[str, Any] = {
            "brick_words": self.zeroed_texture(self._counts, 4, "i2"),
            "brick_density": self.zeroed_texture(self._counts, 2, "f1"),  # and 1 where there is gas
        }
        if looks.has_gas:
            size = tuple(count * BRICK // self._gas_stride for count in self._counts)
            self._textures |= {name: self.zeroed_texture(size, 4, "f1") for name in ("gas_body", "gas_glow")}
        if looks.has_light:
            regions = tuple(ceil_div(count, 4) for count in self._counts)
            self._textures["brick_lights"] = self.zeroed_texture(self._counts, 4, "f4")
            self._textures["region_lights"] = self.zeroed_texture(regions, 4, "f4")
        self._bounds = self.buffer(128)
        self._bounds.write(np.tile(np.repeat([FAR, 0], 4), 4).astype(np.int32))
        self._blocks = self.own(GlScope(ctx))
        self._cells: object = None
        """The texture whose layout the blocks have."""

    def suits(self, mirrors: dict[str, Mirror], looks: Looks) -> bool:
        """Whether `update` is enough to follow these. If not, a new brickmap is needed."""
        same_sources = all(mirrors.get(name) is self._sources.get(name) for name in self._read(looks))
        return same_sources and (looks is self.looks or looks.builds_like(self.looks))

    @property
    def uniforms(self) -> dict[str, Any]:
        uniforms = self._textures | {"Bounds": self._bounds.handle}
        if self.looks.has_gas:
            uniforms |= {"gas_stride": self._gas_stride, "gas_ranges": self.looks.gas_ranges}
        return uniforms

    def update(self) -> None:
        """Rebuilds the bricks that have changed. The mirrors must be up to date."""
        moved = self._cells is not self._types.cells
        if moved:
            self._allocate_blocks()
        self._rebuild(moved)

    def boxes(self) -> Array:
        """[n, low or high, 3]: the box round the cells of each brick that has any."""
        bricks, extents = self._listed(USED_BIT)
        origins = brick_places(bricks, self._counts) * BRICK
        return origins[:, None] + (extents[:, None, None] >> EXTENT_SHIFTS) % BRICK + [[0], [1]]

    def lit_bricks(self) -> Array:
        """[n, 3]: the x, y and z of the bricks that have an emitting cell."""
        return brick_places(self._listed(LIGHT_BIT)[0], self._counts)

    @staticmethod
    def _read(looks: Looks) -> set[str]:
        return {"type", "shade"} if looks.has_media else {"type"}

    def _changed(self, everything: bool) -> Array:
        first, *others = (changes.take(everything) for changes in self._changes)
        return np.union1d(first, *others) if others else first

    def _allocate_blocks(self) -> None:
        size = tuple(4 * ceil_div(side, BRICK) for side in (*self._types.cells.size, 1)[:3])
        if max(size) > (limit := self.ctx.info["GL_MAX_3D_TEXTURE_SIZE"]):
            raise VoxcaError(
                f"a {size_text(self._types.volume.size)} world passes this GPU's limit of {4 * limit} a side "
                "for a 3D picture; use the slice renderer or a smaller size"
            )
        self._blocks.release()
        self._textures["block_masks"] = self._blocks.texture(size, 2, "u4")
        self._textures["block_density"] = self._blocks.texture(size, 1, "f1")
        if self.looks.has_clear:
            self._textures["opaque_masks"] = self._blocks.texture(size, 2, "u4")
        self._cells = self._types.cells

    @abstractmethod
    def _rebuild(self, everything: bool) -> None: ...

    @abstractmethod
    def _listed(self, flag: int) -> tuple[Array, Array]:
        """The flat indices, ascending, and the extents of the bricks that have a flag."""
