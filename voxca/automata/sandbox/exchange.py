"""How another system reads and writes the cells of a sandbox with depth, brick by brick.

A cell's *code* is a uint16: its kind in the low byte, and the flags below. Cubes are [brick, z, y, x].
"""

from collections.abc import Callable, Iterable

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.reading import derive
from voxca.automata.sandbox.storage import Cells
from voxca.compute.store import cubes
from voxca.core.bricks import Bricks, clear_overhang
from voxca.core.grid import BRICK, Array, brick_counts

KIND = 255
ALIGHT = 256
"""It burns in place."""
FALLEN = 512
"""A solid that has been let go, and moves as a powder."""
THIN = 1024
"""A liquid that fills less than half of its cell."""
_AROUND = np.indices((3, 3, 3)).reshape(3, 1, 27) - 1


class Exchange:
    def __init__(
        self,
        load: Callable[[Bricks], None],
        redraw: Callable[[Iterable[int]], None],
        collapses: Callable[[], bool],
    ) -> None:
        self.load = load
        """Starts the world from uint8 kinds."""
        self._redraw, self._collapses = redraw, collapses
        self._cells: Cells
        self._asked_at: int | None = None
        """The clock at the last call of `changed`; None while nobody keeps a copy."""
        self._owed = np.zeros(0, np.int64)
        """What had changed, and was yet to be told, when the cells were replaced."""

    def follow(self, cells: Cells) -> None:
        """The sandbox calls this when it replaces its cells, while the old ones still stand."""
        if self._asked_at is not None:
            self._owed, self._asked_at = self.changed(), 0
        self._cells = cells

    def changed(self) -> Array:
        """The bricks, ascending, in which steps or tools may have changed a code since the last call."""
        bricks = self._cells.stirred_since(self._asked_at or 0)
        if len(self._owed):
            bricks, self._owed = np.union1d(bricks, self._owed), self._owed[:0]
        self._asked_at = self._cells.clock
        return bricks

    def read(self, bricks: Array) -> Array:
        """The codes of some bricks, with 0 past the edge of the world."""
        cells, codes = self._cells, np.empty((len(bricks), *cubes.CUBE), np.uint16)
        plain = cells.are_plain(bricks)
        codes[plain] = cells.read_kinds(bricks[plain])
        for rows in cells.batches(np.flatnonzero(~plain)):
            codes[rows] = self._codes_of(cells.read_matter(bricks[rows]))
        return codes

    def codes(self) -> Bricks:
        self._asked_at = self._asked_at or 0
        return derive(self._cells, lambda words: {"codes": self._codes_of(words[0])})["codes"]

    def write(self, bricks: Array, chosen: Array, codes: Array) -> None:
        """The chosen cells of some bricks, none listed twice, become new and still. THIN is ignored.

        Inert kinds go into a brick of inert cells without waking it, unless the rule has `collapse`.
        """
        cells = self._cells
        if any(side % BRICK for side in cells.size):
            chosen = chosen.copy()
            clear_overhang(chosen, bricks, cells.size)
        codes = codes * chosen
        touched = chosen.any(axis=(1, 2, 3))
        inert = np.concatenate([cells.table.inert, np.zeros(2 * THIN - 256, bool)])
        quiet = touched & cells.are_plain(bricks) & inert[codes].all(axis=(1, 2, 3)) & (not self._collapses())
        self._redraw(bricks[quiet].tolist())

        cells.wake(np.union1d(bricks[touched & ~quiet], self._active_beside(bricks, chosen)))
        if quiet.any():
            kinds = cells.read_kinds(bricks[quiet])
            np.copyto(kinds, codes[quiet], "unsafe", chosen[quiet])
            cells.write_kinds(bricks[quiet], kinds)
        for rows in cells.batches(np.flatnonzero(touched & ~quiet)):
            words = cells.read(bricks[rows])
            words[:, chosen[rows]] = self._words_of(codes[rows][chosen[rows]])
            cells.write(bricks[rows], words)

    def _active_beside(self, bricks: Array, chosen: Array) -> Array:
        """The active bricks that have a cell next to a chosen one."""
        cells = self._cells
        places = np.array(np.unravel_index(bricks, brick_counts(cells.size)[::-1]))[..., None] + _AROUND
        near = np.ravel_multi_index(tuple(places), brick_counts(cells.size)[::-1], mode="clip")
        active = cells.are_active(near.ravel()).reshape(near.shape)
        rows = active.any(axis=1)
        touches = chosen[rows]
        for axis in (1, 2, 3):
            sides = touches.take(0, axis), touches.any(axis), touches.take(-1, axis)
            touches = np.stack(sides, axis)
        return near[rows][active[rows] & touches.reshape(-1, 27)]

    def _codes_of(self, matter: Array) -> Array:
        fresh, phase = self._cells.table.trait(cell.FRESH), matter & cell.PHASE_BITS
        codes = (matter >> cell.KIND_SHIFT & KIND | (matter & cell.BURNING) * ALIGHT).astype(np.uint16)
        codes[phase != fresh[matter & cell.STATE_BITS] & cell.PHASE_BITS] |= FALLEN
        codes[(phase == cell.LIQUID) & (matter >> cell.MASS_SHIFT & cell.MAX_MASS < cell.HALF)] |= THIN
        return codes

    def _words_of(self, codes: Array) -> Array:
        kinds = codes & KIND
        words = self._cells.table.fresh(kinds, (codes & ALIGHT != 0) & (kinds != cell.AIR))
        words[0, (codes & FALLEN != 0) & (words[0] & cell.PHASE_BITS == cell.SOLID)] ^= (
            cell.SOLID ^ cell.POWDER
        )
        return words
