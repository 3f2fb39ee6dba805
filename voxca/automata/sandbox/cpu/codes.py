"""Works out cells' codes on the host. It has the twins of write_codes.c, compare_codes.c and draw_plain.c."""

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.codes import ALIGHT, CLOSED, FALLEN, KIND, THIN
from voxca.automata.sandbox.cpu.cells import mass_of, trait_in
from voxca.compute.instructions import atomic_add
from voxca.compute.jit import inline, serial
from voxca.compute.store.cpu.pages import WORDS, place_of, read_page, update_brick
from voxca.compute.store.editing import VALUE_AT
from voxca.compute.store.layout import FIRST_LAYER, PAGE_BYTES
from voxca.core.grid import BRICK, Array, Size


@serial
def write_codes(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    clock: int,
    listed: Array,
    cells: Array,
) -> None:
    for item in range(first, last):
        home = homes[listed[2 * item + 1]] >> c.HOME_AT
        if not home:
            continue
        records[home, c.OPENED] = clock
        for n in range(listed[2 * item], listed[2 * item + 2]):
            code, x, y, z = cells[n] >> VALUE_AT, cells[n] & 15, cells[n] >> 4 & 15, cells[n] >> 8 & 15
            state = (code & KIND) << c.KIND_SHIFT | (code & ALIGHT != 0 and code & KIND != c.AIR)
            cell = trait_in(traits, state, c.FRESH)
            falls = code & FALLEN != 0 and cell & c.PHASE_BITS == c.SOLID
            words[home, z, 0, y, x] = cell ^ (c.SOLID ^ c.POWDER) * falls
            words[home, z, c.DRIFT // c.SLICE, y, x] = words[home, z, c.LOAD // c.SLICE, y, x] = 0
            words[home, z, c.HEAT // c.SLICE, y, x] = trait_in(traits, state, c.WARMTH) << 16


@inline
def _code_of(traits: Array, cell: int) -> int:
    phase = cell & c.PHASE_BITS
    fallen = phase != trait_in(traits, cell, c.FRESH) & c.PHASE_BITS
    thin = (phase == c.LIQUID) & (mass_of(cell) < c.HALF)
    return cell >> c.KIND_SHIFT & KIND | (cell & c.BURNING) * ALIGHT | fallen * FALLEN | thin * THIN


@serial
def codes_of(traits: Array, matter: Array, codes: Array) -> None:
    """Fills `codes` from the first words of some cells. Both are flat."""
    for at in range(len(codes)):
        codes[at] = _code_of(traits, matter[at])


@inline
def _list_cell(found: Array, room: int, x: int, y: int, z: int, code: int) -> bool:
    row = 1 + atomic_add(found, 0, 1)
    if row <= room:
        found[4 * row], found[4 * row + 1], found[4 * row + 2], found[4 * row + 3] = x, y, z, code
    return row <= room


@serial
def compare_codes(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    size: Size,
    chosen: Array,
    known: Array,
    found: Array,
    room: int,
) -> None:
    slices, codes = words.reshape(-1, c.WORDS * c.SLICE), np.empty(c.SLICE, np.uint16)
    for item in range(first, last):
        brick, home = chosen[item, 0], homes[chosen[item, 0]] >> c.HOME_AT
        if not home:
            _list_cell(found, room, brick, 0, 0, CLOSED)
        left, bottom, front = place_of(size, brick)
        for z in range(BRICK if home else 0):
            matter, old, differs = slices[home * BRICK + z], known[chosen[item, 1], z * c.SLICE :], 0
            for at in range(c.SLICE):
                codes[at] = _code_of(traits, matter[at])
                differs |= codes[at] ^ old[at]
            for at in range(c.SLICE if differs else 0):
                x, y = left * BRICK + at % BRICK, bottom * BRICK + at // BRICK
                if codes[at] != old[at] and _list_cell(found, room, x, y, front * BRICK + z, codes[at]):
                    old[at] = codes[at]


@serial
def draw_plain(
    first: int,
    last: int,
    table: Array,
    entries: Array,
    pool0: Array,
    chosen: Array,
    value: int,
    mask: int,
    atlas: Array,
    volume_table: Array,
    volume_stamps: Array,
    volume_free: Array,
    volume_version: int,
) -> None:
    words, pool = np.empty(WORDS, np.uint64), pool0.view(np.uint64)
    looks = words.view(np.uint8)
    for item in range(first, last):
        brick = chosen[item]
        read_page(words, pool, entries[table[brick], FIRST_LAYER, 0], entries[table[brick], FIRST_LAYER, 1])
        for at in range(PAGE_BYTES):
            looks[at] = (value if value and looks[at] else looks[at]) & mask
        update_brick(atlas, volume_table, volume_free, volume_stamps, volume_version, brick, words)
