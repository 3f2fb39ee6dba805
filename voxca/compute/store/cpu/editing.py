"""The twins of give_slots.c, edit.c and wake_edited.c."""

import numpy as np

from voxca.compute.jit import serial
from voxca.compute.store.cpu.pages import (
    EACH_BYTE,
    WORDS,
    copy_page,
    give_page,
    neighbour_of,
    place_of,
    read_page,
    take_page,
    uniform_value,
)
from voxca.compute.store.cpu.scheduling import add_woken, set_mark
from voxca.compute.store.editing import (
    JOB_BASE,
    JOB_BRICK,
    JOB_CHANGED,
    JOB_FIRST,
    JOB_LAST,
    JOB_LAYER,
    JOB_VALUE,
    KEPT,
    LISTED,
    VALUE_AT,
)
from voxca.compute.store.layout import (
    BACKGROUND_SLOT,
    CONSTANT_PAGES,
    DIRECTIONS,
    FIRST_LAYER,
    HERE,
    PAGE_BYTES,
    SLOTS,
    STALE,
)
from voxca.core.grid import Array, Size


@serial
def give_slots(first: int, last: int, bricks: Array, table: Array, entries: Array, status: Array) -> None:
    """On one thread."""
    for brick in bricks[first:last]:
        if table[brick] == BACKGROUND_SLOT:
            slot = table[brick] = status[SLOTS]
            status[SLOTS] += 1
            for column in range(entries.shape[1]):
                entries[slot, column, 0] = entries[BACKGROUND_SLOT, column, 0] if column else brick
                entries[slot, column, 1] = 0


@serial
def edit(
    first: int,
    last: int,
    jobs: Array,
    listed: Array,
    cubes: Array,
    entries: Array,
    status: Array,
    pool0: Array,
    table: Array,
    first_job: int,
) -> None:
    before, words = np.empty(WORDS, np.uint64), np.empty(WORDS, np.uint64)
    new, pool, given = words.view(np.uint8), pool0.view(np.uint64), cubes.view(np.uint64)
    for n in range(first_job + first, first_job + last):
        slot, layer = table[jobs[n, JOB_BRICK]], FIRST_LAYER + jobs[n, JOB_LAYER]
        old, code = entries[slot, layer, 0], entries[slot, layer, 1]
        base, value = jobs[n, JOB_BASE], jobs[n, JOB_VALUE]
        read_page(before, pool, old, code)
        if KEPT < base < CONSTANT_PAGES:
            words.fill(np.uint64(base) * EACH_BYTE)
        else:
            copy_page(words, before if base == KEPT else given[base - CONSTANT_PAGES])
        for at in range(jobs[n, JOB_FIRST], jobs[n, JOB_LAST]):
            new[listed[at] % PAGE_BYTES] = listed[at] >> VALUE_AT if value == LISTED else value
        differs = np.uint64(0)
        for at in range(WORDS):
            differs |= words[at] ^ before[at]
        jobs[n, JOB_CHANGED] = differs != 0
        if differs:
            page, owned = uniform_value(words), old >= CONSTANT_PAGES and code <= 0
            if code < 0:
                give_page(status, -code)
            if page < 0:
                page = old if owned else take_page(status)
                copy_page(pool[page], words)
            elif owned:
                give_page(status, old)
            entries[slot, layer, 0], entries[slot, layer, 1] = page, 0


@serial
def wake_edited(
    first: int,
    last: int,
    edits: Array,
    status: Array,
    table: Array,
    entries: Array,
    marks: Array,
    wakes: Array,
    stale: Array,
    size: Size,
    regions: int,
    shown: int,
) -> None:
    """On one thread."""
    woken, every_plane = np.empty(DIRECTIONS, np.int64), np.full(3, -1, np.int32)
    for job in edits[first:last]:
        brick, layer = job[JOB_BRICK], job[JOB_LAYER]
        if not job[JOB_CHANGED]:
            continue
        if shown >> layer & 1 and not entries[table[brick], 0, 1]:
            entries[table[brick], 0, 1], stale[status[STALE]] = 1, table[brick]
            status[STALE] += 1
        for sweep in range(len(wakes)):
            woken.fill(0)
            woken[HERE] = (sweep == len(wakes) - 1) << layer
            add_woken(woken, wakes[sweep, layer], every_plane)
            for direction in range(DIRECTIONS):
                neighbour = neighbour_of(size, place_of(size, brick), direction) if woken[direction] else -1
                if neighbour >= 0:
                    set_mark(marks, regions, sweep, neighbour, woken[direction])
