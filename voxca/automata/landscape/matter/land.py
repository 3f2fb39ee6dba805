"""The host's copy of a landscape's matter, and which tree owns each cell.

The sandbox is the authority. `notice` brings the copy up to date, the methods that change cells change the
copy, and `flush` sends that back. Work on many trees is planned on all the cores, with `each`, from the copy
as it stands; the changes are then made one tree after another.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from voxca.automata.landscape.matter import ledger, paging
from voxca.automata.landscape.matter.cells import (
    BARE_AT,
    BLOCKS,
    CODE,
    NO_CELLS,
    OWNED_AT,
    OWNER_AT,
    HostCells,
    surface_at,
    word_at,
)
from voxca.automata.landscape.matter.ledger import DIRTY_COUNT, MARKED, SHARED_COUNT, UNSENT_COUNT
from voxca.automata.landscape.matter.traits import FREE
from voxca.automata.sandbox.exchange import Exchange
from voxca.compute import threads
from voxca.compute.jit import serial
from voxca.compute.store import cubes
from voxca.compute.store.editing import CellList
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Box, brick_counts, brick_places, ceil_div

_Result = TypeVar("_Result")


class Land:
    def __init__(
        self, exchange: Exchange, traits: Array, codes: Bricks, owners: Bricks, shed: Bricks
    ) -> None:
        self._exchange, self.size = exchange, owners.size
        self.cells, self._ledger = paging.load(codes, owners, shed, traits)
        self._most_used = paging.pages_in_use(self._ledger)
        self._recount()

    @property
    def traits(self) -> Array:
        return self.cells.traits

    @property
    def patches(self) -> Array:
        """[z, x]: each column of bricks is set when a cell of it changes."""
        return self._ledger.patches

    @property
    def nbytes(self) -> int:
        """Pages that have never been used take no memory."""
        return self._most_used * paging.PAGE_COST + 9 * len(self.cells.table)

    def release(self) -> None:
        """It holds nothing on a device. Its scope only counts it."""

    def set_traits(self, traits: Array) -> None:
        """For a rule under which every code in use still stands for the same material."""
        old, self.cells = self.traits, self.cells._replace(traits=traits)
        if (traits != old)[old != 0].any():
            self._recount()

    # Keeping up with the sandbox

    def notice(self) -> None:
        self.flush()
        self._change(self._exchange.changes(self._known), ledger.NOTICED)

    def flush(self) -> None:
        counts = self._ledger.counts
        if not (dirty := int(counts[DIRTY_COUNT])):
            return
        self._most_used = max(self._most_used, paging.pages_in_use(self._ledger))
        bricks, starts = np.empty((2, dirty + 1), np.int64)
        listed = np.empty(counts[UNSENT_COUNT], np.int32)
        if count := ledger.collect_unsent(self.cells, self._ledger, bricks, starts, listed):
            self._exchange.write(CellList(bricks[:count], starts[: count + 1], listed[: starts[count]]))

    def _known(self, bricks: Array) -> Array:
        return paging.words_of(self.cells, bricks).astype(np.uint16) & CODE

    # Looking

    def each(self, plan: Callable[..., _Result], jobs: Sequence[tuple], run: int = 1) -> list[_Result]:
        """`plan(cells, *job)` for each job. A core takes `run` of them at a time."""
        cells = self.cells

        def some(first: int, last: int) -> list[_Result]:
            return [plan(cells, *job) for job in jobs[first:last]]

        return [result for part in threads.in_runs(some, len(jobs), run) for result in part]

    def words_at(self, points: Array) -> Array:
        """Of [n, (x, y, z)]. Outside the world there is air."""
        words = np.empty(len(points), np.int64)
        _gather(self.cells, np.ascontiguousarray(points, np.int64), words)
        return words

    def codes_at(self, points: Array) -> Array:
        return self.words_at(points) & CODE

    def owners_at(self, points: Array) -> Array:
        return self.words_at(points) >> OWNER_AT

    def traits_at(self, points: Array) -> Array:
        return self.traits[self.codes_at(points)]

    def cubes(self, bricks: Array) -> Array:
        """The words of some bricks."""
        return paging.words_of(self.cells, bricks).reshape(-1, *cubes.CUBE)

    def holds(self, points: Array) -> Array:
        return np.asarray(((points >= 0) & (points < self.size)).all(axis=1))

    def is_free(self, points: Array) -> Array:
        """Whether a tree could take each of some cells."""
        words = self.words_at(points)
        return self.holds(points) & (self.traits[words & CODE] & FREE != 0) & (words >> OWNER_AT == 0)

    def surface(self, columns: Array, top: int | None = None) -> Array:
        """For [n, (x, z)] within the world: the highest solid or liquid, up to `top`, that no tree owns.

        They are [n, (x, y, z)], and y is -1 where there is none.
        """
        top = self.size[1] - 1 if top is None else min(top, self.size[1] - 1)
        points = np.empty((len(columns), 3), np.int64)
        points[:, ::2] = columns
        _surface(self.cells, top, points)
        return points

    def occupied(self, box: Box) -> Array:
        """The bricks, ascending, that a box touches and that may hold anything."""
        grid = brick_counts(self.size)[::-1]
        within = [slice(each.start // BRICK, ceil_div(each.stop, BRICK)) for each in box.slices]
        places = np.nonzero(self.cells.table.reshape(grid)[*within])
        return np.ravel_multi_index([at + each.start for at, each in zip(places, within, strict=True)], grid)

    def top(self) -> int:
        """A height above which there is only air."""
        used = self.cells.table.reshape(brick_counts(self.size)[::-1]).any(axis=(0, 2))
        return BRICK * (int(np.flatnonzero(used).max(initial=-1)) + 1)

    def have_counted(self, bricks: Array, count_at: int) -> Array:
        """Which of some bricks hold a cell that this byte of a sum counts."""
        sums = np.bitwise_or.reduce(self.cells.sums.reshape(-1, BLOCKS)[self.cells.table[bricks]], axis=1)
        return sums >> count_at & 255 != 0

    def stored(self) -> tuple[Bricks, Bricks]:
        """The owners, and the shed leaves."""
        own = np.flatnonzero(self.cells.table >= self._ledger.counts[SHARED_COUNT])
        owned = own[self.have_counted(own, OWNED_AT)]
        bare = owned[self.have_counted(owned, BARE_AT)]
        return paging.owners_in(self.cells, owned), paging.shed_in(self.cells, bare)

    # Marks

    def is_marked(self, mark: int) -> bool:
        """Whether any brick may be."""
        return bool(self._ledger.counts[MARKED] & mark)

    def take_marked(self, mark: int) -> Array:
        """The bricks, ascending, that have one of the ledger's marks. It clears that."""
        bricks = (
            np.flatnonzero(self._ledger.marks & mark != 0) if self.is_marked(mark) else np.zeros(0, np.int64)
        )
        self._ledger.marks[bricks] &= ~np.uint8(mark)
        self._ledger.counts[MARKED] &= ~mark
        return bricks

    def mark(self, bricks: Array, mark: int) -> None:
        self._ledger.marks[bricks] |= mark
        self._ledger.counts[MARKED] |= mark * bool(len(bricks))

    def marked_cells(self, mark: int) -> Array:
        """The cells that earn a mark. Their bricks keep it."""
        counts = brick_counts(self.size)
        corners = BRICK * brick_places(self.take_marked(mark), counts)
        rows = np.empty((ledger.list_marked(self.cells, corners, mark, NO_CELLS), 4), np.int64)
        ledger.list_marked(self.cells, corners, mark, rows)
        self.mark(np.ravel_multi_index(tuple(rows[:, 2::-1].T // BRICK), counts[::-1]), mark)
        return rows

    # Changing

    def put(self, points: Array, codes: ArrayLike) -> None:
        """Makes new cells at [n, (x, y, z)], all within the world. They keep their owners."""
        self._change(_rows(points, codes), ledger.CODE_ONLY)

    def give(self, points: Array, codes: ArrayLike, owner: int) -> None:
        self.set(_rows(points, np.asarray(codes, np.int64) | owner << OWNER_AT))

    def set(self, rows: Array) -> None:
        self._change(rows, ledger.WHOLE)

    def take(self, rows: Array) -> None:
        """Takes cells from the trees that own them, and leaves air."""
        self._change(rows, ledger.TAKEN)

    def disown(self, rows: Array) -> None:
        self._change(rows, ledger.DISOWNED)

    def claim(self, plan: Callable[..., Array], jobs: Sequence[tuple], run: int = 1) -> list[Box | None]:
        """As `each`, for plans of new cells for the tree whose number starts each job. It sets them, and
        gives the box of what each tree gets. A plan is made again if another has taken one of its cells."""
        boxes = []
        for job, rows in zip(jobs, self.each(plan, jobs, run), strict=True):
            while not (found := ledger.claimed_by(self.cells, rows, job[0]))[0]:
                rows = plan(self.cells, *job)
            self.set(rows)
            boxes.append(Box(found[1:4], found[4:]) if found[4] else None)
        return boxes

    def _change(self, rows: Array, how: int) -> None:
        while len(rows) and len(rows := rows[ledger.change(self.cells, self._ledger, rows, how) :]):
            self.cells, self._ledger = paging.enlarged(self.cells, self._ledger, 2 * len(self._ledger.free))

    def _recount(self) -> None:
        marks = np.zeros(len(self._ledger.free), np.uint8)
        threads.in_runs(ledger.recount, self._most_used, 256, self.cells, marks)
        self._ledger.marks[:] |= marks[self.cells.table] | ledger.SHIFTED
        self._ledger.counts[MARKED] |= np.bitwise_or.reduce(self._ledger.marks)
        self.patches[:] = True


def _rows(points: Array, words: Any) -> Array:
    rows = np.empty((len(points), 4), np.int64)
    rows[:, :3], rows[:, 3] = points[:, :3], words
    return rows


@serial
def _gather(cells: HostCells, points: Array, words: Array) -> None:
    for n in range(len(points)):
        words[n] = word_at(cells, points[n, 0], points[n, 1], points[n, 2])


@serial
def _surface(cells: HostCells, top: int, points: Array) -> None:
    for n in range(len(points)):
        points[n, 1] = surface_at(cells, points[n, 0], top, points[n, 2])
