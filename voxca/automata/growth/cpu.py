"""Growth on the `cpu` back end: its pools of pages, and the calls into numba."""

import math

import numpy as np

from voxca.automata.growth import cpu_step
from voxca.automata.growth.engine import BACKGROUND, CELLS, WINNER, Engine
from voxca.automata.growth.taps import Pass, reach
from voxca.compute.jit import share_out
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
        self._finish(bricks.astype(np.int32), self._pools[0], volume, channel, compare=False)

    def step(self, bricks: Array, pages: Array, fused: bool) -> Array:
        fresh = pages[self._table[bricks] == BACKGROUND]
        for array in self._pools[0]:
            array[fresh] = array[BACKGROUND]
        self._table[bricks] = pages
        for each, source, target in zip(self._passes, self._pools, self._pools[1:], strict=False):
            share_out(cpu_step.sum_pass, bricks, self._grid(), each, source, target)
        woken = self._finish(bricks, self._pools[-1], self.types, WINNER, compare=True)
        self._pools = (self._pools[-1], *self._pools[1:-1], self._pools[0])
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

    def _grid(self) -> tuple:
        return self._table, self.types.bricks, self.size, self.seed

    def _finish(self, bricks: Array, pool: Pool, volume: Volume, channel: int, compare: bool) -> Array:
        assert isinstance(volume, HostVolume)
        woken = np.zeros(len(self._table), bool)
        shown = (volume.array.reshape(-1), channel, self.visible, compare)
        share_out(cpu_step.finish, bricks, self._grid(), self._pools[0], pool, shown, self._reach, woken)
        volume.touch(bricks[woken[bricks]] if compare else bricks)
        return woken


def _tabulate(each: Pass) -> tuple:
    """The taps; the biases; and for each channel how far it is read (-1 if never), and whether by chance."""
    reaches = np.full((len(each.bias), 3), -1, np.int64)
    chancy = np.zeros(len(each.bias), bool)
    rows, starts = each.table()
    np.maximum.at(reaches, rows[:, cpu_step.READ], np.abs(rows[:, cpu_step.DX : cpu_step.DZ + 1]))
    chancy[[tap.read for tap in each.taps if tap.windowed]] = True
    return rows, starts, np.array(each.bias, np.float32), reaches, chancy
