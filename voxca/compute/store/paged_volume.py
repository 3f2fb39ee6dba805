"""A volume whose memory follows what it holds: a table of pages, and an atlas."""

import math
from typing import Any

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.scope import Scope
from voxca.compute.store import cubes
from voxca.compute.store.atlas import Atlas
from voxca.compute.store.free_list import FreeList
from voxca.compute.store.layout import CONSTANT_PAGES, PAGE_BYTES
from voxca.compute.volume import HostVolume, Volume
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.grid import Array, Size
from voxca.core.mask import Mask


class PagedVolume(Volume):
    """Kernels write it with `put_brick`, from kernels/store/paged_volume.h or its twin in cpu/pages.py."""

    def __init__(self, scope: Scope, size: Size, room: int = 0) -> None:
        """It starts with pages for `room` bricks."""
        super().__init__(size)
        self._scope = scope.child()
        self._owner = scope
        self._count = math.prod(self.bricks)
        self._table = DeviceArray.zeros(self._scope, self._count, np.int32)
        self._versions = DeviceArray.zeros(self._scope, self._count, np.uint32)
        self.table, self.stamps = self._table.data, self._versions.data
        """For each brick: its page, and the version at which it last changed."""
        self._free = FreeList(self._scope)
        self.atlas = Atlas(self._scope, CONSTANT_PAGES + room)
        self.atlas.write_constant_pages()
        self._spare: int = 0
        """At least this many pages are free. Knowing it saves asking the device."""
        self._free_from(CONSTANT_PAGES)

    @property
    def nbytes(self) -> int:
        return self._scope.nbytes

    def release(self) -> None:
        self._owner.free(self._scope)

    # Reading

    def _stamps(self) -> Array:
        return self._versions.peek().reshape(self.bricks[::-1])

    def occupied(self) -> Array:
        return np.flatnonzero(self._table.peek() != 0)

    def read(self) -> Array:
        return self.stored().unpack()

    def read_bricks(self, bricks: Array) -> Array:
        depth, height, width = brick_shape(self.size[::-1])
        return self._cubes(self._table.take(bricks))[:, :depth, :height, :width]

    def stored(self) -> Bricks:
        table = self._table.peek()
        index = np.flatnonzero(table >= CONSTANT_PAGES)
        fill = table.astype(np.uint8)
        fill[index] = 0
        depth, height, width = brick_shape(self.size[::-1])
        data = self.atlas.read(table[index])[:, :depth, :height, :width]
        return Bricks(self.size[::-1], fill, index.astype(np.int32), data)

    def counts(self) -> Array:
        """The number of cells with each of the 256 values."""
        bricks, counts = self.occupied(), np.zeros(CONSTANT_PAGES, np.int64)
        for part in cubes.batches(len(bricks)):
            pages = self._table.take(bricks[part])
            counts += PAGE_BYTES * np.bincount(pages[pages < CONSTANT_PAGES], minlength=CONSTANT_PAGES)
            cells = self.atlas.read(pages[pages >= CONSTANT_PAGES])
            counts += np.bincount(cells[cells != 0], minlength=CONSTANT_PAGES)
        counts[0] = math.prod(self.size) - counts[1:].sum()
        return counts

    def _cubes(self, pages: Array) -> Array:
        own = pages >= CONSTANT_PAGES
        if own.all():
            return self.atlas.read(pages)
        found = cubes.constant_cubes(pages)
        found[own] = self.atlas.read(pages[own])
        return found

    # Writing from the host

    def write(self, array: Array) -> None:
        self.load(Bricks.pack(np.asarray(array, np.uint8)))

    def load(self, field: Bricks) -> None:
        """Replaces every cell."""
        varied = cubes.pages_needed(field, self.size)
        self.clear(len(varied))
        self._table.write(field.fill)
        for part in cubes.batches(len(varied)):
            self.write_bricks(varied[part], cubes.cubes_of(field, varied[part]))
        self.shrink()

    def clear(self, room: int = 0) -> None:
        """Makes every cell 0, with pages for `room` bricks."""
        if CONSTANT_PAGES + room > self.atlas.capacity:
            self._move_to(CONSTANT_PAGES + room, np.arange(CONSTANT_PAGES))
        self._table.clear()
        self._free_from(CONSTANT_PAGES)
        self.touch_all()

    def paint(self, mask: Mask, value: int) -> None:
        self.reserve(int(np.count_nonzero(self._table.take(mask.bricks) < CONSTANT_PAGES)))
        for part in cubes.batches(len(mask.bricks)):
            cells = self._cubes(self._table.take(mask.bricks[part]))
            np.copyto(cells, value, where=mask.cells[part])
            self.write_bricks(mask.bricks[part], cells)

    def write_bricks(self, bricks: Array, cells: Array) -> None:
        """Takes a whole cube for each brick."""
        old, values = self._table.take(bricks), cubes.uniform_values(cells)
        varied, owned = values == cubes.VARIED, old >= CONSTANT_PAGES
        pages = np.where(varied, old, values)
        self.reserve(count := int(np.count_nonzero(varied & ~owned)))
        self._spare -= count
        pages[varied & ~owned] = self._free.take(count)
        self._free.give(old[owned & ~varied])
        self.atlas.write(pages[varied], cells[varied])
        self._table.put(bricks, pages)
        self.version += 1
        self._versions.put(bricks, self.version)

    # Writing from a kernel

    def writer(self, count: int) -> dict[str, Any]:
        """The arguments for one launch that writes at most `count` bricks."""
        self.reserve(count)
        self._spare = max(self._spare - count, 0)
        self.version += 1
        cells = self.atlas.cells
        return {
            "atlas": cells.array.reshape(self.atlas.capacity, -1).view(np.uint64)
            if isinstance(cells, HostVolume)
            else cells,
            "atlas_shift": self.atlas.shift,
            "volume_table": self.table,
            "volume_stamps": self.stamps,
            "volume_free": self._free.words.data,
            "volume_version": self.version,
        }

    # Room

    def reserve(self, count: int) -> None:
        """Makes sure that `count` more bricks can be given a page."""
        before = self.atlas.capacity
        if count <= self._spare or before >= CONSTANT_PAGES + self._count:
            return
        self._spare = len(self._free)
        if count > self._spare:
            needed = before + count - self._spare
            self._move_to(min(needed + needed // 4, CONSTANT_PAGES + self._count), np.arange(before))
            self._free.extend(before, self.atlas.capacity)
            self._spare += self.atlas.capacity - before

    def shrink(self) -> None:
        """Gives back the memory of free pages, if they are many."""
        used = self.atlas.capacity - len(self._free)
        worthwhile = self.atlas.capacity - used >= max(3 * used // 2, 2 * CONSTANT_PAGES)
        if not worthwhile or 2 * used * PAGE_BYTES > self._scope.device.memory():
            return
        table = self._table.peek()
        owners = np.flatnonzero(table >= CONSTANT_PAGES)
        self._move_to(used, np.concatenate([np.arange(CONSTANT_PAGES), table[owners]]))
        self._table.put(owners, np.arange(CONSTANT_PAGES, used))
        self._free_from(used)
        self.touch_all()

    def _move_to(self, capacity: int, pages: Array) -> None:
        new = Atlas(self._scope, capacity)
        new.copy_from(self.atlas, pages)
        self.atlas.release()
        self.atlas = new

    def _free_from(self, page: int) -> None:
        self._free.reset(np.arange(page, self.atlas.capacity), self.atlas.capacity)
        self._spare = self.atlas.capacity - page
