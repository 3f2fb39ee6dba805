"""The brickmap: which parts of the type volume are empty, so that rays can leap them.

It has two levels. A *block* is 4 cells a side, with a 64-bit mask whose bit x + 4y + 16z is set for a solid
cell. Blocks lie as the mirror's cells do, so in a paged world only bricks that have a page have blocks.
A brick has two words: its place among the blocks; and a bit for each of its octants that holds a solid cell,
below its extent. Each level also has a density, its solid fraction, for ambient light. Beside them is the box
round all solid cells, to which rays are clipped.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import moderngl
import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, ceil_div, size_text
from voxca.render.gl.scope import GlScope
from voxca.render.scene.mirror import PLACE_BITS, Mirror
from voxca.render.scene.transfer import brick_places

FAR = 1 << 20
"""Past the edge of any world: the low corner of an empty box."""
EXTENT_SHIFTS = np.array([[8, 12, 16], [20, 24, 28]])
"""Where a brick's second word keeps its first and its last solid cell on each axis."""


class Brickmap(GlScope, ABC):
    def __init__(self, ctx: moderngl.Context, types: Mirror) -> None:
        super().__init__(ctx)
        self._types = types
        self._counts = types.volume.bricks
        self._count = math.prod(self._counts)
        self._textures: dict[str, Any] = {
            "brick_words": self.zeroed_texture(self._counts, 2, "u4"),
            "brick_density": self.zeroed_texture(self._counts, 1, "f1"),
        }
        self._bounds = self.buffer(64)
        self._bounds.write(np.tile(np.repeat(np.int32([FAR, 0]), 4), 2))
        self._blocks = self.own(GlScope(ctx))
        self._cells: object = None
        """The texture whose layout the blocks have."""

    @property
    def uniforms(self) -> dict[str, Any]:
        return self._textures | {"Bounds": self._bounds.handle}

    def update(self) -> None:
        """Rebuilds the bricks that have changed. The mirror must be up to date."""
        moved = self._cells is not self._types.cells
        if moved:
            self._allocate_blocks()
        self._rebuild(moved)

    def boxes(self) -> Array:
        """[n, low or high, 3]: the box round the solid cells of each brick that has any."""
        bricks, words = self._extents()
        origins = brick_places(bricks, self._counts) * BRICK
        return origins[:, None] + (words[:, None, None] >> EXTENT_SHIFTS) % BRICK + [[0], [1]]

    def _allocate_blocks(self) -> None:
        size = tuple(4 * ceil_div(side, BRICK) for side in (*self._types.cells.size, 1)[:3])
        if max(size) > (limit := min(self.ctx.info["GL_MAX_3D_TEXTURE_SIZE"], 4 << PLACE_BITS)):
            raise VoxcaError(
                f"a {size_text(self._types.volume.size)} world passes this GPU's limit of {4 * limit} a side "
                "for a 3D picture; use the slice renderer or a smaller size"
            )
        self._blocks.release()
        self._textures["block_masks"] = self._blocks.texture(size, 2, "u4")
        self._textures["block_density"] = self._blocks.texture(size, 1, "f1")
        self._cells = self._types.cells

    @abstractmethod
    def _rebuild(self, everything: bool) -> None: ...

    @abstractmethod
    def _extents(self) -> tuple[Array, Array]:
        """The flat indices, ascending, of the bricks that are not empty, and their second words."""
