"""Steps the columns that run through wanted bricks. The twin of rise.c, fall.c, stack.c and weigh.c.

The 16 columns that lie side by side go together, a lane each. Cells that lie still or fall freely stay in
their lanes, and each of the others is handed to the twin of what a GPU's thread does.
"""

from typing import Any, NamedTuple

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import GAS, LIQUID, PHASE_BITS, SOLID, SUPPORTED
from voxca.automata.sandbox.cpu.cells import (
    Line,
    footing_on,
    halves,
    is_air,
    is_loose,
    line_through,
    mass_of,
    passes,
    same_liquid,
    shock_after,
)
from voxca.automata.sandbox.cpu.fall import drop, rise
from voxca.automata.sandbox.cpu.homes import (
    PAGE,
    Grid,
    busy_levels,
    cell_at,
    cell_in,
    grid_of,
    home_at,
    home_shift,
    is_restless,
    is_wanted,
    origin_of,
    pointer,
    set_busy_levels,
    shifted,
    slices,
    stir,
)
from voxca.automata.sandbox.cpu.lanes import Lanes, bits, lane_numbers, lane_of, lanes, put_row, row_at, where
from voxca.automata.sandbox.cpu.stack import stack_all
from voxca.automata.sandbox.cpu.weigh import weigh
from voxca.compute.instructions import highest_bit, lowest_bit, prefetch
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Size


class Sheet(NamedTuple):
    """Columns side by side, from `low` up to `high`."""

    ats: Any
    """The index of each cell of the first."""
    seeds: Any
    roundings: Any
    width: int
    low: int
    high: int


@inline
def line_of(sheet: Sheet, x: int) -> Line:
    return Line(sheet.ats, 1, np.int64(sheet.seeds[x]), np.int64(sheet.roundings[x]))  # type: ignore[arg-type]


@inline
def rise_all(g: Grid, sheet: Sheet, status: Array) -> None:
    for bottom in range(sheet.high - 1 & -BRICK, sheet.low - 1, -BRICK):
        levels = (
            busy_levels(g, sheet.ats[bottom] >> home_shift(g)) & (1 << min(sheet.high - bottom, BRICK)) - 1
        )
        while levels:
            y = bottom + highest_bit(levels)
            levels ^= 1 << y - bottom
            prefetch(g.words, sheet.ats[max(y - 2 * BRICK, sheet.low)], 1)
            waiting = bits(row_at(g.words, sheet.ats[y]) & c.RISING)
            while waiting:
                x = lowest_bit(waiting)
                waiting &= waiting - 1
                rise(shifted(g, x), line_of(sheet, x), status, y)


@inline
def level_at(g: Grid, sheet: Sheet, y: int) -> Lanes:
    return row_at(g.words, sheet.ats[y]) if y >= sheet.low else lanes(SOLID)


@inline
def fall_freely(g: Grid, sheet: Sheet, y: int, falling: Lanes) -> tuple[Lanes, Lanes]:
    """`fall`, for those that touch nothing and stretch no stream. Returns which, and how far they go."""
    at = sheet.ats[y]
    cells, heat = row_at(g.words, at), row_at(g.words, at + c.HEAT)
    gas = cells & PHASE_BITS == GAS
    speed = min(where(gas, 0, c.GRAVITY) - (heat << 16 >> 16), c.MAX_SPEED)
    goal = where(falling, speed + row_at(sheet.roundings, 0) >> c.SPEED_SHIFT, 0)
    distance, under, leader = lanes(0), level_at(g, sheet, y - 1), level_at(g, sheet, y - 2)
    furthest = 0
    while bits(goal > furthest):
        onward = (goal > distance) & passes(cells, under) & (under & c.FOOTING == 0)
        distance, under = distance + onward, where(onward, leader, under)
        leader = where(onward, level_at(g, sheet, y - furthest - 3), leader)
        furthest += 1
    stretches = is_air(under) & same_liquid(cells, leader) & (mass_of(cells) + mass_of(leader) >= 4 * c.FILM)
    arrives = (distance == goal) | gas & (passes(cells, under) == 0)
    free = falling & (speed >= 0) & arrives & (stretches == 0)
    distance = where(free, distance, 0)
    if not bits(free):
        return free, distance

    drift, heat = row_at(g.words, at + c.DRIFT), where(free, halves(0 - speed, heat >> 16), heat)
    for down in range(1, furthest + 1):
        lands = distance == down
        if bits(lands):
            to = sheet.ats[y - down]
            cells, drift = exchanged(g, to, lands, cells), exchanged(g, to + c.DRIFT, lands, drift)
            heat = exchanged(g, to + c.HEAT, lands, heat)
            stir(g, to)
    put_row(g.words, at, cells)
    put_row(g.words, at + c.DRIFT, drift)
    put_row(g.words, at + c.HEAT, heat)
    stir(g, at)
    return free, distance


