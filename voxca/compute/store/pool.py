"""The pages of a store's layers."""

from collections.abc import Iterator

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.device import Gpu
from voxca.compute.scope import Scope
from voxca.compute.store import cubes
from voxca.compute.store.free_list import FreeList
from voxca.compute.store.layout import CONSTANT_PAGES, DEFINES, PAGE_BYTES, PAGE_COST, PAGE_ROWS
from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import Array, ceil_div

_MOST_PAGES = 2**32 // PAGE_ROWS - 1
"""Kernels number rows with 32 bits."""
_MOST_SHARDS = 10
_OTHER_BUFFERS = 6
"""The most that a kernel binds beside the pool."""


class Pool:
    """A GPU limits the size of a buffer, so a large pool is several *shards*, all but the last full."""

    def __init__(self, scope: Scope, room: int = 0) -> None:
        self._scope, device = scope, scope.device
        self._shard_pages = self._most = _MOST_PAGES
        if isinstance(device, Gpu):
            self._shard_pages = min(device.max_buffer // PAGE_BYTES, _MOST_PAGES)
            shards = min(device.max_buffers - _OTHER_BUFFERS, _MOST_SHARDS)
            self._most = min(shards * self._shard_pages, _MOST_PAGES)
        self.shards = self._new_shards(min(CONSTANT_PAGES + room, self._shard_pages))
        self.shards[0].write(cubes.constant_pages().reshape(-1, PAGE_BYTES))
        self.free = FreeList(scope)
        self.keep_only(np.zeros(0, int))

    @property
    def capacity(self) -> int:
        return sum(map(len, self.shards))

    @property
    def arguments(self) -> dict[str, DeviceArray]:
        return {f"pool{number}": shard for number, shard in enumerate(self.shards)}

    @property
    def defines(self) -> dict[str, int | float | str]:
        """For a kernel that declares the pool, as rows or as halves of rows."""
        load_row, store_row = self._accesses("{row}")
        load_half, store_half = self._accesses("({row}) * 2u + (which)")
        return DEFINES | {
            "SHARDS": len(self.shards),
            "LOAD_ROW(at)": load_row,
            "STORE_ROW(at,cells)": store_row,
            "LOAD_HALF(at,which)": load_half,
            "STORE_HALF(at,which,cells)": store_half,
        }

    def _accesses(self, index: str) -> tuple[str, str]:
        """The code that loads and that stores at the row `at`. `index` makes an index of a shard's row."""
        place = f"pool0[{index.format(row='at')}]"
        load, store = place, f"{place} = cells;"
        for number in range(1, len(self.shards)):
            first = number * self._shard_pages * PAGE_ROWS
            within, place = f"(at) >= {first}u", f"pool{number}[{index.format(row=f'(at) - {first}u')}]"
            load, store = f"{within} ? {place} : {load}", f"if ({within}) {place} = cells; else {store}"
        return f"({load})", f"{{ {store} }}"

    def read(self, pages: Array) -> Array:
        found = np.empty((len(pages), *cubes.CUBE), np.uint8)
        for shard, chosen, rows in self._split(self.shards, pages):
            found[chosen] = shard.take(rows).reshape(-1, *cubes.CUBE)
        return found

    def write(self, pages: Array, cells: Array) -> None:
        for shard, chosen, rows in self._split(self.shards, pages):
            shard.put(rows, cells[chosen].reshape(-1, PAGE_BYTES))

    def reserve(self, count: int, spare: int = 0) -> None:
        """Makes sure of `count` free pages. If it must enlarge the pool, it adds what spare ones fit."""
        if (missing := count - len(self.free)) <= 0:
            return
        before = self.capacity
        if before + missing > self._most:
            raise VoxcaError(
                f"{self._scope.what} needs {in_bytes((before + missing) * PAGE_BYTES)} of pages, and the "
                f"{self._scope.device.name} back end can hold {in_bytes(self._most * PAGE_BYTES)}; "
                "choose a smaller size or another back end"
            )
        copied = before % self._shard_pages
        self._scope.require((copied + missing) * PAGE_BYTES + (before + missing) * (PAGE_COST - PAGE_BYTES))
        fitting = self._scope.device.memory() // PAGE_BYTES - copied - missing
        capacity = min(before + missing + min(spare, fitting // 2), self._most)
        full = before // self._shard_pages
        added = self._new_shards(capacity - full * self._shard_pages)
        if copied:
            added[0].copy_from(self.shards[-1])
            self._scope.free(self.shards[-1])
        self.shards = self.shards[:full] + added
        self.free.extend(before, capacity)

    def keep_only(self, pages: Array) -> None:
        """Frees every other page."""
        free = np.ones(self.capacity, bool)
        free[:CONSTANT_PAGES] = free[pages] = False
        self.free.reset(np.flatnonzero(free), self.capacity)

    def compact(self, pages: Array, spare: int) -> None:
        """Moves some pages, in order, to just after the constant ones of a new pool, and frees the old."""
        sources = np.concatenate([np.arange(CONSTANT_PAGES), pages])
        shards = self._new_shards(len(sources) + spare)
        for part in cubes.batches(len(sources), 65536):
            for target, chosen, rows in self._split(shards, np.arange(len(sources))[part]):
                for source, also_chosen, source_rows in self._split(self.shards, sources[part][chosen]):
                    target.copy_rows(rows[also_chosen], source, source_rows)
        self._scope.free(*self.shards)
        self.shards = shards
        self.keep_only(np.arange(len(sources)))

    def _new_shards(self, count: int) -> list[DeviceArray]:
        """If it raises, it holds nothing more than before."""
        shards: list[DeviceArray] = []
        try:
            for number in range(ceil_div(count, self._shard_pages)):
                pages = min(count - number * self._shard_pages, self._shard_pages)
                shards.append(DeviceArray.zeros(self._scope, (pages, PAGE_BYTES), np.uint8, cleared=False))
        except VoxcaError:
            self._scope.free(*shards)
            raise
        return shards

    def _split(
        self, shards: list[DeviceArray], pages: Array
    ) -> Iterator[tuple[DeviceArray, Array | slice, Array]]:
        """For each shard: which of the pages it holds, and their rows in it."""
        if len(shards) == 1:
            yield shards[0], slice(None), pages
            return
        numbers, rows = np.divmod(pages, self._shard_pages)
        for number, shard in enumerate(shards):
            yield shard, numbers == number, rows[numbers == number]
