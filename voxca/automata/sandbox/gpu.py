"""The sandbox's cells in device buffers, stepped by the kernels in kernels/sandbox."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxca.automata.sandbox.cell import DEFINES, SEGMENT
from voxca.automata.sandbox.grid import Beat, Grid, X, Y, Z
from voxca.automata.sandbox.table import Table
from voxca.compute.device import Buffer, Gpu, Kernel
from voxca.compute.volume import Volume
from voxca.core.grid import Array, Box, Point, Size, ceil_div

_GROUP = 64


def _without_border(buffer: Buffer, shape: tuple[int, int, int]) -> Array:
    return buffer.read(np.int32, math.prod(shape)).reshape(shape)[:, 1:-1, 1:-1]


@dataclass(frozen=True)
class KeptCells:
    """A copy of a grid's buffers, which outlives the grid."""

    device: Gpu
    shape: tuple[int, int, int]
    cells: Buffer
    pressures: Buffer

    @property
    def nbytes(self) -> int:
        return self.cells.nbytes + self.pressures.nbytes

    def read(self) -> tuple[Array, Array]:
        self.device.activate()
        return _without_border(self.cells, self.shape), _without_border(self.pressures, self.shape)

    def release(self) -> None:
        self.device.activate()
        self.cells.release()
        self.pressures.release()


class GpuGrid(Grid):
    def __init__(self, device: Gpu, size: Size, table: Table) -> None:
        super().__init__(device, size, table)
        self._gpu = device
        self._kernels: dict[tuple[str, int], Kernel] = {}
        self._cells = device.buffer(4 * math.prod(self.shape))
        self._pressures = device.buffer(self._cells.nbytes)
        self._stirs = device.buffer(4 * math.prod(self.tiles))
        self._table = device.upload(table.words)

    def keep(self) -> KeptCells:
        cells, pressures = self._gpu.buffer(self._cells.nbytes), self._gpu.buffer(self._cells.nbytes)
        cells.copy_from(self._cells)
        pressures.copy_from(self._pressures)
        return KeptCells(self._gpu, self.shape, cells, pressures)

    def take_back(self, kept: KeptCells) -> bool:
        """Becomes what was kept, if that is on this device and of this size."""
        if (kept.device, kept.shape) != (self._gpu, self.shape):
            return False
        self._cells.copy_from(kept.cells)
        self._pressures.copy_from(kept.pressures)
        self.wake()
        return True

    def set_table(self, table: Table) -> None:
        old, self._table = self._table, self._gpu.upload(table.words)
        old.release()
        super().set_table(table)

    def release(self) -> None:
        for buffer in (self._cells, self._pressures, self._stirs, self._table):
            buffer.release()
        super().release()

    def read_cells(self) -> Array:
        return _without_border(self._cells, self.shape)

    def _read_pressure(self) -> Array:
        return _without_border(self._pressures, self.shape)

    def _write(self, cells: Array, pressure: Array) -> None:
        self._cells.write(cells)
        self._pressures.write(pressure)

    def _run(self, name: str, threads: int, axis: int = X, **arguments: Any) -> None:
        if (name, axis) not in self._kernels:
            defines = DEFINES | {"GROUP": _GROUP, "AXIS": axis}
            self._kernels[name, axis] = self._gpu.kernel(f"sandbox/{name}.c", None, **defines)
        state = {
            "cells": self._cells,
            "pressures": self._pressures,
            "stirs": self._stirs,
            "clock": self.clock,
        }
        self._kernels[name, axis](ceil_div(threads, _GROUP), extent=self.shape[::-1], **state | arguments)

    def _blocks(self, lift: int, beat: Beat) -> None:
        depth, height, width = self.shape
        chemistry: dict[str, Any] = {
            "table": self._table,
            "erosion": self.table.erosion,
            "open_reacts": self.table.open_reacts,
        }
        threads = depth * ((height - lift) // 2) * ceil_div(width, 2)
        self._run("blocks", threads, lift=lift, **chemistry, **beat._asdict())

    def _columns(self, beat: Beat) -> None:
        self._segments("columns", Y, beat)

    def _rows(self, axis: int, beat: Beat) -> None:
        self._segments("rows", axis, beat)

    def _segments(self, name: str, axis: int, beat: Beat) -> None:
        length = self.shape[2 - axis]
        threads = math.prod(self.shape) // length * (ceil_div(length, SEGMENT) + 1)
        self._run(name, threads, axis, **beat._asdict())

    def _last_stir(self) -> int:
        return int(self._stirs.read(np.int32).max())

    def _stir_all(self) -> None:
        self._stirs.write(np.full(self.tiles, self.clock, np.int32))

    def _paint(self, box: Box, mask: Array, word: int) -> None:
        bits = self._gpu.upload(np.packbits(mask, bitorder="little"))
        self._run("paint", mask.size, mask=bits, low=box.low, sides=box.size, word=word)
        bits.release()

    def _flood(self, start: Point, word: int) -> None:
        """Sweeps along each axis in turn until the region stops growing. Only that flag comes back."""
        grew = self._gpu.buffer(4)
        axes = (X, Y) if self.size[Z] == 1 else (X, Y, Z)
        while True:
            for axis in axes:
                self._run(
                    "flood", math.prod(self.shape) // self.shape[2 - axis], axis, start=start, grew=grew
                )
            if not grew.read(np.int32, 1)[0]:
                break
            grew.clear()
        grew.release()
        self._run("fill", math.prod(self.shape), word=word)

    def _draw(self, types: Volume, shade: Volume, since: int, flat: bool) -> None:
        self._run("draw", math.prod(self.size), types=types, shade=shade, since=since, side_on=flat)
