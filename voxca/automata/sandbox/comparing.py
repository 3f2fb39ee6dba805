"""Finds the cells whose codes differ from a copy on the host, so that only those leave the device."""

from collections.abc import Callable

import numpy as np

from voxca.automata.sandbox import codes
from voxca.automata.sandbox.storage import Cells
from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels, Work
from voxca.compute.store import cubes
from voxca.compute.store.layout import PAGE_BYTES
from voxca.core.grid import Array

Known = Callable[[Array], Array]
"""Gives the codes that the copy has for some bricks, as uint16 [brick, cell]."""
_FIRST_ROOM = 4096


class Comparer:
    """The device keeps the copy's codes for the bricks of the last call, each in a row."""

    def __init__(self, cells: Cells, kernels: Kernels) -> None:
        self._cells, self._kernels = cells, kernels
        self._known = DeviceArray.zeros(cells.scope, (1, PAGE_BYTES), np.uint16)
        self._found = DeviceArray.zeros(cells.scope, 4 * (1 + _FIRST_ROOM), np.int32)
        self._rows = np.zeros(cells.brick_count, np.int32)
        """0 for a brick that has none."""
        self._kept = np.zeros(0, np.int64)
        self._expected = 0

    def forget(self, bricks: Array | slice) -> None:
        """The copy of these has changed in some other way."""
        self._rows[bricks] = 0

    def compare(self, bricks: Array, known: Known) -> tuple[Array, Array]:
        """[n, (x, y, z, code)], in no order, which the copy must take; and the bricks that are closed."""
        chosen = np.stack([bricks, self._rows_for(bricks, known)], axis=1).astype(np.int32)
        parts, count, room = [], 0, -1
        while count > room:
            if count:
                self._found = self._found.resized(self._cells.scope, 4 * (1 + count))
            room = len(self._found) // 4 - 1
            self._found.write(np.zeros(1))
            arrays = {"chosen": chosen, "known": self._known, "found": self._found}
            work = Work(len(bricks), len(bricks), 64)
            self._kernels.compare_codes(work, **self._cells.arguments, **arrays, room=room)
            # Reading a little too much is quicker than asking for the length first.
            guess = min(2 * self._expected + 64, room)
            found = self._found.read(0, 4 * (1 + guess))
            self._expected = count = int(found[0])
            parts += [found[4 : 4 * (1 + count)]]
            if count > guess:
                parts += [self._found.read(len(found), 4 * (1 + min(count, room)))]
        listed = np.concatenate(parts).reshape(-1, 4).astype(np.int64)
        if not (closed := listed[:, 3] == codes.CLOSED).any():
            return listed, bricks[:0]
        self.forget(listed[closed, 0])
        return listed[~closed], np.unique(listed[closed, 0])

    def _rows_for(self, bricks: Array, known: Known) -> Array:
        rows = self._rows[bricks]
        self.forget(self._kept)
        if not len(bricks) < len(self._known) <= 4 * len(bricks) + 256:
            rows[:] = 0
            self._known = self._known.resized(self._cells.scope, 3 * len(bricks) // 2 + 16)
        if len(new := np.flatnonzero(rows == 0)):
            free = np.ones(len(self._known), bool)
            free[0] = free[rows] = False
            rows[new] = np.flatnonzero(free)[: len(new)]
            for part in cubes.batches(len(new)):
                self._known.put(rows[new[part]], known(bricks[new[part]]))
        self._rows[bricks], self._kept = rows, bricks
        return rows
