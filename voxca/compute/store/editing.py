"""Edits layers on their own device, so that no page comes back to the host.

A job makes one layer of one brick anew. It starts from a base, and then sets some listed cells. The base is
the layer as it is KEPT, a value for every cell, or CONSTANT_PAGES more than the number of a given cube.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Work
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import CONSTANT_PAGES, PAGE_BYTES
from voxca.core.grid import BRICK, Array, Size, brick_counts

JOB_SLOT, JOB_LAYER, JOB_BASE, JOB_VALUE, JOB_FIRST, JOB_LAST, JOB_COLUMNS = range(7)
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


class Edit(NamedTuple):
    bricks: Array
    jobs: Array
    """[brick, layer, column], but for the slots."""
    cells: Array = _NO_CELLS
    cubes: Array = _NO_CUBES


def filling(bricks: Array, values: Sequence[int]) -> Edit:
    """Gives every cell of some whole bricks these values in the first layers."""
    jobs = _jobs(len(bricks), np.arange(len(values)))
    jobs[..., JOB_BASE] = values
    return Edit(bricks, jobs)


def painting(listed: CellList, values: Sequence[int], rows: Array | slice = slice(None)) -> Edit:
    """Gives the cells, in all of their bricks or in some `rows`, these values in the first layers."""
    jobs = _jobs(len(bricks := listed.bricks[rows]), np.arange(len(values)))
    jobs[..., JOB_BASE], jobs[..., JOB_VALUE] = KEPT, values
    jobs[..., JOB_FIRST], jobs[..., JOB_LAST] = listed.starts[:-1][rows, None], listed.starts[1:][rows, None]
    return Edit(bricks, jobs, listed.cells)


def replacing(bricks: Array, layer: int, bases: Array, cubes: Array) -> Edit:
    """Replaces one layer of some whole bricks. The cubes are rows of bytes."""
    jobs = _jobs(len(bricks), np.array([layer]))
    jobs[:, 0, JOB_BASE] = bases
    return Edit(bricks, jobs, cubes=cubes if len(cubes) else _NO_CUBES)


def _jobs(count: int, layers: Array) -> Array:
    jobs = np.zeros((count, len(layers), JOB_COLUMNS), np.int32)
    jobs[..., JOB_LAYER] = layers
    return jobs


class Editor:
    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._changed = DeviceArray.zeros(layers.scope, 1, np.int32)

    def apply(self, *edits: Edit) -> None:
        """One after another. It wakes nothing. If it raises, no cell has changed."""
        layers, first = self._layers, 0
        bricks = np.sort(np.concatenate([edit.bricks for edit in edits]))
        if not len(bricks := bricks[np.diff(bricks, prepend=-1) > 0]):
            return
        slots = layers.own_slots(bricks)
        bases = np.concatenate([edit.jobs[..., JOB_BASE].ravel() for edit in edits])
        varied = int(np.count_nonzero((bases == KEPT) | (bases >= CONSTANT_PAGES)))
        layers.pool.reserve(varied, spare=layers.pool.capacity // 4)
        if len(self._changed) < len(bases):
            self._changed = self._changed.resized(layers.scope, 2 * len(bases))
        kernels = layers.kernels("store", "voxca.compute.store.cpu.editing", _DEFINES)
        for edit in edits:
            if count := edit.jobs.size // JOB_COLUMNS:
                edit.jobs[..., JOB_SLOT] = slots[np.searchsorted(bricks, edit.bricks), None]
                given = {"jobs": edit.jobs.reshape(count, -1), "listed": edit.cells, "cubes": edit.cubes}
                work = Work(count, count, 256)
                kernels.edit(work, **layers.arguments, **given, changed=self._changed, first_job=first)
                first += count

    def changed(self, *edits: Edit) -> list[Array]:
        """For each of the edits that were last applied, the bricks in which it changed a cell."""
        ends = np.cumsum([edit.jobs.size // JOB_COLUMNS for edit in edits])
        flags = np.split(self._changed.read(0, int(ends[-1])), ends[:-1])
        return [
            edit.bricks[each.reshape(edit.jobs.shape[:2]).any(axis=1)]
            for edit, each in zip(edits, flags, strict=True)
        ]
