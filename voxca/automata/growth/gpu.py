"""Growth on GL and OpenCL: its pools of pages, and the order of its kernels."""

import math
from typing import Any

import numpy as np

from voxca.automata.growth import emitter
from voxca.automata.growth.engine import BACKGROUND, CELLS, OUTSIDE, WINNER, Engine
from voxca.automata.growth.taps import LUCK_LEVELS, LUCK_ROW, MAX_CHANNELS, Pass, reach
from voxca.compute.device import MAX_GROUPS, Buffer, Device, Gpu, Kernel
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, Size, ceil_div

SHARDS = 4
"""Buffers in a pool, so that it can pass the limit on one. Channel c is plane c // 4 of shard c % 4."""
VARIED = 1 << MAX_CHANNELS
"""In a table entry's mask of non-zero channels: the brick differs from the background."""
_CONSTANTS = {
    "OUTSIDE": OUTSIDE,
    "VARIED": VARIED,
    "WINNER": WINNER,
    "LUCK_ROW": LUCK_ROW,
    "LUCK_LEVELS": LUCK_LEVELS,
}

Pool = list[Buffer]


class GpuEngine(Engine):
    """kernels/growth/pages.h describes the buffers."""

    device: Gpu

    def __init__(
        self, device: Device, size: Size, seed: int, channels: int, visible: int, pass_count: int
    ) -> None:
        super().__init__(device, size, seed, channels, visible, pass_count)
        self._planes = ceil_div(channels, SHARDS)
        self.page_bytes = self.pool_count * self._planes * SHARDS * CELLS
        self._count = math.prod(self.types.bricks)
        self._pools = [[self.device.buffer(0) for _ in range(SHARDS)] for _ in range(self.pool_count)]
        """In the order of a generation's passes: the state, what lies between, the next state."""
        self._table = self.device.buffer(16 * self._count)
        self._jobs = self.device.buffer(8 * self._count)
        self._woken = self.device.buffer(4 + 8 * self._count)
        self._tap_tables: list[Buffer] = []
        self._side = 0
        self._steps = 0
        self._woken_before = 0
        self._queued: Array | None = None
        self._background = (0, 0, 0, 0)
        self._move, self._per_type, self._finish = map(self._kernel, ("move", "per_type", "finish"))

    def set_passes(self, passes: tuple[Pass, ...]) -> None:
        for buffer in self._tap_tables:
            buffer.release()
        self._tap_tables = [self.device.upload(_tap_table(each)) for each in passes]
        self._passes, self._reach = passes, reach(passes)
        self._fused: list[Kernel] = []

    def most_pages(self) -> int:
        return min(super().most_pages(), self.device.max_buffer // (self._planes * CELLS))

    def _grow(self, capacity: int) -> None:
        for pool in self._pools:
            for shard, old in enumerate(pool):
                pool[shard] = self.device.buffer(capacity * self._planes * CELLS)
                pool[shard].copy_from(old)
                old.release()

    def set_background(self, values: Array) -> None:
        cells = np.repeat(values, CELLS)
        for pool in (self._pools[0], self._pools[-1]):
            self._transfer(np.array([BACKGROUND]), pool, cells)
        self._shared_entry = (BACKGROUND, sum(1 << int(channel) for channel in np.flatnonzero(values)))
        self._table.write(np.tile(np.array(self._shared_entry, np.uint32), 2 * self._count))
        self._background = tuple(np.pad(values, (0, MAX_CHANNELS - self.channels)).view("<u4").tolist())

    def write(self, bricks: Array, pages: Array, cells: Array) -> None:
        self._transfer(pages, self._pools[0], cells)
        self.show(bricks, pages, self.types, WINNER)

    def read(self, pages: Array) -> Array:
        return self._transfer(pages, self._pools[0]).reshape(-1, self.channels, BRICK, BRICK, BRICK)

    def show(self, bricks: Array, pages: Array, volume: Volume, channel: int) -> None:
        self._queue(bricks, pages)
        arguments = self._arguments(self._pools[-1], self._pools[0])
        self._finish(len(bricks), **arguments | {"types": volume}, shown=channel, stepped=0)

    def step(self, bricks: Array, pages: Array, fused: bool) -> Array:
        if pages is not self._queued:
            self._queue(bricks, pages)
        self._steps += 1
        whole = fused and len(self._passes) == 1
        if fused and not self._fused:
            self._fused = [self._kernel("fused", *emitter.emit(p, self.visible, whole)) for p in self._passes]
        for number, taps in enumerate(self._tap_tables):
            arguments = self._arguments(*self._pools[number : number + 2]) | {"later_pass": int(number > 0)}
            if fused:
                self._fused[number](len(bricks), **arguments)
                continue
            for first in range(0, len(bricks), MAX_GROUPS):
                groups = (min(len(bricks) - first, MAX_GROUPS), 1, BRICK // 4 * self.channels)
                self._per_type(groups, **arguments, taps=taps, first_job=first)
        if not whole:
            self._finish(
                len(bricks), **self._arguments(self._pools[0], self._pools[-1]), shown=WINNER, stepped=1
            )
        self._pools[0], self._pools[-1] = self._pools[-1], self._pools[0]
        self._side ^= 1
        return self._read_woken(bricks)

    def _read_woken(self, stepped: Array) -> Array:
        """A step's one read from the device: a count and a list of bricks."""
        everything = len(stepped) == self._count
        woken = self._woken.read(np.uint32, 1 if everything else 1 + min(27 * len(stepped), self._count))
        count, self._woken_before = (int(woken[0]) - self._woken_before) % 2**32, int(woken[0])
        if everything:
            if count == self._count:
                return stepped
            woken = self._woken.read(np.uint32, 1 + count)
        return np.sort(woken[1 : 1 + count].view(np.int32))

    def drop_blank(self, bricks: Array) -> Array:
        if len(bricks):
            table = self._table.read(np.uint32).reshape(-1, 2, 2)
            bricks = bricks[table[bricks, self._side, 1] & VARIED == 0]
            if len(bricks):
                table[bricks] = self._shared_entry
                self._table.write(table)
        return bricks

    def release(self) -> None:
        pools = [buffer for pool in self._pools for buffer in pool]
        for buffer in (*pools, *self._tap_tables, self._table, self._jobs, self._woken):
            buffer.release()
        self.types.release()

    def _kernel(self, name: str, generated: dict[str, str] | None = None, defines: Any = ()) -> Kernel:
        return self.device.kernel(f"growth/{name}.c", generated, **_CONSTANTS, **dict(defines))

    def _queue(self, bricks: Array, pages: Array) -> None:
        jobs = np.empty((len(bricks), 2), np.int32)
        jobs[:, 0], jobs[:, 1] = bricks, pages
        self._jobs.write(jobs)
        self._queued = pages

    def _arguments(self, old: Pool, new: Pool) -> dict[str, Any]:
        return {
            **dict(
                zip(("old0", "old1", "old2", "old3", "new0", "new1", "new2", "new3"), old + new, strict=True)
            ),
            "table": self._table,
            "jobs": self._jobs,
            "woken": self._woken,
            "types": self.types,
            "size": self.size,
            "reach": self._reach,
            "channels": self.channels,
            "visible": self.visible,
            "background": self._background,
            "seed": self.seed,
            "side": self._side,
            "step_number": self._steps % 2**32,
            "woken_before": self._woken_before,
        }

    def _transfer(self, pages: Array, pool: Pool, cells: Array | None = None) -> Array:
        """Writes `cells` to pages of a pool, or else reads them."""
        nbytes = len(pages) * self.channels * CELLS
        packed = self.device.buffer(nbytes) if cells is None else self.device.upload(cells)
        chosen = self.device.upload(pages.astype(np.int32))
        shards = {f"new{shard}": buffer for shard, buffer in enumerate(pool)}
        inward = int(cells is not None)
        self._move(len(pages), **shards, pages=chosen, staged=packed, channels=self.channels, inward=inward)
        if cells is None:
            cells = packed.read(np.uint8, nbytes)
        packed.release()
        chosen.release()
        return cells


def _tap_table(each: Pass) -> Array:
    """A row for each channel (its first tap, the end of its taps, its bias), and then the taps."""
    rows, starts = each.table()
    heads = np.zeros((len(each.bias), rows.shape[1]), np.int32)
    heads[:, 0], heads[:, 1] = starts[:-1] + len(heads), starts[1:] + len(heads)
    heads[:, 2] = np.array(each.bias, np.float32).view(np.int32)
    return np.concatenate([heads, rows])
