"""The twin of kernels/store/edit.c."""

import numpy as np

from voxca.compute.jit import serial
from voxca.compute.store.cpu.pages import (
    EACH_BYTE,
    WORDS,
    copy_page,
    give_page,
    read_page,
    take_page,
    uniform_value,
)
from voxca.compute.store.editing import (
    JOB_BASE,
    JOB_FIRST,
    JOB_LAST,
    JOB_LAYER,
    JOB_SLOT,
    JOB_VALUE,
    KEPT,
    LISTED,
    VALUE_AT,
)
from voxca.compute.store.layout import CONSTANT_PAGES, FIRST_LAYER, PAGE_BYTES
from voxca.core.grid import Array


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
    changed: Array,
    first_job: int,
) -> None:
    before, words = np.empty(WORDS, np.uint64), np.empty(WORDS, np.uint64)
    new, pool, given = words.view(np.uint8), pool0.view(np.uint64), cubes.view(np.uint64)
    for n in range(first, last):
        slot, layer = jobs[n, JOB_SLOT], FIRST_LAYER + jobs[n, JOB_LAYER]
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
        changed[first_job + n] = differs != 0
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
