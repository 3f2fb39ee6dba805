"""The host's copy of a landscape's matter, and which tree owns each cell.

The sandbox is the authority. `notice` brings the copy up to date, the methods that change cells change the
copy, and `flush` sends that back. Work on many trees is planned on all the cores, with `each`, from the copy
as it stands; the changes are then made one tree after another.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from voxca.automata.landscape import ledger
from voxca.automata.landscape.cells import (
    BARE_AT,
    BLOCKS,
    CODE,
    NO_CELLS,
    OWNED_AT,
    OWNER_AT,
    PAGE,
    SHED,
    SHED_AT,
    Cells,
    surface_at,
    word_at,
)
from voxca.automata.landscape.ledger import DIRTY_COUNT, FREE_COUNT, MARKED, SHARED_COUNT, UNSENT_COUNT, Books
from voxca.automata.landscape.traits import FREE
from voxca.automata.sandbox.exchange import Exchange
from voxca.compute import threads
from voxca.compute.jit import serial
from voxca.compute.store import cubes
from voxca.compute.store.editing import CellList
from voxca.core.bricks import Bricks, brick_shape, clear_overhang
from voxca.core.grid import BRICK, Array, Box, brick_counts, brick_places, ceil_div

_Result = TypeVar("_Result")
_PAGE_COST = 4 * PAGE + 2 * 8 * BLOCKS


class Land:
    cells: Cells
    _books: Books
    _most_used: int

    def __init__(
        self, exchange: Exchange, traits: Array, codes: Bricks, owners: Bricks, shed: Bricks
    ) -> None:
        self._exchange, self.size = exchange, owners.size
        self._load({0: codes, OWNER_AT: owners, SHED_AT: shed}, traits)
        self._audit()

    @property
    def traits(self) -> Array:
        return self.cells.traits

    @property
    def patches(self) -> Array:
        """[z, x]: each column of bricks is set when a cell of it changes."""
        return self._books.patches

    @property
    def nbytes(self) -> int:
        """Pages that have never been used take no memory."""
        return self._most_used * _PAGE_COST + 9 * len(self.cells.table)

    def release(self) -> None:
        """It holds nothing on a device. Its scope only counts it."""

    def set_traits(self, traits: Array) -> None:
        """For a rule under which every code in use still stands for the same material."""
        old, self.cells = self.traits, self.cells._replace(traits=traits)
        if (traits != old)[old != 0].any():
            self._audit()

    # Keeping up with the sandbox

    def notice(self) -> None:
        self.flush()
        self._change(self._exchange.changes(self._known), ledger.TOLD)

    def flush(self) -> None:
        tally = self._books.tally
        if not (dirty := int(tally[DIRTY_COUNT])):
            return
        self._most_used = max(self._most_used, len(self._books.free) - int(tally[FREE_COUNT]))
        bricks, starts = np.empty((2, dirty + 1), np.int64)
        listed = np.empty(tally[UNSENT_COUNT], np.int32)
        if count := ledger.close_books(self.cells, self._books, bricks, starts, listed):
            self._exchange.write(CellList(bricks[:count], starts[: count + 1], listed[: starts[count]]))

    def _known(self, bricks: Array) -> Array:
        return self._pages[self.cells.table[bricks]].astype(np.uint16) & CODE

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
        return self._pages[self.cells.table[bricks]].reshape(-1, *cubes.CUBE)

    def holds(self, points: Array) -> Array:
        return np.asarray(((points >= 0) & (points < self.size)).all(axis=1))

    def is_free(self, points: Array) -> Array:
        """Whether a tree could take each of some cells."""
        words = self.words_at(points)
        return self.holds(points) & (self.traits[words & CODE] & FREE != 0) & (words >> OWNER_AT == 0)

    def surface(self, columns: Array, top: int | None = None) -> Array:
        """For [n, (x, z)]: the y of the highest solid or liquid, up to `top`, that no tree owns; or -1."""
        top = self.size[1] - 1 if top is None else min(top, self.size[1] - 1)
        found = np.empty(len(columns), np.int64)
        _surface(self.cells, np.ascontiguousarray(columns, np.int64), top, found)
        return found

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

    def hold(self, bricks: Array, count_at: int) -> Array:
        """Which of some bricks hold a cell that this byte of a sum counts."""
        sums = np.bitwise_or.reduce(self.cells.sums.reshape(-1, BLOCKS)[self.cells.table[bricks]], axis=1)
        return sums >> count_at & 255 != 0

    def stored(self) -> tuple[Bricks, Bricks]:
        """The owners, and the shed leaves."""
        own = np.flatnonzero(self.cells.table >= self._books.tally[SHARED_COUNT])
        owned = own[self.hold(own, OWNED_AT)]
        bare = owned[self.hold(owned, BARE_AT)]
        return self._field(owned, OWNER_AT, 0xFFFF, np.uint16), self._field(
            bare, SHED_AT, SHED >> SHED_AT, np.uint8
        )

    def _field(self, bricks: Array, shift: int, mask: int, dtype: type) -> Bricks:
        empty = Bricks.zeros(self.size[::-1], dtype)
        data: Array = np.empty((len(bricks), *empty.data.shape[1:]), dtype)
        for part in cubes.batches(len(bricks), 16):
            data[part] = self.cubes(bricks[part])[:, *map(slice, data.shape[1:])] >> shift & mask
        return Bricks(empty.shape, empty.fill, bricks.astype(np.int32), data)

    # Marks

    def is_marked(self, mark: int) -> bool:
        """Whether any brick may be."""
        return bool(self._books.tally[MARKED] & mark)

    def take_marked(self, mark: int) -> Array:
        """The bricks, ascending, that have one of the ledger's marks. It clears that."""
        bricks = (
            np.flatnonzero(self._books.marks & mark != 0) if self.is_marked(mark) else np.zeros(0, np.int64)
        )
        self._books.marks[bricks] &= ~np.uint8(mark)
        self._books.tally[MARKED] &= ~mark
        return bricks

    def mark(self, bricks: Array, mark: int) -> None:
        self._books.marks[bricks] |= mark
        self._books.tally[MARKED] |= mark * bool(len(bricks))

    def sifted(self, mark: int) -> Array:
        """The cells that earn a mark. Their bricks keep it."""
        counts = brick_counts(self.size)
        corners = BRICK * brick_places(self.take_marked(mark), counts)
        rows = np.empty((ledger.sift(self.cells, corners, mark, NO_CELLS), 4), np.int64)
        ledger.sift(self.cells, corners, mark, rows)
        self.mark(np.ravel_multi_index(tuple(rows[:, 2::-1].T // BRICK), counts[::-1]), mark)
        return rows

    # Changing

    def put(self, points: Array, codes: ArrayLike) -> None:
        """Makes new cells at [n, (x, y, z)], all within the world. They keep their owners."""
        self._change(_rows(points, codes), ledger.CODED)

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
        while len(rows) and len(rows := rows[ledger.change(self.cells, self._books, rows, how) :]):
            self._enlarge(2 * len(self._books.free))

    # Pages

    @property
    def _pages(self) -> Array:
        return self.cells.words.reshape(-1, PAGE)

    def _load(self, fields: dict[int, Bricks], traits: Array) -> None:
        """From the fields of a word, each by its first bit."""
        codes, counts = fields[0], brick_counts(self.size)
        others = (field.occupied() for shift, field in fields.items() if shift)
        varied = np.unique(np.concatenate([cubes.pages_needed(codes, self.size), *others]))
        values = np.union1d(0, codes.fill)
        table = np.searchsorted(values, codes.fill).astype(np.int32)
        table[varied] = len(values) + np.arange(len(varied))
        self._most_used = used = len(values) + len(varied)

        nothing, count = np.zeros(0, np.int64), math.prod(counts)
        self.cells = Cells(table, nothing.astype(np.uint32), nothing, traits, self.size)
        marks, patches = np.zeros(count, np.uint8), np.ones(counts[::-2], bool)
        tally, dirty = np.zeros(MARKED + 1, np.int64), np.zeros(count, np.int32)
        self._books = Books(tally, nothing, dirty, marks, nothing.astype(np.uint64), patches)
        self._enlarge(3 * used + 64)
        tally[SHARED_COUNT], tally[FREE_COUNT] = len(values), tally[FREE_COUNT] - used

        self._pages[: len(values)] = values[:, None]
        pages = self._pages[len(values) : used].reshape(-1, *cubes.CUBE)
        within = pages[:, *map(slice, brick_shape(codes.shape))]
        for shift, field in fields.items():
            bricks = field.occupied() if shift else varied
            for part in cubes.batches(len(bricks), 64):
                blocks = field.blocks(bricks[part]).astype(np.uint32) << shift
                if shift == SHED_AT:
                    blocks &= SHED * (within[table[bricks[part]] - len(values)] >> OWNER_AT != 0).astype(
                        np.uint32
                    )
                if shift:
                    within[table[bricks[part]] - len(values)] |= blocks
                else:
                    within[: len(varied)][part] = blocks
        clear_overhang(pages, varied, self.size)

    def _audit(self) -> None:
        marks = np.zeros(len(self._books.free), np.uint8)
        threads.in_runs(ledger.audit, self._most_used, 256, self.cells, marks)
        self._books.marks[:] |= marks[self.cells.table] | ledger.SHIFTED
        self._books.tally[MARKED] |= np.bitwise_or.reduce(self._books.marks)
        self.patches[:] = True

    def _enlarge(self, capacity: int) -> None:
        """No page is free. The lowest are taken first."""
        cells, books, before = self.cells, self._books, len(self._books.free)
        self.cells = cells._replace(
            words=_padded(cells.words, capacity * PAGE), sums=_padded(cells.sums, capacity * BLOCKS)
        )
        free = _padded(np.arange(capacity - 1, before - 1, -1), capacity)
        self._books = books._replace(free=free, unsent=_padded(books.unsent, capacity * BLOCKS))
        books.tally[FREE_COUNT] = capacity - before


def _rows(points: Array, words: Any) -> Array:
    rows = np.empty((len(points), 4), np.int64)
    rows[:, :3], rows[:, 3] = points[:, :3], words
    return rows


def _padded(array: Array, length: int) -> Array:
    """Unlike `np.pad`, it does not touch the new memory."""
    padded = np.zeros(length, array.dtype)
    padded[: len(array)] = array
    return padded


@serial
def _gather(cells: Cells, points: Array, words: Array) -> None:
    for n in range(len(points)):
        words[n] = word_at(cells, points[n, 0], points[n, 1], points[n, 2])


@serial
def _surface(cells: Cells, columns: Array, top: int, found: Array) -> None:
    for n in range(len(columns)):
        found[n] = surface_at(cells, columns[n, 0], top, columns[n, 1])
