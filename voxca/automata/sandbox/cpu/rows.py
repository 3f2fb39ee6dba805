"""Cuts rows into segments, and steps those in which something could move. The twin of rows.c."""

from typing import Any, NamedTuple

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.cells import is_blast, is_loose, is_pooled, line_through
from voxca.automata.sandbox.cpu.homes import (
    PAGE,
    Grid,
    busy_levels,
    cell_at,
    grid_of,
    home_shift,
    is_restless,
    is_wanted,
    origin_of,
    pointer,
    prefetch_later,
    scratch,
    shifted,
)
from voxca.automata.sandbox.cpu.lanes import Lanes, bits, lane_of, lanes, row_at
from voxca.automata.sandbox.cpu.row import Survey, step_segment
from voxca.compute.instructions import lowest_bit
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Size

_REACHED = 3
"""The bricks that a segment can lie in."""


@inline
def cut_of(cuts: int, y: int) -> int:
    return (cuts + 16 * (y & 1) + 8 * (y >> 1 & 1) + 3 * (y >> 2)) % c.SEGMENT


@inline
def is_moving(g: Grid, at: int) -> Lanes:
    prefetch_later(g, at)
    prefetch_later(g, at + c.DRIFT)
    cells = row_at(g.words, at)
    return is_loose(cells) & (cells & c.SUPPORTED | row_at(g.words, at + c.DRIFT) != 0) | is_blast(g, cells)


@inline
def moving_lines(g: Grid, firsts: Any, busy: int, along: int, low: int, high: int, count: int) -> int:
    """A bit for each of some parallel segments in which anything could change.

    Their bricks start at the indices `firsts`, from which `low` and `high` count. `busy` has a bit for each.
    """
    lines = 0
    for brick in range(_REACHED):
        start, end = max(low - brick * BRICK, 0), min(high - brick * BRICK, BRICK)
        if busy >> brick & 1 and along:
            for z in range(start, end):
                lines |= bits(is_moving(g, firsts[brick] + z * PAGE))
        elif busy >> brick & 1:
            for z in range(count):
                lines |= (bits(is_moving(g, firsts[brick] + z * PAGE)) & (1 << end) - (1 << start) != 0) << z
    return lines


class Sorts(NamedTuple):
    """Of the cells in a brick's row. The first four are as in a survey, but nothing slips."""

    loose: Lanes
    chained: Lanes
    moving: Lanes
    blasts: Lanes
    grains: Lanes
    """Those that rest on something."""
    soft: Lanes
    """Room for a grain to slip into."""


@inline
def sort_row(g: Grid, at: int, along: int) -> Sorts:
    cells, drift = row_at(g.words, at), row_at(g.words, at + c.DRIFT)
    loose, pooled, phase = is_loose(cells), is_pooled(cells), cells & c.PHASE_BITS
    return Sorts(
        loose,
        pooled & (row_at(g.words, at + c.LOAD) != 0) if bits(pooled) else pooled,
        loose & (drift >> 8 * along & 0xFFFF != 0),
        is_blast(g, cells),
        cells & (c.PHASE_BITS | c.SUPPORTED | c.RISING) == c.POWDER | c.SUPPORTED,
        (phase < c.POWDER) & (cells & c.FOOTING != c.FOOTING),
    )


@inline
def survey_along_x(g: Grid, firsts: Any, low: int, high: int) -> Survey:
    loose = chained = moving = blasts = grains = soft = 0
    for base in range(0, high, BRICK):
        found = sort_row(g, firsts[base >> 4], 0)
        loose, chained = loose | bits(found.loose) << base, chained | bits(found.chained) << base
        moving, blasts = moving | bits(found.moving) << base, blasts | bits(found.blasts) << base
        grains, soft = grains | bits(found.grains) << base, soft | bits(found.soft) << base
    moving, within = moving | grains & (soft << 1 | soft >> 1), (1 << high - low) - 1
    return Survey(
        loose >> low & within, chained >> low & within, moving >> low & within, blasts >> low & within
    )


