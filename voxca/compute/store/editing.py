"""Edits layers on their own device, so that no page comes back to the host.

A job makes one layer of one brick anew. It starts from a base, and then sets some listed cells. The base is
the layer as it is KEPT, a value for every cell, or CONSTANT_PAGES more than the number of a given cube.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels, Work
from voxca.compute.store.cubes import batches
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import CONSTANT_PAGES, FIRST_LAYER, PAGE_BYTES, PAGE_ROWS
from voxca.core.grid import BRICK, Array, Size, brick_counts, ceil_div
from voxca.core.mask import Mask

JOB_BRICK, JOB_LAYER, JOB_BASE, JOB_VALUE, JOB_FIRST, JOB_LAST, JOB_CHANGED, JOB_COLUMNS = range(8)
KEPT = -1
LISTED = -1
"""In place of a job's one value: each cell takes its own."""
VALUE_AT = 12
_DEFINES = {name: value for name, value in globals().items() if type(value) is int}
_NO_CELLS = np.zeros(4, np.int32)
_NO_CUBES = np.zeros((1, PAGE_BYTES), np.uint8)


class CellList(NamedTuple):
    """Some cells and their values, brick by brick. None comes twice."""

    bricks: Array
    starts: Array
    """Where the cells of each brick start, and then their number."""
    cells: Array
    """int32: the place in its brick, with the value from bit VALUE_AT."""

    @classmethod
    def of(cls, size: Size, points: Array, values: ArrayLike = 0) -> Self:
        """From [n, (x, y, z)], all within the grid."""
        places, within = np.divmod(points.T[::-1], BRICK)
        keys = np.ravel_multi_index((*places, *within), (*brick_counts(size)[::-1], BRICK, BRICK, BRICK))
        keys, rows = np.unique(keys, return_index=True)
        bricks, starts = np.unique(keys >> VALUE_AT, return_index=True)
        cells = keys % PAGE_BYTES | np.broadcast_to(values, len(points))[rows].astype(np.int64) << VALUE_AT
        return cls(bricks, np.append(starts, len(keys)), cells.astype(np.int32))

    @classmethod
    def of_cubes(cls, bricks: Array, chosen: Array) -> Self:
        """From a cube of booleans for each brick. The values are 0."""
        starts = np.append(0, np.count_nonzero(chosen, axis=(1, 2, 3)).cumsum())
        parts = (np.flatnonzero(chosen[part]).astype(np.int32) % PAGE_BYTES for part in batches(len(chosen)))
        return cls(bricks, starts, np.concatenate([*parts, _NO_CELLS]))


class Edit(NamedTuple):
    jobs: Array
    cells: Array | DeviceArray = _NO_CELLS
    cubes: Array | DeviceArray = _NO_CUBES


def filling(bricks: Array, values: Sequence[int]) -> Edit:
    """Gives every cell of some whole bricks these values in the first layers."""
    jobs = _jobs(bricks, np.arange(len(values)))
    jobs[..., JOB_BASE] = values
    return Edit(jobs.reshape(-1, JOB_COLUMNS))


def painting(listed: CellList, values: Sequence[int], rows: Array | slice = slice(None)) -> Edit:
    """Gives the cells, in all of their bricks or in some `rows`, these values in the first layers."""
    jobs = _jobs(listed.bricks[rows], np.arange(len(values)))
    jobs[..., JOB_BASE], jobs[..., JOB_VALUE] = KEPT, values
    jobs[..., JOB_FIRST], jobs[..., JOB_LAST] = listed.starts[:-1][rows, None], listed.starts[1:][rows, None]
    return Edit(jobs.reshape(-1, JOB_COLUMNS), listed.cells)


def replacing(bricks: Array, layer: int, bases: Array, cubes: Array | DeviceArray) -> Edit:
    """Replaces one layer of some whole bricks. The cubes are rows of bytes."""
    jobs = _jobs(bricks, np.array([layer]))[:, 0]
    jobs[:, JOB_BASE] = bases
    return Edit(jobs, cubes=cubes)


def _jobs(bricks: Array, layers: Array) -> Array:
    """[brick, layer, column]."""
    jobs = np.zeros((len(bricks), len(layers), JOB_COLUMNS), np.int32)
    jobs[..., JOB_BRICK], jobs[..., JOB_LAYER] = bricks[:, None], layers
    return jobs


class Editor:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self.jobs = DeviceArray.zeros(layers.scope, (1, JOB_COLUMNS), np.int32)
        """It starts with those of the last edits, each of which says whether it changed a cell."""

    def apply(self, *edits: Edit) -> tuple[int, int]:
        """One after another. It wakes nothing, and counts jobs and bricks. If it raises, no cell changes."""
        layers, first = self._layers, 0
        jobs = np.concatenate([edit.jobs for edit in edits])
        if not len(jobs):
            return 0, 0
        bricks, bases = np.sort(jobs[:, JOB_BRICK]), jobs[:, JOB_BASE]
        bricks = bricks[np.append(True, bricks[1:] != bricks[:-1])]
        layers.reserve_slots(len(bricks))
        varied = int(np.count_nonzero((bases == KEPT) | (bases >= CONSTANT_PAGES)))
        layers.pool.reserve(varied, spare=layers.pool.capacity // 4)
        if len(self.jobs) < len(jobs):
            self.jobs = self.jobs.resized(layers.scope, 2 * len(jobs))
        self.jobs.write(jobs)
        kernels, arguments = kernels_of(layers), layers.arguments | {"jobs": self.jobs}
        work = Work(ceil_div(len(bricks), PAGE_ROWS), len(bricks), len(bricks))
        kernels.give_slots(work, **arguments, bricks=bricks, count=len(bricks))
        for edit in edits:
            if count := len(edit.jobs):
                kernels.edit(
                    Work(count, count, 256), **arguments, listed=edit.cells, cubes=edit.cubes, first_job=first
                )
                first += count
        return first, len(bricks)

    def paint(self, mask: Mask, values: Sequence[int]) -> None:
        """Gives some cells these values in the first layers. It is otherwise like `apply`."""
        whole = mask.cells.all(axis=(1, 2, 3))
        listed = CellList.of_cubes(mask.bricks[~whole], mask.cells[~whole])
        filled, painted = filling(mask.bricks[whole], values), painting(listed, values)
        jobs = np.concatenate([filled.jobs, painted.jobs])
        # Most layers hold their value already. Leaving them out saves reserving a page for each.
        slots = self._layers.table.take(np.concatenate([mask.bricks[whole], listed.bricks]))
        pages = self._layers.entries.take(slots)[:, FIRST_LAYER : FIRST_LAYER + len(values), 0]
        with self._layers.scope.temporary() as scope:
            self.apply(Edit(jobs[(pages != values).ravel()], DeviceArray.of(scope, listed.cells)))


def kernels_of(layers: Layers) -> Kernels:
    return layers.kernels("store", "voxca.compute.store.cpu.editing", _DEFINES)
