"""The pools of pages, and the calls into numba."""

import math

import numpy as np

from voxca.automata.growth.engine import BACKGROUND, CELLS, WINNER, Engine
from voxca.automata.growth.taps import DX, DZ, READ, Pass, reach
from voxca.compute.volume import HostVolume, Volume
from voxca.core.grid import BRICK, Array

Pool = tuple[Array, Array]
"""Cells [page, channel, cell], and for each page a mask of the channels that may be non-zero."""


class CpuEngine(Engine):
    _pools: tuple[Pool, ...] = ()
    """In the order of a generation's passes: the state, what lies between, the next state."""

    def set_passes(self, passes: tuple[Pass, ...]) -> None:
        self._passes = [_tabulate(each) for each in passes]
        self._reach = reach(passes)

    def _grow(self, capacity: int) -> None:
        pools = tuple(
            (np.zeros((capacity, self.channels, CELLS), np.uint8), np.zeros(capacity, np.int64))
            for _ in range(self.pool_count)
        )
        for (cells, holds), (old_cells, old_holds) in zip(pools, self._pools, strict=False):
            cells[: self.capacity], holds[: self.capacity] = old_cells, old_holds
        self._pools = pools

    def set_background(self, values: Array) -> None:
        self._table = np.full(math.prod(self.types.bricks), BACKGROUND, np.int32)
        for cells, holds in (self._pools[0], self._pools[-1]):
            cells[BACKGROUND] = values[:, None]
            holds[BACKGROUND] = self._held(values)

    def write(self, bricks: Array, pages: Array, cells: Array) -> None:
        cells = cells.reshape(len(pages), self.channels, CELLS)
        self._pools[0][0][pages], self._pools[0][1][pages] = cells, self._held(cells.max(axis=2))
        self._table[bricks] = pages
        self.show(bricks, pages, self.types, WINNER)

    def read(self, pages: Array) -> Array:
        return self._pools[0][0][pages].reshape(-1, self.channels, BRICK, BRICK, BRICK)

    def show(self, bricks: Array, pages: Array, volume: Volume, channel: int) -> None:
        assert isinstance(volume, HostVolume)
        cells = self._pools[0][0]
        shown = (
            cells[p, : self.visible].argmax(axis=0) if channel == WINNER else cells[p, channel] for p in pages
        )
        volume.write_bricks(bricks, shown)

    def step(self, bricks: Array, pages: Array, fused: bool) -> Array:
        # Only stepping loads numba, so that a window can show the world before that.
        from voxca.automata.growth.cpu.finish import finish
        from voxca.automata.growth.cpu.sums import sum_pass
        from voxca.compute.jit import share_out

        assert isinstance(self.types, HostVolume)
        old, *between, new = self._pools
        fresh = pages[self._table[bricks] == BACKGROUND]
        for array in old:
            array[fresh] = array[BACKGROUND]
        self._table[bricks] = pages
        grid = (self._table, self.types.bricks, self.size, self.seed)
        for each, source, target in zip(self._passes, self._pools, self._pools[1:], strict=False):
            share_out(sum_pass, bricks, grid, each, source, target)
        woken, shown = np.zeros(len(self._table), bool), (self.types.array.reshape(-1), self.visible)
        share_out(finish, bricks, grid, old, new, shown, self._reach, woken)
        self.types.touch(bricks[woken[bricks]])
        self._pools = (new, *between, old)
        return np.flatnonzero(woken).astype(np.int32)

    def drop_blank(self, bricks: Array) -> Array:
        cells, holds = self._pools[0]
        alike = bricks[holds[self._table[bricks]] == holds[BACKGROUND]]
        blank = alike[[np.array_equal(cells[page], cells[BACKGROUND]) for page in self._table[alike]]]
        self._table[blank] = BACKGROUND
        return blank

    def release(self) -> None:
        self._pools = ()

    def _held(self, values: Array) -> Array:
        return (values != 0) @ (1 << np.arange(self.channels))


def _tabulate(each: Pass) -> tuple:
    """The taps; the biases; and for each channel how far it is read (-1 if never), and whether by chance."""
    reaches = np.full((len(each.bias), 3), -1, np.int64)
    chancy = np.zeros(len(each.bias), bool)
    rows, starts = each.table()
    np.maximum.at(reaches, rows[:, READ], np.abs(rows[:, DX : DZ + 1]))
    chancy[[tap.read for tap in each.taps if tap.windowed]] = True
    return rows, starts, np.array(each.bias, np.float32), reaches, chancy
