"""A byte for each cell, kept on a back end, with a record of when each brick last changed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from voxca.core.bricks import Bricks, brick_shape
from voxca.core.grid import BRICK, Array, Box, Size, brick_counts, ceil_div

if TYPE_CHECKING:
    from voxca.compute.device import Buffer, Gpu


class Volume(ABC):
    """Whoever writes cells also marks their bricks, so that each reader can fetch only what is new to it."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self.bricks = brick_counts(size)
        self.version = 1
        """Grows with every write. A reader remembers it, and starts from 0."""
        self.all_changed_at = 1

    @property
    def flat(self) -> bool:
        return self.size[2] == 1

    @property
    def nbytes(self) -> int:
        return math.prod(self.size) + 4 * math.prod(self.bricks)

    def occupied(self) -> Array:
        """The flat indices, ascending, of the bricks that may hold a cell other than 0."""
        return np.arange(math.prod(self.bricks))

    def touch_all(self) -> None:
        self.version += 1
        self.all_changed_at = self.version

    def changed_since(self, version: int) -> Array:
        """A mask over the bricks, [z, y, x]."""
        if version < self.all_changed_at or version >= self.version:
            return np.full(self.bricks[::-1], version < self.all_changed_at)
        return self._stamps() > version

    @abstractmethod
    def _stamps(self) -> Array:
        """For each brick, [z, y, x], the version at which it was last marked."""

    @abstractmethod
    def read(self) -> Array:
        """A copy of every cell, [z, y, x]."""

    def stored(self) -> Bricks:
        """A copy of every cell, brick by brick."""
        return Bricks.pack(self.read())

    def read_box(self, box: Box | None) -> Array:
        """A copy of the cells [z, y, x] of a box within the volume, or of all. Its cost follows the box."""
        if box is None or box.size == self.size:
            return self.read()
        axes = (np.arange(part.start // BRICK, ceil_div(part.stop, BRICK)) for part in box.slices)
        bricks = np.ravel_multi_index(np.ix_(*axes), self.bricks[::-1]).ravel()
        empty = Bricks.zeros(self.size[::-1], np.uint8)
        return Bricks(empty.shape, empty.fill, bricks, self.read_bricks(bricks)).region(box)

    @abstractmethod
    def read_bricks(self, bricks: Array) -> Array:
        """[len(bricks), z, y, x] for flat brick indices, in `brick_shape`. Cells past the edge are 0."""

    @abstractmethod
    def write(self, array: Array) -> None:
        """Replaces every cell."""

    @abstractmethod
    def release(self) -> None: ...


class HostVolume(Volume):
    """Write to `array`, then call `touch` or `touch_all`."""

    def __init__(self, size: Size) -> None:
        super().__init__(size)
        self.array = np.zeros(size[::-1], np.uint8)
        self.stamps = np.zeros(self.bricks[::-1], np.uint32)

    def touch(self, bricks: Array) -> None:
        """Marks bricks, given as flat indices or as a mask."""
        self.version += 1
        self.stamps.reshape(-1)[bricks.reshape(-1)] = self.version

    def _stamps(self) -> Array:
        return self.stamps

    def read(self) -> Array:
        return self.array.copy()

    def read_bricks(self, bricks: Array) -> Array:
        blocks = np.zeros((len(bricks), *brick_shape(self.array.shape)), np.uint8)
        for block, brick in zip(blocks, bricks.tolist(), strict=True):
            cells = self._cells_of(brick)
            block[tuple(map(slice, cells.shape))] = cells
        return blocks

    def write_bricks(self, bricks: Array, blocks: Iterable[Array]) -> None:
        """Each block has the cells of a whole brick. Those past the edge are dropped."""
        for brick, block in zip(bricks.tolist(), blocks, strict=True):
            cells = self._cells_of(brick)
            cells[:] = block.reshape(BRICK, BRICK, BRICK)[tuple(map(slice, cells.shape))]
        self.touch(bricks)

    def _cells_of(self, brick: int) -> Array:
        rest, x = divmod(brick, self.bricks[0])
        z, y = divmod(rest, self.bricks[1])
        return self.array[z * BRICK :, y * BRICK :, x * BRICK :][:BRICK, :BRICK, :BRICK]

    def write(self, array: Array) -> None:
        self.array[:] = array
        self.touch_all()

    def release(self) -> None:
        pass


class GpuVolume(Volume):
    """Kernels write it with `store_voxel` and mark it with `touch_brick`; or call `touch_all` after them."""

    _BATCH = 16384
    """Bricks fetched at a time."""

    def __init__(self, device: "Gpu", size: Size) -> None:
        super().__init__(size)
        self.device = device
        self.stamps = device.buffer(4 * math.prod(self.bricks))

    def _stamps(self) -> Array:
        return self.stamps.read(np.uint32, math.prod(self.bricks)).reshape(self.bricks[::-1])

    def read_bricks(self, bricks: Array) -> Array:
        d, h, w = brick_shape(self.size[::-1])
        blocks = np.empty((len(bricks), d, BRICK, BRICK), np.uint8)
        for start in range(0, len(bricks), self._BATCH):
            part = blocks[start : start + self._BATCH]
            gathered = self.device.buffer(part.nbytes)
            self.gather(bricks[start : start + self._BATCH], gathered)
            gathered.read_into(part, 0)
            gathered.release()
        return blocks[:, :, :h, :w]

    def gather(self, bricks: Array, buffer: "Buffer") -> None:
        """Copies bricks to a buffer, as [brick, z, y, x] with y and x padded to a whole brick."""
        self._copy("volume/gather.c", bricks, buffer)

    def scatter(self, bricks: Array, buffer: "Buffer") -> None:
        """The reverse of `gather`, for a volume of whole bricks. It does not mark them."""
        self._copy("volume/scatter.c", bricks, buffer)

    def _copy(self, kernel: str, bricks: Array, buffer: "Buffer") -> None:
        wanted, layers = self.device.upload(bricks.astype(np.int32)), min(self.size[2], BRICK)
        self.device.kernel(kernel)(len(bricks), cells=self, wanted=wanted, gathered=buffer, layers=layers)
        wanted.release()

    def release(self) -> None:
        self.stamps.release()