@inline
def exchanged(g: Grid, at: int, chosen: Lanes, row: Lanes) -> Lanes:
    stored = row_at(g.words, at)
    put_row(g.words, at, where(chosen, row, stored))
    return where(chosen, stored, row)


@inline
def may_settle(g: Grid, at: int, cells: Lanes, below: Lanes) -> Lanes:
    liquid, climbs = cells & PHASE_BITS == LIQUID, row_at(g.words, at + c.HEAT) & 0xFFFF != 0
    return where(
        liquid, is_loose(below) & (same_liquid(cells, below) == 0), climbs | (below & PHASE_BITS == LIQUID)
    )


@inline
def drop_all(g: Grid, sheet: Sheet) -> tuple[Lanes, Lanes]:
    """Returns where each column's wet part starts and ends."""
    ats, low, high, inside = sheet.ats, sheet.low, sheet.high, lane_numbers() < sheet.width
    below, shock, first_wet, end_wet = lanes(SOLID), lanes(0), lanes(high), lanes(low)
    footing = where(low, row_at(g.words, ats[low]) & c.FOOTING, c.FOOTING)
    y = low
    while y < high:
        at = ats[y]
        for offset in range(0, PAGE, c.SLICE):
            prefetch(g.words, ats[min(y + BRICK // 2, high - 1)] + offset, 1)
        old = row_at(g.words, at)
        phase, loose = old & PHASE_BITS, is_loose(old)
        on_bubble = (old & (PHASE_BITS | SUPPORTED) == LIQUID | SUPPORTED) & (below & PHASE_BITS == GAS)
        footing = where(on_bubble & (is_air(below) == 0), below & SUPPORTED, footing)
        cells = where(inside & (phase != SOLID), old & ~c.FOOTING | footing, old)
        if bits(cells != old):
            put_row(g.words, at, cells)
            stir(g, at)

        to, landed = lanes(y), lanes(0)
        if bits(loose):
            thrown, sinking = loose & (shock > 0) & (phase != GAS), loose & (old & c.RISING == 0)
            busy = thrown | sinking & ((footing == 0) | may_settle(g, at, cells, below))
            falling = sinking & (footing == 0) & (thrown == 0) & ((phase == GAS) | (old & SUPPORTED == 0))
            if bits(falling):
                free, distance = fall_freely(g, sheet, y, falling)
                busy, to = busy ^ free, to - distance
            waiting, supported = bits(busy), bits(old & SUPPORTED)
            while waiting:
                x = lowest_bit(waiting)
                waiting &= waiting - 1
                beside, here = shifted(g, x), lane_numbers() == x
                end = drop(
                    beside,
                    line_of(sheet, x),
                    y,
                    supported >> x & 1 != 0,
                    lane_of(below, x),
                    lane_of(shock, x),
                )
                to, landed = where(here, end, to), where(here, beside.words[ats[end]], landed)
            cells = row_at(g.words, at)
        below, footing, shock = cells, footing_on(cells), shock_after(g, old, shock)
        liquid = (phase == LIQUID) | (cells & PHASE_BITS == LIQUID)
        wet = liquid & (where(to < y, landed, cells) & SUPPORTED != 0) | row_at(g.words, at + c.LOAD)
        first_wet, end_wet = (
            where(wet, min(first_wet, max(to - 1, low)), first_wet),
            where(wet, y + 1, end_wet),
        )

        levels = busy_levels(g, at >> home_shift(g))  # air takes its footing from the level below
        skipped = 0 if bits(shock) else lowest_bit((levels | levels << 1 | 1 << BRICK) >> (y & 15) + 1)
        y += 1 + skipped
        if skipped and y < high:
            below = row_at(g.words, ats[y - 1])
            footing = footing_on(below)
    return first_wet, end_wet


@inline
def find_busy_levels(g: Grid, home: int) -> None:
    """Stirring makes a level busy, and only this makes it quiet again."""
    found, waiting = 0, busy_levels(g, home)
    while waiting:
        y = lowest_bit(waiting)
        waiting &= waiting - 1
        for z in range(slices(g)):
            at = cell_in(g, home, z * c.SLICE + y * BRICK)
            cells, above = row_at(g.words, at), row_at(g.words, at + BRICK)
            busy = (
                is_loose(cells)
                | cells & c.LIVELY
                | row_at(g.words, at + c.HEAT)
                | row_at(g.words, at + c.LOAD)
            )
            if bits(busy | is_air(above) & (above & c.FOOTING != footing_on(cells)) & (y < BRICK - 1)):
                found |= 1 << y
                break
    set_busy_levels(g, home, found)


@inline
def step_sheets(g: Grid, sheet: Sheet, status: Array, left: int, front: int, time: int, draws: int) -> None:
    """Each sheet of a pile of bricks, given the front one."""
    for z in range(front, min(front + slices(g), g.size[2])):
        for x in range(BRICK):
            _, _, sheet.seeds[x], sheet.roundings[x] = line_through(sheet.ats, 1, left + x, 0, z, time, draws)
        behind = shifted(g, (z - front) * PAGE)
        rise_all(behind, sheet, status)
        first_wet, end_wet = drop_all(behind, sheet)
        waiting = bits(first_wet < end_wet)
        while waiting:
            x = lowest_bit(waiting)
            waiting &= waiting - 1
            beside, line, low = shifted(behind, x), line_of(sheet, x), lane_of(first_wet, x)
            end = stack_all(beside, line, low, lane_of(end_wet, x), sheet.high)
            weigh(beside, line, low, min(end + c.MOST_LIFTED + 1, sheet.high), sheet.high)


@inline
def top_of_pile(g: Grid, left: int, low: int, front: int) -> int:
    """Where the wanted bricks from `low` up end; or `low`, if they start lower or are all at rest."""
    if low and is_wanted(g, home_at(g, left, low - 1, front)):
        return low
    high, awake = low, False
    while high < g.size[1] and is_wanted(g, home_at(g, left, high, front)):
        awake |= is_restless(g, home_at(g, left, high, front))
        high += BRICK
    return min(high, g.size[1]) if awake else low


@serial
def columns(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    status: Array,
    clock: int,
    size: Size,
    time: int,
    draws: int,
    stride: int,
) -> None:
    """Each item stands for the homes that are `stride` apart from it on."""
    g, ats = grid_of(words, traits, homes, records, clock, size), np.empty(size[1], np.int64)
    seeds, roundings = np.empty(BRICK, np.int32), np.empty(BRICK, np.int32)
    for item in range(first, last):
        for home in range(item, len(records), stride):
            if not is_wanted(g, home) or status[c.HALTED_AT]:
                continue
            left, low, front = origin_of(g, home)
            high = top_of_pile(g, left, low, front)
            if high == low:
                continue
            for y in range(low, high):
                ats[y] = cell_at(g, left, y, front)
            sheet = Sheet(
                pointer(ats), pointer(seeds), pointer(roundings), min(size[0] - left, BRICK), low, high
            )
            step_sheets(g, sheet, status, left, front, time, draws)
            for y in range(low, high if clock % c.PERIOD == 0 else low, BRICK):
                find_busy_levels(g, ats[y] >> home_shift(g))
