"""How another system keeps a copy of the codes of a sandbox with depth, and writes its cells."""

from collections.abc import Callable

import numpy as np

from voxca.automata.sandbox import codes
from voxca.automata.sandbox.codes import KIND, THIN
from voxca.automata.sandbox.comparing import Comparer, Known
from voxca.automata.sandbox.reading import derive
from voxca.automata.sandbox.storage import Cells
from voxca.compute.kernels import Kernels, Work
from voxca.compute.store import cubes, editing
from voxca.compute.store.editing import VALUE_AT, CellList, Editor
from voxca.compute.store.layout import DIRECTIONS, PAGE_BYTES
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, brick_counts
from voxca.core.mask import Mask

_AROUND = np.indices((3, 3, 3)).reshape(3, 1, DIRECTIONS) - 1
_BESIDE = (np.indices(cubes.CUBE).reshape(3, PAGE_BYTES, 1) + _AROUND) // BRICK == _AROUND
_TOUCHED = (_BESIDE.all(axis=0) @ (1 << np.arange(DIRECTIONS))).astype(np.int32)
"""For each cell of a brick: a bit for each direction whose brick holds it, or a cell next to it."""
_LIVELY = 1 << DIRECTIONS
_NOTHING = np.zeros((0, 4), np.int64)


class Exchange:
    def __init__(
        self,
        load: Callable[[Bricks], None],
        redraw: Callable[[Array], None],
        collapses: Callable[[], bool],
    ) -> None:
        self._load, self._redraw, self._collapses = load, redraw, collapses
        self._cells: Cells
        self._parts: tuple[Comparer, Editor, Kernels] | None = None
        self._asked_at: int | None = None
        """The clock when the copy was last brought up to date; None while nobody keeps one."""
        self._owed = np.zeros(0, np.int64)
        """What had changed, and was yet to be told, when the cells were replaced."""

    def follow(self, cells: Cells) -> None:
        """The sandbox calls this when it replaces its cells, while the old ones still stand."""
        if self._asked_at is not None:
            self._owed, self._asked_at = self._stirred(), 0
        self._cells, self._parts = cells, None

    def load(self, kinds: Bricks) -> None:
        """Starts the world from uint8 kinds. They are its codes, and serve as the copy."""
        self._load(kinds)
        self._asked_at, self._owed = self._cells.clock, self._owed[:0]

    def codes(self) -> Bricks:
        """A new copy."""
        self._asked_at, self._owed = self._cells.clock, self._owed[:0]
        self._made()[0].forget(slice(None))
        return derive(self._cells, lambda words: {"codes": self._codes_of(words[0])})["codes"]

    def changes(self, known: Known) -> Array:
        """[n, (x, y, z, code)], in no order: the cells in which the copy is wrong. It must take them all."""
        cells = self._cells
        if cells.edited_at < cells.clock == self._asked_at:
            return _NOTHING
        if not len(bricks := self._stirred()):
            self._asked_at = cells.clock
            return _NOTHING
        found, closed = self._made()[0].compare(bricks, known)
        parts = [found]
        for batch in cells.batches(closed):
            now = self._codes_of(cells.read_matter(batch))
            differs = now != known(batch).reshape(now.shape)
            parts.append(np.column_stack([Mask(cells.size, batch, differs).points(), now[differs]]))
        self._asked_at, self._owed = cells.clock, self._owed[:0]
        return np.concatenate(parts) if len(closed) else found

    def write(self, listed: CellList) -> None:
        """Makes new, still cells of some codes, which the copy has already. THIN is ignored.

        Inert kinds go into a brick of inert cells without waking it, unless the rule has `collapse`.
        """
        cells, (comparer, editor, kernels), bricks = self._cells, self._made(), listed.bricks
        lively = np.full(2 * THIN, _LIVELY, np.int32)
        lively[: KIND + 1] *= ~cells.table.inert
        notes = _TOUCHED.take(listed.cells & PAGE_BYTES - 1) | lively.take(listed.cells >> VALUE_AT)
        notes = np.bitwise_or.reduceat(notes, listed.starts[:-1])
        quiet = cells.are_plain(bricks) & (notes < _LIVELY) & (not self._collapses())
        comparer.forget(bricks)
        self._redraw(bricks[quiet])

        cells.wake(np.union1d(bricks[~quiet], self._active_among(bricks, notes)))
        editor.apply(editing.painting(listed, [editing.LISTED], quiet))
        ranges = np.empty(2 * len(bricks) + 1, np.int32)
        ranges[::2], ranges[1::2] = listed.starts, bricks
        work = Work(len(bricks), len(bricks), len(bricks))
        kernels.write_codes(work, **cells.arguments, listed=ranges, cells=listed.cells)

    def _made(self) -> tuple[Comparer, Editor, Kernels]:
        """A sandbox of which nobody keeps a copy needs none of these."""
        if self._parts is None:
            cells = self._cells
            kernels = Kernels(cells.scope, "sandbox", codes.TWINS, cells.constants | codes.DEFINES)
            self._parts = Comparer(cells, kernels), Editor(cells.packed), kernels
        return self._parts

    def _stirred(self) -> Array:
        bricks = self._cells.stirred_since(self._asked_at or 0)
        return np.union1d(bricks, self._owed) if len(self._owed) else bricks

    def _active_among(self, bricks: Array, directions: Array) -> Array:
        """The active bricks that lie, from each of some, in the directions that have a bit."""
        grid = brick_counts(self._cells.size)[::-1]
        rows, ways = np.nonzero(directions[:, None] >> np.arange(DIRECTIONS) & 1)
        places = np.array(np.unravel_index(bricks, grid))[:, rows] + _AROUND[:, 0, ways]
        near = np.ravel_multi_index(tuple(places), grid, mode="clip")
        return near[self._cells.are_active(near)]

    def _codes_of(self, matter: Array) -> Array:
        from voxca.automata.sandbox.cpu.codes import codes_of  # numba is slow to load

        found = np.empty(matter.shape, np.uint16)
        codes_of(self._cells.table.words, matter.ravel(), found.ravel())
        return found
