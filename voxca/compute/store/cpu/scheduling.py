"""The twins of list_jobs.c and commit.c. Each does all of its work in one call."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from voxca.compute.jit import inline, serial
from voxca.compute.store import layout
from voxca.compute.store.cpu.pages import give_page, neighbour_of, place_of
from voxca.compute.store.layout import BACKGROUND_SLOT, CONSTANT_PAGES, DIRECTIONS, FACES, FIRST_LAYER, REGION
from voxca.core.grid import Array, Size


@inline
def set_mark(marks: Array, regions: int, sweep: int, brick: int, mark: int) -> None:
    start = sweep * regions * (REGION + 1)
    marks[start + brick] |= mark
    marks[start + regions * REGION + brick // REGION] = 1


@serial
def list_jobs(
    first: int,
    last: int,
    status: Array,
    marks: Array,
    awake: Array,
    sweep: int,
    regions: int,
    awake_room: int,
) -> None:
    """It lists only bricks, and counts their jobs: a thread finds them from the mark."""
    if status[layout.NO_ROOM] or status[layout.NO_PAGES]:
        status[layout.HALTED] = 1
        return
    status[layout.FIRST_HEAD] = status[layout.HEAD]
    status[layout.NEXT_BRICK] = 0
    own, bricks, jobs = marks[sweep * regions * (REGION + 1) :], 0, 0
    for region in range(regions):
        if own[regions * REGION + region]:
            for brick in range(region * REGION, (region + 1) * REGION):
                mark = int(own[brick])
                if mark and bricks < awake_room:
                    awake[bricks, 0], awake[bricks, 1], awake[bricks, 2] = brick, mark, jobs
                bricks += mark != 0
                while mark:
                    mark &= mark - 1
                    jobs += 1
    status[layout.AWAKE] = bricks
    status[layout.JOBS] = jobs


@inline
def _reading(wakes: Array, axis: int, planes: int) -> tuple[int, int, int]:
    """Along an axis, the layers that read some planes: in the brick before, in this, and in the next."""
    before, after = wakes[2 * axis, trailing_zeros(planes)], wakes[2 * axis + 1, 63 - leading_zeros(planes)]
    return before, wakes[FACES, 0], after


@inline
def add_woken(woken: Array, wakes: Array, result: Array) -> None:
    """Adds the layers that a change wakes in each direction. `wakes` is its own layer's, for one sweep."""
    xs, ys = _reading(wakes, 0, result[1] & 0xFFFF), _reading(wakes, 1, result[1] >> 16 & 0xFFFF)
    zs = _reading(wakes, 2, result[2] & 0xFFFF)
    for z in range(3):
        for y in range(3):
            for x in range(3):
                woken[9 * z + 3 * y + x] |= xs[x] & ys[y] & zs[z]


@inline
def _next_entry(entry: Array, result: Array, status: Array) -> None:
    owned = entry[0] >= CONSTANT_PAGES and entry[1] <= 0
    if result[2] and result[0] >= CONSTANT_PAGES:
        entry[0], entry[1] = result[0], -entry[0] * owned
        return
    if entry[1] < 0:
        give_page(status, -entry[1])
        entry[1] = 0
    if result[2]:
        if owned:
            give_page(status, entry[0])
        entry[0], entry[1] = result[0], 0


@serial
def commit(
    first: int,
    last: int,
    status: Array,
    table: Array,
    entries: Array,
    marks: Array,
    wakes: Array,
    awake: Array,
    jobs: Array,
    stale: Array,
    size: Size,
    sweep: int,
    regions: int,
    first_layer: int,
    shown: int,
) -> None:
    if status[layout.HALTED] or status[layout.NO_ROOM] or status[layout.NO_PAGES]:
        return
    # Unlike a GPU, this clears the marks only now, so a sweep that failed has none to put back.
    own = marks[sweep * regions * (REGION + 1) :]
    for listed in awake[: status[layout.AWAKE]]:
        own[listed[0]] = own[regions * REGION + listed[0] // REGION] = 0
    woken = np.empty((len(wakes), DIRECTIONS), np.int64)
    for listed in awake[: status[layout.AWAKE]]:
        woken.fill(0)
        brick, mark, job = listed[0], listed[1] & 0xFFFFFFFF, listed[2]
        place = place_of(size, brick)
        while mark:
            bit, result = trailing_zeros(mark), jobs[job]
            mark, job = mark & mark - 1, job + 1
            if not result[2]:
                _next_entry(entries[table[brick], FIRST_LAYER + first_layer + bit], result, status)
                continue
            if table[brick] == BACKGROUND_SLOT:
                table[brick] = status[layout.SLOTS]
                status[layout.SLOTS] += 1
                for column in range(entries.shape[1]):
                    entries[table[brick], column, 0] = (
                        entries[BACKGROUND_SLOT, column, 0] if column else brick
                    )
                    entries[table[brick], column, 1] = 0
            slot = entries[table[brick]]
            if shown >> bit & 1 and not slot[0, 1]:
                slot[0, 1] = 1
                stale[status[layout.STALE]] = table[brick]
                status[layout.STALE] += 1
            _next_entry(slot[FIRST_LAYER + first_layer + bit], result, status)
            for each in range(len(wakes)):
                if wakes[each, first_layer + bit, FACES, 0]:
                    add_woken(woken[each], wakes[each, first_layer + bit], result)
        for each in range(len(wakes)):
            for direction in range(DIRECTIONS):
                neighbour = neighbour_of(size, place, direction) if woken[each, direction] else -1
                if neighbour >= 0:
                    set_mark(marks, regions, each, neighbour, woken[each, direction])
                    status[layout.WOKE] = 1
    status[layout.JOBS] = status[layout.AWAKE] = 0
    status[layout.DONE] += 1
