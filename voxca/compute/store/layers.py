"""Layers of bytes over one brick table, and what the host can do to them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels
from voxca.compute.scope import Scope
from voxca.compute.store import cubes
from voxca.compute.store.layout import (
    BACKGROUND_SLOT,
    CONSTANT_PAGES,
    FIRST_LAYER,
    MASK_AT,
    RING,
    SCALE_AT,
    SHIFT_AT,
    SLOTS,
)
from voxca.compute.store.pool import Pool
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size, brick_counts

_BYTES_A_BRICK = 16
"""Even an empty brick has a slot number, a mark, and a page number and a stamp for its types."""
_MOST_BRICKS = 2**28
"""Kernels number the marks of every sweep with one int."""


class Layers:
    """The table gives each brick a slot, and the slot gives each of its layers a page. See layout.py."""

    def __init__(self, scope: Scope, size: Size, count: int, slots: int = 0, pages: int = 0) -> None:
        """It starts with room for some slots and pages: arrays are slow to enlarge."""
        self.scope, self.size, self.count = scope, size, count
        self.brick_count = math.prod(brick_counts(size))
        scope.require(_BYTES_A_BRICK * self.brick_count)
        if self.brick_count > _MOST_BRICKS:
            raise VoxcaError(f"{scope.what} has more than {_MOST_BRICKS:,} bricks; choose a smaller size")
        self.table = DeviceArray.zeros(scope, self.brick_count, np.int32)
        self.entries = DeviceArray.zeros(
            scope, (1 + min(slots, self.brick_count), FIRST_LAYER + count, 2), np.int32
        )
        self.pool = Pool(scope, pages)
        self.background = np.zeros(count, np.uint8)
        self._kernels: dict[tuple, Kernels] = {}
        self.resets = 0
        """Grows whenever a brick may have lost its slot."""
        self.status.write(np.ones(1), SLOTS)

    @property
    def status(self) -> DeviceArray:
        return self.pool.free.words

    @property
    def slot_count(self) -> int:
        return int(self.status.peek(RING)[SLOTS])

    @property
    def arguments(self) -> dict[str, Any]:
        """For a kernel that includes store/layers.h. They hold until anything is enlarged or tidied."""
        shared = {"table": self.table, "entries": self.entries, "status": self.status}
        return shared | self.pool.arguments | {"size": self.size, "layer_count": self.count}

    def kernels(
        self,
        folder: str = "store",
        twins: str = "voxca.compute.store.cpu",
        constants: Mapping[str, int | float | str] | None = None,
        generated: dict[str, str] | None = None,
    ) -> Kernels:
        """They hold for as long as `arguments` does."""
        key = folder, len(self.pool.shards), *(constants or {}).items(), *(generated or {}).items()
        if key not in self._kernels:
            if len(self._kernels) > 8:
                self._kernels.clear()
            self._kernels[key] = Kernels(
                self.scope, folder, twins, {**self.pool.defines, **(constants or {})}, generated
            )
        return self._kernels[key]

    # Slots

    def slots(self) -> Array:
        """A copy of every slot but the background's."""
        return self.entries.read(1, self.slot_count)

    def set_slots(self, slots: Array) -> None:
        """Makes these the only slots after the background's. There must be room for them."""
        old = self.slots()[:, 0, 0]
        self.entries.write(np.concatenate([self._background_slots(np.zeros(1, int)), slots]))
        self.resets += 1
        self.table.put(old, BACKGROUND_SLOT)
        self.table.put(slots[:, 0, 0], np.arange(1, 1 + len(slots)))
        self.status.write(np.array([1 + len(slots)]), SLOTS)

    def reserve_slots(self, count: int) -> None:
        needed = min(self.slot_count + count, self.brick_count + 1)
        if needed > len(self.entries):
            self.entries = self.entries.resized(self.scope, min(needed + needed // 2, self.brick_count + 1))

    def _background_slots(self, bricks: Array) -> Array:
        slots = np.zeros((len(bricks), *self.entries.shape[1:]), np.int32)
        slots[:, 0, 0], slots[:, FIRST_LAYER:, 0] = bricks, self.background
        return slots

    def own_slots(self, bricks: Array) -> Array:
        """The slots of some bricks, after giving one to each that had none."""
        numbers = self.table.take(bricks)
        if len(fresh := np.flatnonzero(numbers == BACKGROUND_SLOT)):
            self.reserve_slots(len(fresh))
            first = self.slot_count
            numbers[fresh] = np.arange(first, first + len(fresh))
            self.entries.write(self._background_slots(bricks[fresh]), first)
            self.table.put(bricks[fresh], numbers[fresh])
            self.status.write(np.array([first + len(fresh)]), SLOTS)
        return numbers

    # Cells

    def stored(self, count: int) -> Iterator[Bricks]:
        """A copy of each of the first layers."""
        return self.stored_layers(range(count))

    def stored_layers(self, layers: Iterable[int]) -> Iterator[Bricks]:
        slots = self.slots()
        slots = slots[np.argsort(slots[:, 0, 0])]
        bricks, shape = slots[:, 0, 0], self.size[::-1]
        depth, height, width = brick_shape(shape)
        for layer in layers:
            entries = slots[:, FIRST_LAYER + layer]
            own = entries[:, 0] >= CONSTANT_PAGES
            fill = Bricks.full(shape, self.background[layer]).fill
            if (entries[~own, 0] != self.background[layer]).any():
                fill = fill.copy()
                fill[bricks[~own]] = entries[~own, 0]
            data, paged = np.empty((np.count_nonzero(own), depth, height, width), np.uint8), entries[own]
            for part in cubes.batches(len(data)):
                data[part] = self.cubes_of(paged[part])[:, :depth, :height, :width]
            yield Bricks(shape, fill, bricks[own], data)

    def load(self, fields: Sequence[Bricks], background: Array) -> Array:
        """Replaces everything, later layers with the background. Returns the bricks that differ from that."""
        varied = [cubes.pages_needed(field, self.size) for field in fields]
        differing = [field.occupied(value) for field, value in zip(fields, background, strict=False)]
        bricks = np.unique(np.concatenate(varied + differing))
        needed = sum(map(len, varied))
        if (missing := CONSTANT_PAGES + needed - self.pool.capacity) > 0:
            self.pool.reserve(len(self.pool.free) + missing)
        if len(bricks) >= len(self.entries):
            self.reserve_slots(1 + len(bricks) - self.slot_count)

        self.background = background
        slots, next_page = self._background_slots(bricks), CONSTANT_PAGES
        for layer, (field, paged) in enumerate(zip(fields, varied, strict=True), FIRST_LAYER):
            slots[:, layer, 0] = field.fill[bricks]
            for part in cubes.batches(len(paged)):
                cells = cubes.cubes_of(field, paged[part])
                pages = cubes.uniform_values(cells)
                own = np.flatnonzero(pages == cubes.VARIED)
                pages[own] = np.arange(next_page, next_page := next_page + len(own))
                self.pool.write(pages[own], cells if len(own) == len(cells) else cells[own])
                slots[np.searchsorted(bricks, paged[part]), layer, 0] = pages
        self.pool.keep_only(np.arange(next_page))
        self.set_slots(slots)
        return bricks

    def cubes_of(self, entries: Array) -> Array:
        cells = self.pool.read(entries[:, 0])
        if len(packed := np.flatnonzero(entries[:, 1] > 0)):
            codes = entries[packed, 1, None, None, None]
            shift, mask, scale = ((codes >> at).astype(np.uint8) for at in (SHIFT_AT, MASK_AT, SCALE_AT))
            cells[packed] = (cells[packed] >> shift & mask) * scale
        return cells

    def _store(self, cells: Array) -> Array:
        """The page of each of some cubes: a constant one, or a free one that it is written to."""
        pages = cubes.uniform_values(cells)
        varied = pages == cubes.VARIED
        pages[varied] = self.pool.free.take(int(np.count_nonzero(varied)))
        self.pool.write(pages[varied], cells if varied.all() else cells[varied])
        return pages