@inline
def survey_along_z(g: Grid, firsts: Any, low: int, high: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The parts of a survey, with a lane for each x."""
    loose = chained = moving = blasts = grains = soft = lanes(0)
    for z in range(high - 1, low - 1, -1):
        found = sort_row(g, firsts[z >> 4] + (z & 15) * PAGE, 2)
        loose, chained = loose << 1 | found.loose, chained << 1 | found.chained
        moving, blasts = moving << 1 | found.moving, blasts << 1 | found.blasts
        grains, soft = grains << 1 | found.grains, soft << 1 | found.soft
    return loose, chained, moving | grains & (soft << 1 | soft >> 1), blasts


@inline
def one_of(surveys: tuple[Lanes, Lanes, Lanes, Lanes], x: int) -> Survey:
    loose, chained, moving, blasts = surveys
    whole = (1 << c.SEGMENT) - 1
    return Survey(
        lane_of(loose, x) & whole, lane_of(chained, x) & whole, lane_of(moving, x) & whole, lane_of(blasts, x)
    )


@serial
def rows(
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
    along: int,
    cuts: int,
) -> None:
    g, length = grid_of(words, traits, homes, records, clock, size), size[along]
    ats, firsts, corners = np.empty(length, np.int64), scratch(_REACHED), scratch(_REACHED)
    on_x, on_z = 1 - along // 2, along // 2
    stride, sideways = (PAGE, 1) if along else (1, PAGE)
    surveys = lanes(0), lanes(0), lanes(0), lanes(0)
    for home in range(first, last):
        if not is_wanted(g, home) or status[c.HALTED_AT]:
            continue
        left, bottom, front = origin_of(g, home)
        start, side = (front, left) if along else (left, front)
        wanted = awake = levels = 0
        for brick in range(min((length - start + BRICK - 1) // BRICK, _REACHED)):
            corners[brick] = cell_at(g, left + brick * BRICK * on_x, bottom, front + brick * BRICK * on_z)
            other = corners[brick] >> home_shift(g)
            wanted, awake = wanted | is_wanted(g, other) << brick, awake | is_restless(g, other) << brick
            levels |= busy_levels(g, other) << brick * BRICK
        for y in range(bottom, min(bottom + BRICK, size[1]) if awake else 0):
            here = levels >> y - bottom
            busy, cut = here & 1 | here >> BRICK - 1 & 2 | here >> 2 * BRICK - 2 & 4, cut_of(cuts, y)
            if not busy:
                continue
            for cut_at in range(
                cut + (start - cut + BRICK - 1) // c.SEGMENT * c.SEGMENT, -c.SEGMENT, -c.SEGMENT
            ):
                low, high = max(cut_at, 0), min(cut_at + c.SEGMENT, length)
                if low < start:
                    break
                reached = (2 << (high - 1 - start >> 4)) - 1 if low < high else 0
                if reached & ~wanted or not reached & awake:
                    continue
                for brick in range(_REACHED):
                    firsts[brick] = corners[brick] + (y - bottom) * BRICK
                count = min(BRICK, size[2 - along] - side)
                lines = moving_lines(g, firsts, busy & reached, along, low - start, high - start, count)
                for j in range(low, high if lines else low):
                    ats[j] = firsts[j - start >> 4] + (j & 15) * stride
                if lines and along:
                    surveys = survey_along_z(g, firsts, low - start, high - start)
                while lines:
                    across = lowest_bit(lines)
                    lines &= lines - 1
                    beside = shifted(g, across * sideways)
                    found = (
                        one_of(surveys, across)
                        if along
                        else survey_along_x(beside, firsts, low - start, high - start)
                    )
                    if found.chained | found.moving | found.blasts:
                        x, z = (side + across) * on_z, (side + across) * on_x
                        line = line_through(pointer(ats), along, x, y, z, time, draws)
                        step_segment(beside, line, low, high, length, found)
