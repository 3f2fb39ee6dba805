"""The twin of step.c and step_brick.c. It reads its taps from the table, so an edited rule needs no compile.

A tap that reads a short list of cells is applied a cell at a time. Any other joins a queue, whose taps are
applied together, a block of cells at a time. A queue is emptied before it could change the order of a sum.

A competing tap that only *fades* a value, by taking a fixed amount from it, is worked out in bytes. If the
sum beside it is a whole number, the fraction that this drops would have been truncated anyway.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from voxca.automata.growth import tables
from voxca.automata.growth.cpu import lanes
from voxca.automata.growth.cpu.lanes import LANES, ROWS
from voxca.automata.growth.cpu.sources import (
    FLOAT_TILE,
    TEST,
    TILE,
    TILED,
    UNSEEN,
    VALUE,
    Sources,
    X,
    Y,
    Z,
    begin_brick,
    fetch,
    in_float_tile,
    in_tile,
)
from voxca.automata.growth.tables import DX, DY, DZ, HIGHEST, LOWEST, TESTED
from voxca.automata.growth.taps import LUCK_LEVELS, MAX_OFFSET
from voxca.compute.instructions import atomic_add
from voxca.compute.jit import inline, serial
from voxca.compute.store.cpu import job, pages
from voxca.compute.store.layout import (
    AWAKE,
    DIRECTIONS,
    FIRST_LAYER,
    HERE,
    MAX_WRITTEN,
    NEXT_BRICK,
    PAGE_BYTES,
)
from voxca.core.grid import BRICK, Array, Point, Size

_PLANE = BRICK * BRICK
_TAP, _AT, _LUCK_AT, _PLANES, _WEIGHT, _LOSS, _COLUMNS = range(7)
"""The columns of a queue."""
_SUM, _LARGEST, _FADING = range(3)
"""The queues."""
_ALL_PLANES = 2**BRICK - 1
_MOST_FRACTION = 0.999
"""Of a fading term. With more, float32 might round it up to the next whole number."""


class Totals(NamedTuple):
    """Two of each, but for the queues: for the sum, and for the largest competing term."""

    cells: Array
    queues: Array
    queued: Array
    begun: Array
    """A bit for each z at which `cells` holds anything yet. Most jobs of a tip touch few planes, or none."""
    starts: Array
    """What a plane holds before its first term."""


@inline
def _float(bits: int) -> np.float32:
    return np.int32(bits).view(np.float32)


@inline
def _admits_any(tap: Array) -> bool:
    return (
        tap[tables.LOW] < tap[tables.HIGH] and tap[tables.LEAST] <= tap[tables.MOST] and tap[tables.SPAN] > 0
    )


@inline
def _begin(totals: Totals, kind: int, planes: int) -> None:
    missing = planes & ~totals.begun[kind]
    totals.begun[kind] |= planes
    while missing:
        first, missing = trailing_zeros(missing) * _PLANE, missing & missing - 1
        for at in range(first, first + _PLANE, LANES):
            lanes.store_block(totals.cells[kind], at, lanes.filled(totals.starts[kind]))


@inline
def _scatter(totals: Totals, tap: Array, cells: Array) -> None:
    kind = tap[tables.COMPETES]
    sums = totals.cells[kind]
    weight, add = _float(tap[tables.WEIGHT]), _float(tap[tables.ADD])
    for cell in cells:
        x, y, z, value = cell[X] - tap[DX], cell[Y] - tap[DY], cell[Z] - tap[DZ], cell[VALUE]
        counts = (
            ((x | y | z) & -BRICK == 0) & (tap[tables.LOW] <= cell[TEST]) & (cell[TEST] < tap[tables.HIGH])
        )
        counts &= (tap[tables.LEAST] <= value) & (value <= tap[tables.MOST])
        if counts & ((value * tap[tables.STRIDE] + tap[tables.PHASE]) & LUCK_LEVELS - 1 < tap[tables.SPAN]):
            at, term = np.uint64((z * BRICK + y) * BRICK + x), weight * np.float32(value) + add
            _begin(totals, kind, 1 << z)
            sums[at] = max(sums[at], term) if kind else sums[at] + term


@inline
def _so_far(totals: Totals, kind: int, z: int, at: int) -> Any:
    if totals.begun[kind] >> z & 1:
        return lanes.load_block(totals.cells[kind], at)
    return lanes.filled(totals.starts[kind])


@inline
def _take_queue(totals: Totals, number: int) -> tuple[Array, int]:
    """Its entries, and the planes that any of them writes."""
    queue, planes = totals.queues[number, : totals.queued[number]], 0
    totals.queued[number] = 0
    for entry in range(len(queue)):
        planes |= queue[entry, _PLANES]
    return queue, planes


@inline
def _with_plain_tap(block: Any, sources: Sources, queue: Array, number: int, y: int, z: int) -> Any:
    at, weight = queue[number, _AT], _float(queue[number, _WEIGHT])
    if sources.as_floats:
        here = in_float_tile(0, y, z) - in_float_tile(0, 0, 0)
        return lanes.with_plain_terms(sources.float_tiles, at + here, weight, block)
    return lanes.with_plain_terms(sources.tiles, at + in_tile(0, y, z) - in_tile(0, 0, 0), weight, block)


@inline
def _flush(totals: Totals, kind: int, queue_number: int, rule: Array, sources: Sources, wanted: int) -> None:
    """Applies a queue to the `wanted` planes."""
    queue, planes = _take_queue(totals, queue_number)
    planes &= wanted
    for z in range(BRICK):
        if not planes >> z & 1:
            continue
        for y in range(0, BRICK, ROWS):
            at, here = (z * BRICK + y) * BRICK, in_tile(0, y, z) - in_tile(0, 0, 0)
            block = _so_far(totals, kind, z, at)
            for number in range(len(queue)):
                if queue[number, _PLANES] >> z & 1:  # a term of 0 changes nothing
                    tap, cells = rule[np.uint64(queue[number, _TAP])], queue[number, _AT] + here
                    if kind == _SUM and tap[tables.PLAIN]:
                        block = _with_plain_tap(block, sources, queue, number, y, z)
                    else:
                        terms = lanes.gated_terms(sources.tiles, cells, queue[number, _LUCK_AT] + here, tap)
                        block = lanes.larger(block, terms) if kind else lanes.added(block, terms)
            lanes.store_block(totals.cells[kind], at, block)
    totals.begun[kind] |= planes


@inline
def _flush_fading(totals: Totals, rule: Array, tiles: Array) -> None:
    queue, planes = _take_queue(totals, _FADING)
    for z in range(BRICK):
        if not planes >> z & 1:
            continue
        for y in range(0, BRICK, ROWS):
            at, here = (z * BRICK + y) * BRICK, in_tile(0, y, z) - in_tile(0, 0, 0)
            largest = lanes.no_cells()
            for number in range(len(queue)):
                if queue[number, _PLANES] >> z & 1:
                    tap = rule[np.uint64(queue[number, _TAP])]
                    terms = lanes.faded_terms(tiles, queue[number, _AT] + here, tap, queue[number, _LOSS])
                    if tap[tables.HIGH] - tap[tables.LOW] < LUCK_LEVELS:
                        terms = lanes.where_lucky(tiles, queue[number, _LUCK_AT] + here, tap, terms)
                    largest = lanes.larger_cells(largest, terms)
            block = lanes.larger(_so_far(totals, _LARGEST, z, at), lanes.as_block(largest))
            lanes.store_block(totals.cells[_LARGEST], at, block)
    totals.begun[_LARGEST] |= planes


@inline
def _is_whole(number: np.float32) -> bool:
    return number == np.floor(number)


@inline
def _loss(tap: Array) -> int:
    """What a competing tap takes from a value, rounded up; or -1 if it does more than fade it."""
    add = np.float64(_float(tap[tables.ADD]))
    fades = _float(tap[tables.WEIGHT]) == 1 and tap[tables.SPAN] == LUCK_LEVELS and add < 1
    return min(int(-np.floor(add)), 255) if fades and add - np.floor(add) < _MOST_FRACTION else -1


@inline
def _add_taps(
    totals: Totals, sources: Sources, corner: Point, head: Array, rule: Array, reach: Array
) -> None:
    """It may leave plain taps in the sum's queue, for `_store_result` to add."""
    totals.begun.fill(0)
    totals.starts[_SUM] = bias = _float(head[tables.BIAS])
    whole, raised, plain = _is_whole(bias), bias >= 1, True
    luck_at = (len(sources.planes) - 1) * TILE + (corner[0] + sources.luck_shift[0] & 3)
    for number in range(head[tables.FIRST_TAP], head[tables.END_TAP]):
        tap = rule[np.uint64(number)]
        layer, kind = np.uint64(head[tables.FIRST_READ] + tap[tables.READ]), tap[tables.COMPETES]
        if sources.lengths[layer] == UNSEEN:
            fetch(sources, corner, head[tables.FIRST_READ], tap[tables.READ], reach[layer], rule)
        if sources.lengths[layer] == 0 or not _admits_any(tap):
            continue
        if kind == _SUM:
            weight, add = _float(tap[tables.WEIGHT]), _float(tap[tables.ADD])
            whole &= _is_whole(weight) and _is_whole(add)
            raised |= weight > 0 or add > 0
            plain &= tap[tables.PLAIN] != 0 or sources.lengths[layer] != TILED
        if sources.lengths[layer] == TILED:
            loss, offset = _loss(tap) if kind else -1, in_tile(tap[DX], tap[DY], tap[DZ])
            queue = kind if loss < 0 else _FADING
            entry = totals.queues[queue, totals.queued[queue]]
            entry[_TAP], entry[_LUCK_AT] = number, luck_at + offset
            if sources.as_floats:
                entry[_AT] = np.int64(layer) * FLOAT_TILE + in_float_tile(tap[DX], tap[DY], tap[DZ])
            else:
                entry[_AT] = np.int64(layer) * TILE + offset
            entry[_PLANES], entry[_LOSS] = sources.planes[layer] >> tap[DZ] + MAX_OFFSET & _ALL_PLANES, loss
            entry[_WEIGHT] = tap[tables.WEIGHT]
            totals.queued[queue] += 1
        else:
            if kind == _SUM and totals.queued[_SUM]:
                _flush(totals, _SUM, _SUM, rule, sources, _ALL_PLANES)
            _scatter(totals, tap, sources.lists[layer, : sources.lengths[layer]])
    if whole and totals.queued[_FADING]:
        _flush_fading(totals, rule, sources.tiles)
    for queue in (_LARGEST, _FADING):
        if totals.queued[queue]:
            _flush(totals, _LARGEST, queue, rule, sources, _ALL_PLANES)
    if totals.queued[_SUM] and not (plain and raised):
        # A sum that only takes away matters only where something competes.
        _flush(totals, _SUM, _SUM, rule, sources, _ALL_PLANES if raised else totals.begun[_LARGEST])


