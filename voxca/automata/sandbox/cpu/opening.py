"""Chooses, opens and paints bricks. The twins of plan.c, unpack.c, find_footing.c and paint.c."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.cells import footing_on, halves, is_air, trait_of
from voxca.automata.sandbox.cpu.homes import (
    Grid,
    brick_at,
    cell_at,
    cell_in,
    grid_of,
    home_at,
    in_world,
    is_restless,
    origin_of,
    pointer,
    set_busy_levels,
    slices,
)
from voxca.automata.sandbox.cpu.lanes import Lanes, bits, lane_of, lanes, put_row, row_at, where
from voxca.compute.instructions import lowest_bit
from voxca.compute.jit import inline, serial
from voxca.compute.store.layout import FIRST_LAYER, MASK_AT, PAGE_BYTES, SCALE_AT, SHIFT_AT
from voxca.core.grid import BRICK, Array, Size


@inline
def want(g: Grid, status: Array, capacity: int, x: int, y: int, z: int) -> bool:
    brick = brick_at(g, x, y, z)
    entry = g.homes[brick]
    home = entry >> c.HOME_AT
    if not entry & c.OPEN:
        home = status[c.HOMES_USED] + 0
        status[c.HOMES_USED] += 1
        if home >= capacity:
            status[c.HALTED_AT] = g.clock
            return False
        g.homes[brick] = entry | c.OPEN | home << c.HOME_AT
        g.records[home * c.RECORD + c.BRICK_HELD] = brick
        g.records[home * c.RECORD + c.OPENED] = g.clock
        g.records[home * c.RECORD + c.PACKED] = 1
    g.records[home * c.RECORD + c.WANTED] = g.clock
    return (entry & c.ACTIVE != 0) & (not is_restless(g, home))


@serial
def plan(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    status: Array,
    clock: int,
    size: Size,
    capacity: int,
) -> None:
    """Runs on one thread."""
    g = grid_of(words, traits, homes, records, clock, size)
    if 0 != status[c.HALTED_AT] != clock:
        return
    for home in range(first, last):
        if not is_restless(g, home):
            continue
        status[c.LAST_AWAKE_AT] = clock
        homes[records[home, c.BRICK_HELD]] |= c.ACTIVE
        left, bottom, front = origin_of(g, home)
        for z in range(max(front - 2 * BRICK, 0), min(front + 3 * BRICK, size[2]), BRICK):
            for x in range(max(left - 2 * BRICK, 0), min(left + 3 * BRICK, size[0]), BRICK):
                want(g, status, capacity, x, bottom, z)
                for way in (-BRICK, BRICK):
                    y = bottom + way
                    while in_world(g, x, y, z) and want(g, status, capacity, x, y, z):
                        y += way


@inline
def at_rest(cell: int) -> int:
    phase = cell & c.PHASE_BITS
    return cell | (phase == c.POWDER) * c.FOOTING | (phase == c.LIQUID) * c.SUPPORTED


@inline
def fresh_cells(g: Grid, kinds: Lanes) -> Lanes:
    cells, waiting = lanes(0), bits(lanes(1))
    while waiting:
        kind = lane_of(kinds, lowest_bit(waiting))
        cells = where(kinds == kind, trait_of(g, kind << c.KIND_SHIFT, c.FRESH), cells)
        waiting &= bits(kinds != kind)
    return cells


@serial
def unpack(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    clock: int,
    size: Size,
    table: Array,
    entries: Array,
    pool0: Array,
) -> None:
    g = grid_of(words, traits, homes, records, clock, size)
    for home in range(first, last):
        for layer in range((1 + 4 * c.WORDS) * records[home, c.PACKED]):
            slot = table[records[home, c.BRICK_HELD]]
            page = entries[slot, FIRST_LAYER + layer, 0]
            code = entries[slot, FIRST_LAYER + layer, 1] or 255 << MASK_AT | 1 << SCALE_AT
            shift, mask, scale = code >> SHIFT_AT & 255, code >> MASK_AT & 255, code >> SCALE_AT & 255
            for index in range(0, BRICK * c.SLICE * (layer == 0 or page != 0), BRICK):
                row = (row_at(pointer(pool0), page * PAGE_BYTES + index) >> shift & mask) * scale
                at = cell_in(g, home, index)
                if layer == 0:
                    put_row(g.words, at, at_rest(fresh_cells(g, row)))
                    for other in (c.DRIFT, c.HEAT, c.LOAD):
                        put_row(g.words, at + other, lanes(0))
                else:
                    at += (layer - 1) // 4 * c.SLICE
                    put_row(g.words, at, row_at(g.words, at) ^ row << (layer - 1) % 4 * 8)


@serial
def find_footing(
    first: int, last: int, words: Array, traits: Array, homes: Array, records: Array, clock: int, size: Size
) -> None:
    g = grid_of(words, traits, homes, records, clock, size)
    for home in range(first, last):
        if not records[home, c.OPENED]:
            continue
        left, bottom, front = origin_of(g, home)
        under = home_at(g, left, bottom - 1, front) if bottom else 0
        if records[home, c.OPENED] != clock and records[under, c.OPENED] != clock:
            continue
        records[home, c.PACKED] = 0
        set_busy_levels(g, home, -1)
        for z in range(front, front + slices(g)):
            for y in range(bottom + (bottom > 0 and under == 0), bottom + BRICK):
                row, row_below = cell_at(g, left, y, z), cell_at(g, left, max(y - 1, 0), z)
                cells, footing = row_at(g.words, row), footing_on(row_at(g.words, row_below))
                footed = cells & ~c.FOOTING | where(y, footing, c.FOOTING)
                put_row(g.words, row, where(is_air(cells), footed, cells))


@serial
def paint(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    clock: int,
    size: Size,
    chosen: Array,
    bits: Array,
    kind: int,
    replaces: int,
) -> None:
    g, state = grid_of(words, traits, homes, records, clock, size), kind << c.KIND_SHIFT
    for item in range(first, last):
        for index in range(slices(g) * c.SLICE):
            bit = item * slices(g) * c.SLICE + index
            at = cell_in(g, chosen[item], index)
            if bits[bit // 32] >> bit % 32 & 1 and (replaces or g.words[at] & c.PHASE_BITS == c.GAS):
                g.words[at] = trait_of(g, state, c.FRESH)
                g.words[at + c.DRIFT] = g.words[at + c.LOAD] = 0
                g.words[at + c.HEAT] = halves(0, trait_of(g, state, c.WARMTH))
