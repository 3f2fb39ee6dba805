"""Growth on GL and OpenCL: its pools of pages, and the order of its kernels."""

import math
from typing import Any

import numpy as np

from voxca.automata.growth import emitter
from voxca.automata.growth.engine import BACKGROUND, CELLS, OUTSIDE, WINNER, Engine
from voxca.automata.growth.taps import LUCK_LEVELS, LUCK_ROW, MAX_CHANNELS, MAX_OFFSET, Pass, reach
from voxca.compute.device import MAX_GROUPS, Buffer, Device, Gpu, Kernel
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, Size, ceil_div

SHARDS = 4
"""Buffers in a pool, so that it can pass the limit on one. Channel c is plane c // 4 of shard c % 4."""
VARIED = 1 << MAX_CHANNELS
"""In a table entry's mask of non-zero channels: the brick differs from the background."""
SLABS = BRICK // 4
_CONSTANTS = {
    "BACKGROUND": BACKGROUND,
    "OUTSIDE": OUTSIDE,
    "SLABS": SLABS,
    "VARIED": VARIED,
    "WINNER": WINNER,
    "MAX_OFFSET": MAX_OFFSET,
    "LUCK_ROW": LUCK_ROW,
    "LUCK_LEVELS": LUCK_LEVELS,
}
_COAST = 16
"""While every brick is awake, ask which still are only once in this many steps."""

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
        self._table = self.device.buffer(2 * SLABS * 8 * self._count)
        self._jobs = self.device.buffer(8 * self._count)
        self._report = self.device.buffer(4 + 8 * self._count)
        self._tap_tables: list[Buffer] = []
        self._side = 0
        self._steps = 0
        self._reported = 0
        self._coast_until = 0
        self._queued: Array | None = None
        self._move, self._drop = self._kernel("move"), self._kernel("drop")
        self._per_type, self._finish = self._kernel("per_type", SPAN=1), self._kernel("finish", SPAN=1)

    def set_passes(self, passes: tuple[Pass, ...]) -> None:
        for buffer in self._tap_tables:
            buffer.release()
        self._tap_tables = [self.device.upload(_tap_table(each)) for each in passes]
        self._passes, self._reach = passes, reach(passes)
        self._fused: dict[int, tuple[Kernel, int]] = {}
        """For each pass: its kernel, and the groups in a brick."""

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
        self._table.clear()
        self._background_held = sum(1 << int(channel) for channel in np.flatnonzero(values))
        self._background = tuple(np.pad(values, (0, MAX_CHANNELS - self.channels)).view("<u4").tolist())

    def write(self, bricks: Array, pages: Array, cells: Array) -> None:
        self._transfer(pages, self._pools[0], cells)
        self.show(bricks, pages, self.types, WINNER)

    def read(self, pages: Array) -> Array:
        return self._transfer(pages, self._pools[0]).reshape(-1, self.channels, BRICK, BRICK, BRICK)

    def show(self, bricks: Array, pages: Array, volume: Volume, channel: int) -> None:
        self._queue(bricks, pages)
        arguments = self._arguments(self._pools[-1], self._pools[0]) | {"types": volume}
        self._finish(SLABS * len(bricks), **arguments, shown=channel, stepped=0, report_number=0)

    def step(self, bricks: Array, pages: Array, fused: bool) -> Array:
        if pages is not self._queued:
            self._queue(bricks, pages)
        self._steps += 1
        coasting = len(bricks) == self._count and self._steps < self._coast_until
        report_number = 0 if coasting else self._steps % (2**32 - 1) + 1
        for number in range(len(self._passes)):
            arguments = self._arguments(*self._pools[number : number + 2])
            arguments |= {"later_pass": int(number > 0), "report_number": report_number}
            (self._run_fused if fused else self._run_per_type)(number, len(bricks), arguments)
        if not fused or len(self._passes) > 1:
            arguments = self._arguments(self._pools[0], self._pools[-1])
            self._finish(
                SLABS * len(bricks), **arguments, shown=WINNER, stepped=1, report_number=report_number
            )
        self._pools[0], self._pools[-1] = self._pools[-1], self._pools[0]
        self._side ^= 1
        if coasting:
            return bricks
        woken = self._read_report(27 * len(bricks))
        if len(woken) == len(bricks) == self._count:
            self._coast_until = self._steps + _COAST
            return bricks
        return np.sort(woken)

    def _run_fused(self, number: int, count: int, arguments: dict[str, Any]) -> None:
        each = self._passes[number]
        if number not in self._fused:
            span, sums = emitter.emit(each)
            constants = {"SPAN": span, "VISIBLE": self.visible, "WHOLE": len(self._passes) == 1}
            self._fused[number] = self._kernel("fused", {"growth/sums": sums}, **constants), SLABS // span
        kernel, groups = self._fused[number]
        kernel(groups * count, **arguments)

    def _run_per_type(self, number: int, count: int, arguments: dict[str, Any]) -> None:
        for first in range(0, count, MAX_GROUPS):
            groups = (min(count - first, MAX_GROUPS), 1, SLABS * self.channels)
            self._per_type(groups, **arguments, taps=self._tap_tables[number], first_job=first)

    def drop_blank(self, bricks: Array) -> Array:
        self._queue(bricks, bricks)
        arguments = self._arguments(*self._pools[:2])
        self._drop(ceil_div(len(bricks), 64), **arguments, job_count=len(bricks))
        return self._read_report(len(bricks))

    def _read_report(self, most: int) -> Array:
        report = self._report.read(np.uint32, 1 + min(most, self._count))
        count, self._reported = (int(report[0]) - self._reported) % 2**32, int(report[0])
        return report[1 : 1 + count].view(np.int32)

    def release(self) -> None:
        pools = [buffer for pool in self._pools for buffer in pool]
        for buffer in (*pools, *self._tap_tables, self._table, self._jobs, self._report):
            buffer.release()
        self.types.release()

    def _kernel(self, name: str, generated: dict[str, str] | None = None, **constants: int) -> Kernel:
        return self.device.kernel(f"growth/{name}.c", generated, **_CONSTANTS, **constants)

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
            "report": self._report,
            "types": self.types,
            "size": self.size,
            "reach": self._reach,
            "channels": self.channels,
            "visible": self.visible,
            "background": self._background,
            "seed": self.seed,
            "side": self._side,
            "background_held": self._background_held,
            "reported_before": self._reported,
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
