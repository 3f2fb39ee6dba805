"""The method of a step: the system that moves, heats and reacts a world's matter."""

import math
from typing import Any, NamedTuple

import numpy as np

from voxca.automata.sandbox import cell, collapse
from voxca.automata.sandbox.rule import SandboxRule
from voxca.automata.sandbox.storage import TWINS, Cells
from voxca.compute.device import Gpu
from voxca.compute.hashing import hash_pair
from voxca.compute.kernels import Kernels
from voxca.core.grid import BRICK, brick_counts, ceil_div

BATCH = 32
"""The most steps queued before the host looks. What has lost the ground is let go between batches."""
_X, _Z = 0, 2
_CUTS = (0, 16, 11, 27, 22, 6, 1, 17)
"""Where rows are cut into segments. Each cut is bridged in the step after or before it."""
_BLOCK_OFFSETS = (0, 7, 1, 6, 2, 5, 4, 3)
"""A bit for each axis. Cells that share a face meet every other step, and all neighbours meet in time."""


class _Sharing(NamedTuple):
    """How a GPU's work group is laid over lines of cells, which it copies to its shared memory.

    Under OpenGL an NVIDIA core has just 48 kB of that, which sets how many lines it works on at once.
    """

    lines: int
    parts: int
    """The threads that share each line."""

    @property
    def constants(self) -> dict[str, int]:
        return {"ABREAST": self.lines, "PARTS": self.parts, "GROUP": self.lines * self.parts}

    def over(self, lines: int) -> int:
        """The groups that so many lines need."""
        return ceil_div(lines, self.lines)


_ROWS = {"gl": _Sharing(16, 8), "opencl": _Sharing(32, 4)}
_SOFTWARE_ROWS = _Sharing(16, 2)
"""A software driver pays for every thread, busy or not."""
_FLAT_COLUMNS, _COLUMNS = _Sharing(8, 14), _Sharing(32, 1)


class Stepper:
    def __init__(self, cells: Cells, seed: int) -> None:
        self._cells, self._seed = cells, seed
        device = cells.scope.device
        self._on_gpu = isinstance(device, Gpu)
        self._row_sharing = _ROWS[device.name] if self._on_gpu and device.hardware else _SOFTWARE_ROWS
        self._column_sharing = _FLAT_COLUMNS if cells.flat else _COLUMNS
        self._rows = {axis: self._kernels(self._row_sharing, AXIS=axis) for axis in (_X, _Z)}
        self._columns = self._kernels(self._column_sharing)
        self._awake_at = cells.clock
        """The last step in which a brick was restless."""
        self._held_at = 0
        """The clock when everything was last known to be held up, or 0."""

    @property
    def asleep(self) -> bool:
        cells = self._cells
        return self._awake_at < cells.clock - 1 and cells.edited_at < cells.clock

    def advance(self, rule: SandboxRule, generation: int, most: int) -> int:
        """Takes up to `most` steps, and returns how many. If it raises, it has taken none."""
        cells = self._cells
        if rule.collapse and generation % BATCH == 0 and self._unchecked:
            collapse.release(cells, rule, self._held_at)
            self._held_at = cells.clock
        count = min(most, BATCH - generation % BATCH)
        if self.asleep:
            return count if rule.collapse and self._unchecked else most
        cells.make_room()
        first = cells.clock
        for number in range(count):
            self._queue_step(generation + number)
            cells.clock += 1
        used, halted_at, self._awake_at = cells.status.read(0, 3).tolist()
        if halted_at:
            cells.clock = halted_at
        cells.finish_batch(used, asleep=self.asleep, tidying=(generation + count) % BATCH == 0)
        return cells.clock - first

    def recheck(self) -> None:
        """After a change of rule."""
        self._held_at = 0

    @property
    def _unchecked(self) -> bool:
        return max(self._awake_at, self._cells.edited_at) >= self._held_at

    def _kernels(self, sharing: _Sharing, **constants: int) -> Kernels:
        cells = self._cells
        return Kernels(cells.scope, "sandbox", TWINS, cells.constants | sharing.constants | constants)

    def _queue_step(self, generation: int) -> None:
        cells = self._cells
        kernels, seed = cells.kernels, hash_pair(self._seed, generation % 2**32)
        shared = cells.arguments | {"time": generation % cell.SPEED, "quads": cells.arguments["words"]}
        kernels.plan(cells.all_homes(5 if cells.flat else 25), **shared)
        cells.unpack()
        if not cells.flat or cells.edited_at == cells.clock:
            kernels.find_footing(cells.all_homes(), **shared)

        if self._on_gpu:
            kernels.survey(cells.each_home(), **shared)

        offsets = _BLOCK_OFFSETS[generation % cell.PERIOD] & (3 if cells.flat else 7)
        kernels.blocks(cells.each_home(), **shared, offsets=offsets, draws=hash_pair(seed, 3) >> 2)
        cuts = (self._seed + _CUTS[generation % cell.PERIOD]) % cell.SEGMENT
        for along in (_X,) if cells.flat else (_X, _Z) if generation % 2 else (_Z, _X):
            segments = cells.capacity * cells.slices * BRICK // 2 + math.prod(cells.size) // cells.size[along]
            work = cells.each_home()._replace(groups=self._row_sharing.over(segments))
            self._rows[along].rows(work, **shared, along=along, cuts=cuts, draws=hash_pair(seed, along) >> 2)
        self._queue_columns(shared | {"draws": hash_pair(seed, 1) >> 2})

    def _queue_columns(self, arguments: dict[str, Any]) -> None:
        """The CPU takes a column through all four passes while it is in the cache."""
        cells, kernels = self._cells, self._cells.kernels
        work, across = cells.each_home(BRICK * cells.slices), brick_counts(cells.size)[0]
        if not self._on_gpu:
            # In a flat world, an item is all the homes that lie on each other.
            work = work._replace(items=across, run=max(across // 32, 2)) if cells.flat else work
            kernels.columns(work, **arguments, stride=work.items)
            return
        columns = self._column_sharing.over(cells.size[0] if cells.flat else cells.capacity * cell.SLICE)
        self._columns.rise(columns, **arguments)
        self._columns.fall(columns, **arguments, pooled=cells.pooled)
        kernels.stack(work, **arguments, pooled=cells.pooled)
        kernels.weigh(work, **arguments)


def escaped(cells: Cells) -> list[int]:
    """The mass of each kind that has left through the sky."""
    if not cells.table.words[cell.OPEN_SKY]:
        return [0] * len(cells.table.names)
    return cells.status.read(cell.ESCAPED, cell.ESCAPED + 2 * len(cells.table.names)).view(np.int64).tolist()
