"""Runs the river's kernels over a grid, and says how each shares out its work."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from voxca.automata.river import constants
from voxca.automata.river.cells import CellKind
from voxca.automata.river.water.grid import PAD, PaddedGrid
from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.core.grid import Array, ceil_div

_LANES, _ROWS = 64, 4
"""The shape of a work group."""
_REPORT_ROWS = 16
"""Rows that one group of a reporting kernel covers."""
_TILE_SQUARES, _TILE_HALO = 16, 2
"""The side of the tile that `refine` relaxes, and the margin that it discards, in squares of four cells."""
_CELLS_A_GROUP = {
    "coarsen": (2 * _LANES, 2 * _ROWS),
    "refine": (2 * (_TILE_SQUARES - 2 * _TILE_HALO),) * 2,
    "direct": (_LANES, 1),
    **dict.fromkeys(("diverge", "measure", "descend"), (_LANES, _REPORT_ROWS)),
}
_RUN_CELLS, _SLOW_RUN_CELLS = 1 << 17, 1 << 14
"""Enough cells to be worth a CPU thread: in most kernels, and in those that look upstream."""


def numbers_in(module: object, prefix: str = "") -> dict[str, int | float]:
    """A module's constants, for device code."""
    named = vars(module).items()
    return {prefix + name: value for name, value in named if name.isupper() and type(value) in (int, float)}


_CONSTANTS = {
    "PAD": PAD,
    "LANES": _LANES,
    "ROWS": _ROWS,
    "REPORT_ROWS": _REPORT_ROWS,
    "TILE_SQUARES": _TILE_SQUARES,
    "TILE_HALO": _TILE_HALO,
    **{cell.name: cell.value for cell in CellKind},
    **numbers_in(constants),
}


class Launcher:
    def __init__(self, scope: Scope, more_constants: Mapping[str, int | float] | None = None) -> None:
        self._kernels = Kernels(
            scope, "river", "voxca.automata.river.cpu", {**_CONSTANTS, **(more_constants or {})}
        )

    def zeros(self, shape: tuple[int, int], dtype: DTypeLike = np.float32) -> DeviceArray:
        return self._kernels.zeros(shape, dtype)

    def run(self, kernel: str, grid: PaddedGrid, **arguments: Any) -> None:
        getattr(self._kernels, kernel)(_work(kernel, grid), grid=grid, width=grid.width, **arguments)

    def prepare(self, kernel: str, grid: PaddedGrid, **arguments: Any) -> Callable[[], object]:
        """A `run` that is cheap to make many times."""
        return self._kernels.prepare(kernel, _work(kernel, grid), grid=grid, width=grid.width, **arguments)

    def reports(self, kernel: str, grid: PaddedGrid, **arguments: Any) -> Array:
        """Runs a kernel that reports numbers, and returns a row of them for each part of the grid."""
        return self._kernels.reports(kernel, _work(kernel, grid), grid=grid, width=grid.width, **arguments)


@functools.lru_cache(256)
def _work(kernel: str, grid: PaddedGrid) -> Work:
    columns, rows = _CELLS_A_GROUP.get(kernel, (_LANES, _ROWS))
    runs = grid.width * grid.depth // (_SLOW_RUN_CELLS if kernel in ("advect", "carry") else _RUN_CELLS)
    groups = ceil_div(grid.width, columns), ceil_div(grid.depth, rows), 1
    return Work(groups, grid.depth, run=2 * ceil_div(grid.depth, 2 * max(runs, 1)))
