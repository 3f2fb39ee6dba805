"""The pages that hold the host's cells: made from a snapshot's fields, enlarged, and read as fields again."""

import math

import numpy as np

from voxca.automata.landscape.matter.cells import BLOCKS, OWNER_AT, PAGE, SHED, SHED_AT, HostCells
from voxca.automata.landscape.matter.ledger import FREE_COUNT, MARKED, SHARED_COUNT, Ledger
from voxca.compute.store import cubes
from voxca.core.bricks import Bricks, brick_shape, clear_overhang
from voxca.core.grid import Array, brick_counts

PAGE_COST = 4 * PAGE + 2 * 8 * BLOCKS
"""Bytes: its words, its sums, and its bits of what is unsent."""


def load(codes: Bricks, owners: Bricks, shed: Bricks, traits: Array) -> tuple[HostCells, Ledger]:
    """The sums and the marks are left to be counted."""
    size, counts = owners.size, brick_counts(owners.size)
    varied = np.unique(np.concatenate([cubes.pages_needed(codes, size), owners.occupied(), shed.occupied()]))
    values = np.union1d(0, codes.fill)
    table = np.searchsorted(values, codes.fill).astype(np.int32)
    table[varied] = len(values) + np.arange(len(varied))
    used, count, nothing = len(values) + len(varied), math.prod(counts), np.zeros(0, np.int64)

    ledger = Ledger(
        counts=np.zeros(MARKED + 1, np.int64),
        free=nothing,
        dirty=np.zeros(count, np.int32),
        marks=np.zeros(count, np.uint8),
        unsent=nothing.astype(np.uint64),
        patches=np.ones(counts[::-2], bool),
    )
    cells = HostCells(table, nothing.astype(np.uint32), nothing, traits, size)
    cells, ledger = enlarged(cells, ledger, 3 * used + 64)
    ledger.counts[SHARED_COUNT] = len(values)
    ledger.counts[FREE_COUNT] -= used

    pages = cells.words.reshape(-1, *cubes.CUBE)
    pages[: len(values)] = values[:, None, None, None]
    within = pages[:, *map(slice, brick_shape(codes.shape))]
    for part in cubes.batches(len(varied), 64):
        within[len(values) : used][part] = codes.blocks(varied[part])
    for field, shift in ((owners, OWNER_AT), (shed, SHED_AT)):
        bricks = field.occupied()
        for part in cubes.batches(len(bricks), 64):
            bits, chosen = field.blocks(bricks[part]).astype(np.uint32) << shift, table[bricks[part]]
            if shift == SHED_AT:  # only a tree's cell can have shed a leaf
                bits &= SHED * (within[chosen] >> OWNER_AT != 0).astype(np.uint32)
            within[chosen] |= bits
    clear_overhang(pages[len(values) : used], varied, size)
    return cells, ledger


def enlarged(cells: HostCells, ledger: Ledger, capacity: int) -> tuple[HostCells, Ledger]:
    """For when no page is free. The lowest of the new ones are taken first."""
    before = len(ledger.free)
    words, sums = _padded(cells.words, capacity * PAGE), _padded(cells.sums, capacity * BLOCKS)
    free = _padded(np.arange(capacity - 1, before - 1, -1), capacity)
    unsent = _padded(ledger.unsent, capacity * BLOCKS)
    ledger.counts[FREE_COUNT] = capacity - before
    return cells._replace(words=words, sums=sums), ledger._replace(free=free, unsent=unsent)


def pages_in_use(ledger: Ledger) -> int:
    return len(ledger.free) - int(ledger.counts[FREE_COUNT])


def words_of(cells: HostCells, bricks: Array) -> Array:
    """[brick, cell]."""
    return cells.words.reshape(-1, PAGE)[cells.table[bricks]]


def owners_in(cells: HostCells, bricks: Array) -> Bricks:
    return _field(cells, bricks, OWNER_AT, 0xFFFF, np.uint16)


def shed_in(cells: HostCells, bricks: Array) -> Bricks:
    return _field(cells, bricks, SHED_AT, SHED >> SHED_AT, np.uint8)


def _field(cells: HostCells, bricks: Array, shift: int, mask: int, dtype: type) -> Bricks:
    """Some bits of the words of some bricks, and 0 elsewhere."""
    empty = Bricks.zeros(cells.size[::-1], dtype)
    data: Array = np.empty((len(bricks), *empty.data.shape[1:]), dtype)
    for part in cubes.batches(len(bricks), 16):
        words = words_of(cells, bricks[part]).reshape(-1, *cubes.CUBE)
        data[part] = words[:, *map(slice, data.shape[1:])] >> shift & mask
    return Bricks(empty.shape, empty.fill, bricks.astype(np.int32), data)


def _padded(array: Array, length: int) -> Array:
    """Unlike `np.pad`, it does not touch the new memory."""
    padded = np.zeros(length, array.dtype)
    padded[: len(array)] = array
    return padded
