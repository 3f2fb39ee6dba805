"""The river on GL and OpenCL, through the kernels in kernels/river."""

from typing import Any

import numpy as np

from voxca.automata.river import constants, looks
from voxca.automata.river.cells import Cell
from voxca.automata.river.engine import PAD, Engine, Grid
from voxca.automata.river.solver import DIRECT_CELLS
from voxca.compute.device import Buffer, Gpu, Kernel
from voxca.core.grid import Array, ceil_div

_LANES, _ROWS = 64, 4
"""The shape of a work group."""
_PART_ROWS = 16
"""Rows that one group of a reducing kernel covers."""
_TILE_SQUARES, _TILE_HALO = 16, 2
"""The side of the tile that `refine` relaxes, and the margin that it discards, in squares of four cells."""
_CELLS_A_GROUP = {
    "coarsen": (2 * _LANES, 2 * _ROWS),
    "refine": (2 * (_TILE_SQUARES - 2 * _TILE_HALO),) * 2,
    "direct": (_LANES, 1),
    **dict.fromkeys(("diverge", "measure", "descend"), (_LANES, _PART_ROWS)),
}


def _numbers(module: object) -> dict[str, int | float]:
    return {
        name: value for name, value in vars(module).items() if name.isupper() and type(value) in (int, float)
    }


_DEFINES = {
    "PAD": PAD,
    "LANES": _LANES,
    "ROWS": _ROWS,
    "PART_ROWS": _PART_ROWS,
    "TILE_SQUARES": _TILE_SQUARES,
    "TILE_HALO": _TILE_HALO,
    "DIRECT_CELLS": DIRECT_CELLS,
    **{cell.name: cell.value for cell in Cell},
    **_numbers(constants),
    **{f"LOOK_{name}": value for name, value in _numbers(looks).items()},
}


class GpuEngine(Engine):
    def __init__(self, device: Gpu) -> None:
        self._device = device
        self._layouts: dict[Buffer, tuple[int, type[np.generic]]] = {}
        """The row length and type of every field."""
        self._kernels: dict[str, Kernel] = {}
        self._parts: dict[Grid, Buffer] = {}

    def zeros(self, shape: tuple[int, int], dtype: type[np.generic] = np.float32) -> Buffer:
        buffer = self._device.buffer(4 * shape[0] * shape[1])
        self._layouts[buffer] = shape[1], dtype
        return buffer

    def write(self, field: Buffer, rows: Array, first: int = 0) -> None:
        columns, dtype = self._layouts[field]
        field.write(np.asarray(rows, dtype), 4 * columns * first)

    def read(self, field: Buffer, first: int, last: int) -> Array:
        columns, dtype = self._layouts[field]
        return field.read(dtype, columns * (last - first), 4 * columns * first).reshape(-1, columns)

    def run(self, kernel: str, grid: Grid, **arguments: Any) -> None:
        if kernel not in self._kernels:
            self._kernels[kernel] = self._device.kernel(f"river/{kernel}.c", None, **_DEFINES)
        self._kernels[kernel](_groups(kernel, grid), grid=grid, **arguments)

    def reduce(self, kernel: str, grid: Grid, **arguments: Any) -> Array:
        across, down, _ = _groups(kernel, grid)
        if grid not in self._parts:
            self._parts[grid] = self.zeros((across * down, 4))
        self.run(kernel, grid, parts=self._parts[grid], **arguments)
        return self.read(self._parts[grid], 0, across * down)

    def release(self) -> None:
        while self._layouts:
            self._layouts.popitem()[0].release()


def _groups(kernel: str, grid: Grid) -> tuple[int, int, int]:
    columns, rows = _CELLS_A_GROUP.get(kernel, (_LANES, _ROWS))
    return ceil_div(grid.width, columns), ceil_div(grid.depth, rows), 1
