"""The sandbox's cells as NumPy arrays."""

import numpy as np

from voxca.automata.sandbox.cell import TILE
from voxca.automata.sandbox.cpu import canvas, passes
from voxca.automata.sandbox.grid import Beat, Grid, Z
from voxca.automata.sandbox.table import Table
from voxca.compute.device import Device
from voxca.compute.volume import HostVolume, Volume
from voxca.core.grid import Array, Box, Point, Size


class CpuGrid(Grid):
    def __init__(self, device: Device, size: Size, table: Table) -> None:
        super().__init__(device, size, table)
        self._cells = np.zeros(self.shape, np.int32)
        self._pressures = np.zeros(self.shape, np.int32)
        self._stirs = np.zeros(self.tiles, np.int32)

    def read_cells(self) -> Array:
        return self._cells[:, 1:-1, 1:-1]

    def _read_pressure(self) -> Array:
        return self._pressures[:, 1:-1, 1:-1]

    def _write(self, cells: Array, pressure: Array) -> None:
        self._cells[:], self._pressures[:] = cells, pressure

    def _blocks(self, lift: int, beat: Beat) -> None:
        table = self.table
        passes.blocks(
            self._cells.ravel(),
            self._stirs,
            table.words,
            self.shape,
            lift,
            table.erosion,
            table.open_reacts,
            (*beat,),
        )

    def _columns(self, beat: Beat) -> None:
        passes.columns(self._cells.ravel(), self._pressures.ravel(), self._stirs, self.shape, (*beat,))

    def _rows(self, axis: int, beat: Beat) -> None:
        passes.rows(
            self._cells.ravel(), self._pressures.ravel(), self._stirs, self.shape, axis == Z, (*beat,)
        )

    def _last_stir(self) -> int:
        return int(self._stirs.max())

    def _stir_all(self) -> None:
        self._stirs[:] = self.clock

    def _paint(self, box: Box, mask: Array, word: int) -> None:
        self.read_cells()[box.slices][mask] = word
        self._read_pressure()[box.slices][mask] = 0
        (x0, y0, z0), (x1, y1, z1) = box
        layers = slice(z0 // TILE, z1 // TILE + 1)
        self._stirs[layers, y0 // TILE : y1 // TILE + 1, x0 // TILE : x1 // TILE + 1] = self.clock

    def _flood(self, start: Point, word: int) -> None:
        x, y, z = start
        self._paint(
            Box((0, 0, 0), self.size), canvas.region(self._cells, (x + 1, y + 1, z))[:, 1:-1, 1:-1], word
        )

    def _draw(self, types: Volume, shade: Volume, since: int, flat: bool) -> None:
        assert isinstance(types, HostVolume) and isinstance(shade, HostVolume)
        changed = np.zeros((2, *types.stamps.shape), bool)
        canvas.draw(
            self._cells, self._pressures, self._stirs >= since, types.array, shade.array, flat, changed
        )
        types.touch(changed[0])
        shade.touch(changed[1])
