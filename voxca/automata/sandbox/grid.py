"""What the sandbox needs of a back end: cells inside a border of wall, and the passes over them."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from voxca.automata.sandbox.cell import PERIOD, TILE, WALL
from voxca.automata.sandbox.table import Table
from voxca.compute.device import Device
from voxca.compute.hashing import hash_pair
from voxca.compute.volume import Volume
from voxca.core.grid import Array, Box, Point, Size, ceil_div, size_text

X, Y, Z = range(3)


class Beat(NamedTuple):
    """What one pass knows of time."""

    clock: int
    """The step's number, for waking tiles."""
    turn: int
    """The generation within the period."""
    cuts: int
    """Seeds where lines are cut. It repeats every period, and holds for four turns."""
    dice: int
    """Seeds every chance. It never repeats."""


class Grid(ABC):
    """Cells and pressures are [z, y + 1, x + 1]: there is wall beside, below and above each layer."""

    def __init__(self, device: Device, size: Size, table: Table) -> None:
        self.size, self.table = size, table
        width, height, depth = size
        self.shape = (depth, height + 2, width + 2)
        self.tiles = (ceil_div(depth, TILE), ceil_div(height + 2, TILE), ceil_div(width + 2, TILE))
        device.require(8 * math.prod(self.shape) + 2 * math.prod(size), f"a {size_text(size)} sandbox")
        self.clock = PERIOD
        self.asleep = False
        self._volumes: tuple[Volume, Volume] | None = None
        self._device = device
        self._drawn: tuple[int, bool] | None = None
        """The clock at the last drawing, and whether that was flat."""
        self._stale = True

    def step(self, seed: int, generation: int) -> None:
        if self.asleep:
            return
        self.clock += 1
        self._stale = True
        turn = generation % PERIOD

        def beat(number: int) -> Beat:
            salt = hash_pair(seed, number)
            return Beat(
                self.clock, turn, hash_pair(salt, turn // 4), hash_pair(~salt % 2**32, generation % 2**32)
            )

        self._blocks(0, beat(0))
        self._blocks(1, beat(1))
        self._columns(beat(2))
        for axis in (X,) if self.size[Z] == 1 else (Z, X) if turn % 2 else (X, Z):
            self._rows(axis, beat(3 + axis))
        if self.clock % PERIOD == 0:
            self.asleep = self._last_stir() < self.clock - PERIOD

    def read(self) -> tuple[Array, Array]:
        """The cells and the pressures, without the border."""
        return self.read_cells(), self._read_pressure()

    def write(self, cells: Array, pressure: Array) -> None:
        border = ((0, 0), (1, 1), (1, 1))
        self._write(np.pad(cells, border, constant_values=self.table.fresh[WALL]), np.pad(pressure, border))
        self.wake()

    def set_table(self, table: Table) -> None:
        self.table = table
        self.wake()

    def wake(self) -> None:
        self._stir_all()
        self._disturb()

    def paint(self, box: Box, mask: Array, kind: int) -> None:
        """Makes new cells of a kind wherever a [z, y, x] mask over the box is set."""
        if mask.size:
            self._paint(box, mask, int(self.table.fresh[kind]))
            self._disturb()

    def flood(self, start: Point, kind: int) -> None:
        """Paints the cells that look like the one at `start`, and join it face to face."""
        self._flood(start, int(self.table.fresh[kind]))
        self.wake()

    def volumes(self, flat: bool) -> tuple[Volume, Volume]:
        """The palette index and the shade of each cell. Only tiles that have stirred are drawn again."""
        if self._volumes is None:
            self._volumes = self._device.volume(self.size), self._device.volume(self.size)
        since = self._drawn[0] if self._drawn and self._drawn[1] == flat else 0
        if self._stale or not since:
            self._draw(*self._volumes, since, flat)
            self._drawn, self._stale = (self.clock, flat), False
        return self._volumes

    def release(self) -> None:
        for volume in self._volumes or ():
            volume.release()
        self._volumes = None

    def _disturb(self) -> None:
        self.asleep, self._stale = False, True

    @abstractmethod
    def read_cells(self) -> Array: ...

    @abstractmethod
    def _read_pressure(self) -> Array: ...

    @abstractmethod
    def _write(self, cells: Array, pressure: Array) -> None: ...

    @abstractmethod
    def _blocks(self, lift: int, beat: Beat) -> None:
        """Moves and reacts the 2x2 blocks whose lower cells are in every other row, from row `lift`."""

    @abstractmethod
    def _columns(self, beat: Beat) -> None: ...

    @abstractmethod
    def _rows(self, axis: int, beat: Beat) -> None: ...

    @abstractmethod
    def _last_stir(self) -> int: ...

    @abstractmethod
    def _stir_all(self) -> None: ...

    @abstractmethod
    def _paint(self, box: Box, mask: Array, word: int) -> None: ...

    @abstractmethod
    def _flood(self, start: Point, word: int) -> None: ...

    @abstractmethod
    def _draw(self, types: Volume, shade: Volume, since: int, flat: bool) -> None: ...