@inline
def _store_result(result: Array, totals: Totals, sources: Sources) -> None:
    queue, planes = _take_queue(totals, _SUM)
    planes |= totals.begun[_SUM] | totals.begun[_LARGEST]
    for z in range(BRICK):
        if not planes >> z & 1:
            for at in range(z * _PLANE, (z + 1) * _PLANE, LANES):
                lanes.store_cells(result, at, lanes.filled(totals.starts[_SUM]))
            continue
        for y in range(0, BRICK, ROWS):
            at = (z * BRICK + y) * BRICK
            block = _so_far(totals, _SUM, z, at)
            for number in range(len(queue)):
                if queue[number, _PLANES] >> z & 1:
                    block = _with_plain_tap(block, sources, queue, number, y, z)
            if totals.begun[_LARGEST] >> z & 1:
                block = lanes.added(block, lanes.load_block(totals.cells[_LARGEST], at))
            lanes.store_cells(result, at, block)


@inline
def _luck_reach(reach: Array) -> tuple[int, int]:
    low, high = 0, BRICK
    for each in reach:
        if each[TESTED] == tables.LUCK:
            low = min(low, each[LOWEST], each[LOWEST + 1])
            high = max(high, BRICK + each[HIGHEST], BRICK + each[HIGHEST + 1])
    return low, high


