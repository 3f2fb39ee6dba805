"""The river on the `cpu` back end.

A kernel is a compiled function of a band of rows. Only a large grid's bands go to other threads: waking
them costs more than a coarse multigrid level does.
"""

from typing import Any

import numpy as np

from voxca.automata.river import cpu_flow, cpu_solver, cpu_transport
from voxca.automata.river.engine import PAD, Engine, Grid
from voxca.compute import jit
from voxca.compute.volume import HostVolume
from voxca.core.grid import Array, ceil_div

_KERNELS = cpu_flow.KERNELS | cpu_solver.KERNELS | cpu_transport.KERNELS
_BAND_CELLS = dict.fromkeys(_KERNELS, 1 << 17) | dict.fromkeys(cpu_transport.KERNELS, 1 << 14)
"""Enough cells to be worth a thread. The bands never depend on the cores, so neither do the sums."""


class CpuEngine(Engine):
    def zeros(self, shape: tuple[int, int], dtype: type[np.generic] = np.float32) -> Array:
        return np.zeros(shape, dtype)

    def write(self, field: Array, rows: Array, first: int = 0) -> None:
        field[first : first + len(rows)] = rows

    def read(self, field: Array, first: int, last: int) -> Array:
        return field[first:last].copy()

    def run(self, kernel: str, grid: Grid, **arguments: Any) -> None:
        self._in_bands(kernel, grid, arguments)

    def reduce(self, kernel: str, grid: Grid, **arguments: Any) -> Array:
        return np.array(self._in_bands(kernel, grid, arguments), np.float64)

    def release(self) -> None:
        pass

    def _in_bands(self, kernel: str, grid: Grid, arguments: dict[str, Any]) -> list[Any]:
        function = _KERNELS[kernel]
        for name, value in arguments.items():
            if type(value) is np.ndarray:
                continue
            if isinstance(value, float):
                arguments[name] = np.float32(value)
            elif isinstance(value, HostVolume):
                arguments[name] = value.array[0]
        bands = grid.width * grid.depth // _BAND_CELLS[kernel]
        end = PAD + grid.depth
        if bands < 2:
            return [function(PAD, end, grid.width, **arguments)]
        rows = 2 * ceil_div(grid.depth, 2 * bands)
        tasks = [
            jit.workers().submit(function, first, min(first + rows, end), grid.width, **arguments)
            for first in range(PAD, end, rows)
        ]
        return [task.result() for task in tasks]
