"""The pages of a paged volume, as the bricks of one dense volume, which on GL is an R8 3D texture."""

from typing import Any

import numpy as np

from voxca.compute.scope import Scope
from voxca.compute.store.cubes import CUBE, batches, constant_pages
from voxca.compute.store.layout import CONSTANT_PAGES, PAGE_BYTES, PAGE_COST
from voxca.compute.volume import GpuVolume, HostVolume
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, ceil_div

_SIDE = 2048 // BRICK
"""Pages along the longest side that every GPU allows a 3D texture."""


class Atlas:
    """Page p is the brick (p & m, p >> shift & m, p >> 2 * shift), where m is 2 ** shift - 1."""

    def __init__(self, scope: Scope, capacity: int) -> None:
        if capacity > _SIDE**3:
            raise VoxcaError(f"{scope.what} has more than {_SIDE**3:,} bricks to draw; choose a smaller size")
        self._scope, self.shift = scope, 0
        # Off GL a volume is plain memory, in which a page is best kept whole.
        if scope.device.name == "gl":
            self.shift = next(shift for shift in range(4, 8) if capacity <= _SIDE << 2 * shift)
        side = 1 << self.shift
        layers = ceil_div(capacity, side * side)
        self.capacity = layers * side * side
        scope.require(self.capacity * PAGE_COST)
        self.cells = scope.volume((side * BRICK, side * BRICK, layers * BRICK))

    @property
    def texture(self) -> Any:
        return self.cells.texture  # type: ignore[attr-defined]

    def release(self) -> None:
        self._scope.free(self.cells)

    def read(self, pages: Array) -> Array:
        if isinstance(self.cells, HostVolume):
            return self.cells.array.reshape(-1, *CUBE)[pages]
        return self.cells.read_bricks(pages)

    def write(self, pages: Array, cubes: Array) -> None:
        if isinstance(self.cells, HostVolume):
            self.cells.array.reshape(-1, *CUBE)[pages] = cubes
        elif len(pages):
            assert isinstance(self.cells, GpuVolume)
            staged = self.cells.device.upload(cubes)
            self.cells.scatter(pages, staged)
            staged.release()

    def write_constant_pages(self) -> None:
        if isinstance(self.cells, GpuVolume):
            self.cells.device.kernel("volume/number_bricks.c")(CONSTANT_PAGES, cells=self.cells)
        else:
            self.write(np.arange(CONSTANT_PAGES), constant_pages())

    def copy_from(self, source: "Atlas", pages: Array) -> None:
        """Makes some pages of another atlas this one's first."""
        targets = np.arange(len(pages))
        for part in batches(len(pages)):
            if isinstance(self.cells, GpuVolume) and isinstance(source.cells, GpuVolume):
                staged = self.cells.device.buffer(len(pages[part]) * PAGE_BYTES, cleared=False)
                source.cells.gather(pages[part], staged)
                self.cells.scatter(targets[part], staged)
                staged.release()
            else:
                self.write(targets[part], source.read(pages[part]))