@serial
def step(
    first: int,
    last: int,
    status: Array,
    table: Array,
    entries: Array,
    pool0: Array,
    awake: Array,
    jobs: Array,
    rule: Array,
    reaches: Array,
    as_floats: bool,
    scratch: tuple[Array, Array, Array],
    size: Size,
    seed: int,
    luck_shift: Point,
    sweep: int,
    first_layer: int,
    job_room: int,
    awake_room: int,
    slot_room: int,
) -> None:
    """Each call takes bricks until there are none left."""
    if status[NEXT_BRICK] > status[AWAKE] or not job.has_jobs(status, sweep, job_room, awake_room, slot_room):
        return
    reach, layers = reaches[sweep], reaches.shape[1]
    pool, tiles = pool0.view(np.uint64), scratch[0][first]
    sources = Sources(
        pool=pool,
        pool_bytes=pool0.reshape(-1),
        entries=entries,
        around=np.empty(DIRECTIONS, np.int64),
        ahead=np.empty(DIRECTIONS, np.int64),
        held=np.empty(layers, np.int32),
        lists=scratch[2][first],
        lengths=np.empty(layers, np.int64),
        tiles=tiles,
        float_tiles=scratch[1][first],
        as_floats=as_floats,
        luck_words=tiles[layers * TILE :].view(np.uint32),
        planes=np.empty(layers + 1, np.int64),
        luck_reach=_luck_reach(reach),
        size=size,
        seed=seed,
        luck_shift=luck_shift,
    )
    queues = np.empty((3, len(rule), _COLUMNS), np.int32)
    totals = Totals(
        np.empty((2, PAGE_BYTES), np.float32),
        queues,
        np.zeros(3, np.int64),
        np.empty(2, np.int64),
        np.zeros(2, np.float32),
    )
    words, changes = np.empty(pages.WORDS, np.uint64), np.empty(job.PLANE_WORDS, np.uint64)

    listed = end = 0
    while True:
        listed += 1
        if listed >= end:  # neighbours read the same pages, so a thread takes a run of them
            run = max((status[AWAKE] - status[NEXT_BRICK]) // (4 * len(scratch[0])), 1)
            listed = atomic_add(status, NEXT_BRICK, run)
            end = listed + run
        if listed >= status[AWAKE]:
            return
        place, job_index = pages.place_of(size, awake[listed, 0]), awake[listed, 2]
        corner = place[0] * BRICK, place[1] * BRICK, place[2] * BRICK
        job.look_around(sources.around, table, size, place)
        job.look_around(sources.ahead, table, size, (place[0] + 1, place[1], place[2]))
        begin_brick(sources)
        for channel in range(MAX_WRITTEN):
            if awake[listed, 1] >> channel & 1:
                head = rule[sweep * MAX_WRITTEN + channel]
                old = entries[sources.around[HERE], FIRST_LAYER + first_layer + channel]
                _add_taps(totals, sources, corner, head, rule, reach)
                jobs[job_index, 2] = 0
                terms = totals.begun[_SUM] | totals.begun[_LARGEST] | totals.queued[_SUM]
                if ((terms | old[0]) != 0) | (totals.starts[_SUM] >= 1):
                    result = pool[-old[1]] if old[1] < 0 else words
                    _store_result(result.view(np.uint8), totals, sources)
                    job.clear_overhang(result.view(np.uint8), place, size)
                    job.finish_job(jobs[job_index], result, old, pool, status, changes)
                job_index += 1
