"""Changes the host's cells, and keeps up the sums, the free pages, the marks, and what is unsent."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from voxca.automata.landscape.matter.cells import (
    BLOCKS,
    CODE,
    OWNER_AT,
    PAGE,
    SHED,
    HostCells,
    block_in,
    brick_at,
    cell_in,
    int64,
    put_row,
    taken,
    trait_of,
    weight_of,
    word_at,
)
from voxca.automata.landscape.matter.traits import AFLAME, FALLS, LEAF, WOOD
from voxca.compute.jit import inline, serial
from voxca.compute.store.editing import VALUE_AT
from voxca.core.grid import BRICK, Array

# The marks of a brick. Each is cleared by whoever looks into it.
LOST = 1  # it may hold an owned cell whose matter is no longer part of a tree
MAY_FALL = 2  # it may hold something that could fall, and is no tree's
BURNING = 4
SHIFTED = 8  # it has changed since its support was checked
DIRTY = 16  # it has changed since the last flush

FREE_COUNT, DIRTY_COUNT, UNSENT_COUNT, SHARED_COUNT, MARKED = range(5)
"""The places in a ledger's `counts`. The first pages are uniform and shared.
MARKED has every mark that any brick may have."""

WHOLE, CODE_ONLY, NOTICED, TAKEN, DISOWNED = range(5)
"""How a cell is changed: to a word, a code, a code that the matter has already, air, or plain matter."""


class Ledger(NamedTuple):
    counts: Array
    free: Array
    """A stack of pages."""
    dirty: Array
    """The bricks that are marked DIRTY."""
    marks: Array
    unsent: Array
    """A bit for each cell of each page, in 64-bit words."""
    patches: Array
    """[z, x]: whether a column of bricks has changed."""


@inline
def marks_of(cells: HostCells, word: int) -> int:
    trait, owned = trait_of(cells, word), word >> OWNER_AT != 0
    lost = owned & (word & SHED == 0) & (trait & (WOOD | LEAF) == 0)
    return lost * LOST | ((not owned) & (trait & FALLS != 0)) * MAY_FALL | (trait & AFLAME != 0) * BURNING


@serial
def change(cells: HostCells, ledger: Ledger, rows: Array, how: int) -> int:
    """Of cells within the world. Returns how many it did before it ran out of pages."""
    counts = ledger.counts
    for n in range(len(rows)):
        x, y, z, new = rows[n, 0], rows[n, 1], rows[n, 2], rows[n, 3]
        brick = brick_at(cells.size, x, y, z)
        page = int64(cells.table[brick])
        old = int64(cells.words[cell_in(page, x, y, z)])
        if how != WHOLE:
            new = taken(old) if how == TAKEN else old & CODE if how == DISOWNED else old & ~CODE | new
        if new == old:
            continue
        if page < counts[SHARED_COUNT]:
            if not counts[FREE_COUNT]:
                return n
            counts[FREE_COUNT] -= 1
            total = cells.sums[page * BLOCKS]
            page = cells.table[brick] = ledger.free[counts[FREE_COUNT]]
            if old:  # a free page is all air
                cells.words[page * PAGE : (page + 1) * PAGE].fill(old)
                cells.sums[page * BLOCKS : (page + 1) * BLOCKS].fill(total)
        at = cell_in(page, x, y, z)
        cells.words[at] = new
        cells.sums[block_in(page, x, y, z)] += weight_of(cells, new) - weight_of(cells, old)
        if how != NOTICED and (new ^ old) & CODE:
            ledger.unsent[at >> np.uint64(6)] |= np.uint64(1) << (at & np.uint64(63))
            counts[UNSENT_COUNT] += 1
        marks = marks_of(cells, new) | SHIFTED | DIRTY
        ledger.patches[z >> 4, x >> 4] = True
        if marks & ~ledger.marks[brick]:
            if not ledger.marks[brick] & DIRTY:
                ledger.dirty[counts[DIRTY_COUNT]] = brick
                counts[DIRTY_COUNT] += 1
            ledger.marks[brick] |= marks
            counts[MARKED] |= marks
    return len(rows)


@serial
def collect_unsent(cells: HostCells, ledger: Ledger, bricks: Array, starts: Array, listed: Array) -> int:
    """Fills a `CellList` with what is unsent, and counts its bricks. Pages that are all air become free."""
    counts, count, row = ledger.counts, 0, 0
    for n in range(counts[DIRTY_COUNT]):
        brick = ledger.dirty[n]
        page, held = int64(cells.table[brick]), 0
        ledger.marks[brick] &= ~DIRTY
        bricks[count], starts[count] = brick, row
        for part in range(BLOCKS):
            held |= cells.sums[page * BLOCKS + part]
            bits = ledger.unsent[page * BLOCKS + part]
            ledger.unsent[page * BLOCKS + part] = 0
            while bits:
                at = 64 * part + int64(trailing_zeros(bits))
                listed[row] = at | (cells.words[page * PAGE + at] & CODE) << VALUE_AT
                bits, row = bits & bits - np.uint64(1), row + 1
        count += row > starts[count]
        if not held:
            cells.table[brick], ledger.free[counts[FREE_COUNT]] = 0, page
            counts[FREE_COUNT] += 1
    starts[count] = row
    counts[DIRTY_COUNT] = counts[UNSENT_COUNT] = 0
    return count


@serial
def recount(first: int, last: int, cells: HostCells, marks: Array) -> None:
    """Works out the sums and the marks of some pages afresh."""
    for page in range(first, last):
        cells.sums[page * BLOCKS : (page + 1) * BLOCKS].fill(0)
        word, weight, found = int64(0), 0, 0
        for at in range(PAGE):
            if cells.words[np.uint64(page * PAGE + at)] != word:
                word = int64(cells.words[np.uint64(page * PAGE + at)])
                weight, found = weight_of(cells, word), found | marks_of(cells, word)
            cells.sums[block_in(page, at, at >> 4, at >> 8)] += weight
        marks[page] = found


@serial
def list_marked(cells: HostCells, corners: Array, mark: int, rows: Array) -> int:
    """Counts the cells that earn a mark, in the bricks with these low corners. It lists those that fit."""
    count = 0
    for n in range(len(corners)):
        left, bottom, front = corners[n, 0], corners[n, 1], corners[n, 2]
        page = int64(cells.table[brick_at(cells.size, left, bottom, front)])
        for at in range(PAGE if page else 0):
            word = int64(cells.words[np.uint64(page * PAGE + at)])
            if word and marks_of(cells, word) & mark:
                if count < len(rows):
                    put_row(
                        rows, count, left + at % BRICK, bottom + (at >> 4) % BRICK, front + (at >> 8), word
                    )
                count += 1
    return count


@serial
def claimed_by(cells: HostCells, rows: Array, number: int) -> tuple[bool, int, int, int, int, int, int]:
    """Whether no other tree owns any of some cells; and the corners of those that they give to this one."""
    (x0, y0, z0), x1, y1, z1, unopposed = cells.size, 0, 0, 0, True
    for n in range(len(rows)):
        x, y, z = rows[n, 0], rows[n, 1], rows[n, 2]
        owner = word_at(cells, x, y, z) >> OWNER_AT
        unopposed &= (owner == 0) | (owner == number)
        if rows[n, 3] >> OWNER_AT:
            x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
            x1, y1, z1 = max(x1, x + 1), max(y1, y + 1), max(z1, z + 1)
    return unopposed, x0, y0, z0, x1, y1, z1
