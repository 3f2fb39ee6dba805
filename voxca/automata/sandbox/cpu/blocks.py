"""Shares heat, reacts and ages in 2x2x2 blocks. The twin of blocks.c."""

from typing import Any

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import CERTAIN, PHASE_BITS, SPEED, STATE_BITS
from voxca.automata.sandbox.cpu.cells import (
    divided,
    draw_for,
    halves,
    is_air,
    is_denser,
    is_pooled,
    mass_of,
    put_air,
    scatter,
    set_climb,
    set_drift,
    trait_of,
    velocity,
    with_mass,
    word,
)
from voxca.automata.sandbox.cpu.homes import (
    Grid,
    cell_at,
    grid_of,
    home_at,
    home_shift,
    in_world,
    is_restless,
    is_wanted,
    origin_of,
    pointer,
    slices,
    stir,
)
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Size

_AGE_BITS = c.MAX_AGE << c.AGE_SHIFT


@inline
def temperature(g: Grid, at: int) -> int:
    return word(g, at + c.HEAT) >> 16


@inline
def set_temperature(g: Grid, at: int, warmth: int) -> None:
    g.words[at + c.HEAT] = halves(word(g, at + c.HEAT), warmth)


@inline
def can_become(g: Grid, cell: int, state: int) -> bool:
    sets = (cell & PHASE_BITS == c.LIQUID) & (trait_of(g, state, c.FRESH) & PHASE_BITS == c.SOLID)
    return (not sets) | is_pooled(cell) & (mass_of(cell) >= c.HALF)


@inline
def become(g: Grid, at: int, state: int) -> None:
    cell = word(g, at)
    if state == cell & STATE_BITS or not can_become(g, cell, state):
        return
    if state == c.AIR:
        put_air(g, at)
        return
    fresh = trait_of(g, state, c.FRESH)
    if (cell ^ state) & c.KIND_BITS == 0:
        fresh = fresh & ~PHASE_BITS | cell & PHASE_BITS
    moves = fresh & PHASE_BITS != c.SOLID
    if not is_air(cell):
        fresh = with_mass(fresh, mass_of(cell))
    g.words[at] = fresh | (cell & (c.FOOTING | c.RISING)) * moves
    g.words[at + c.HEAT] = halves(word(g, at + c.HEAT) * moves, trait_of(g, state, c.WARMTH))
    g.words[at + c.DRIFT] *= moves


@inline
def conduct(g: Grid, here: int, there: int, draw: int) -> bool:
    gap = temperature(g, here) - temperature(g, there)
    if abs(gap) <= c.HEAT_SLACK:
        return False
    share = min(trait_of(g, word(g, here), c.CONDUCTION), trait_of(g, word(g, there), c.CONDUCTION))
    passed = (abs(gap) * (share // 2) + (draw & CERTAIN // 2 - 1)) // (CERTAIN // 2)
    if gap < 0:
        passed = -passed
    if not is_air(word(g, here)):
        set_temperature(g, here, temperature(g, here) - passed)
    if not is_air(word(g, there)):
        set_temperature(g, there, temperature(g, there) + passed)
    return share > 1


@inline
def acts(cell: int, dose: int) -> bool:
    return (cell & (PHASE_BITS | c.BURNING) != c.LIQUID) | (dose < mass_of(cell))


@inline
def meet(g: Grid, here: int, there: int, draw: int) -> bool:
    traits = g.traits
    pair = traits[
        c.PAIRS + (g.words[here] & STATE_BITS) * traits[c.STATE_COUNT] + (g.words[there] & STATE_BITS)
    ]
    if pair == 0:
        return False
    if pair & c.FEEDS_FIRST:
        g.words[here] &= ~_AGE_BITS
    if pair & c.FEEDS_SECOND:
        g.words[there] &= ~_AGE_BITS
    outcome = pair & c.FEEDS_FIRST - 1
    if outcome:
        while traits[outcome] and draw & CERTAIN - 1 >= traits[outcome]:
            outcome += c.OUTCOME
        if traits[outcome]:
            dose = draw_for(draw, 0) & c.FULL - 1
            first, second = acts(word(g, there), dose), acts(word(g, here), dose)
            if first:
                become(g, here, traits[outcome + 1] & STATE_BITS)
            if second:
                become(g, there, traits[outcome + 2] & STATE_BITS)
    return True


@inline
def wave(phase: int) -> int:
    return abs((phase & 1023) - 512) - 256


@inline
def swirl(g: Grid, at: int, x: int, y: int, z: int, time: int, draw: int) -> None:
    first = wave(17 * x + 23 * y + 7 * z - 13 * time)
    second = wave(-31 * x + 19 * y + 13 * z - 14 * time)
    third = wave(5 * x + 21 * y - 29 * z - 11 * time) * (g.size[2] > 1)
    buoyancy = -SPEED // 2 if is_denser(g, word(g, at), c.AIR) else SPEED * 5 // 8
    along_x = (g.traits[c.WIND_X] + 8 * first + 5 * second) * (g.size[0] > 1)
    along_z = (g.traits[c.WIND_Z] + 8 * third - 4 * second + 2 * first) * (g.size[2] > 1)
    set_drift(g, at, 0, divided(7 * velocity(g, at, 0) + along_x, 8))
    set_drift(g, at, 2, divided(7 * velocity(g, at, 2) + along_z, 8))
    set_climb(g, at, divided(3 * velocity(g, at, 1) + buoyancy - 6 * first + 8 * second + 6 * third, 4))
    scatter(g, at, draw, SPEED // 16)


@inline
def change(g: Grid, at: int, x: int, y: int, z: int, time: int, draw: int) -> bool:
    cell, warmth = word(g, at), temperature(g, at)
    ageing, gas = trait_of(g, cell, c.AGEING), cell & PHASE_BITS == c.GAS
    hot, cold = warmth > trait_of(g, cell, c.HEATED_AT), warmth < trait_of(g, cell, c.COOLED_AT)
    product = trait_of(g, cell, c.HEATED_INTO) if hot else trait_of(g, cell, c.COOLED_INTO)
    turns = (hot | cold) & can_become(g, cell, product)
    if trait_of(g, cell, c.KEEPS_WARM):
        set_temperature(g, at, trait_of(g, cell, c.WARMTH))
    if gas:
        swirl(g, at, x, y, z, time, draw_for(draw, 0))
    age = (cell >> c.AGE_SHIFT & c.MAX_AGE) + (ageing + (draw & CERTAIN - 1)) // CERTAIN
    if turns & (draw >> 27 == 0):
        become(g, at, product)
        if g.words[at] & PHASE_BITS != c.GAS:
            set_temperature(g, at, warmth)
    elif age > c.MAX_AGE:
        residue = draw_for(draw, 1) & CERTAIN - 1 < trait_of(g, cell, c.RESIDUE_CHANCE)
        left = c.RESIDUE if residue else c.REMAINS
        become(g, at, trait_of(g, cell, left))
    else:
        g.words[at] = g.words[at] & ~_AGE_BITS | age << c.AGE_SHIFT
    return turns | gas | (ageing != 0) | (warmth != temperature(g, at))


@inline
def step_block(g: Grid, ats: Any, x: int, y: int, z: int, time: int, draws: int) -> None:
    lively = 0
    for i in range(8):
        place = x + (i & 1), y + (i >> 1 & 1), z + (i >> 2)
        ats[i] = -1
        if in_world(g, *place):
            ats[i] = cell_at(g, *place)
            lively |= g.words[ats[i]] & c.LIVELY | temperature(g, ats[i])
    if not lively:
        return
    awake = False
    for i in range(8):
        if ats[i] >= 0:
            if not is_wanted(g, ats[i] >> home_shift(g)):
                return
            awake |= is_restless(g, ats[i] >> home_shift(g))
    if not awake:
        return

    seed, restless = draw_for(draw_for(draw_for(draws, z + 1), y + 1), x + 1), 0
    for turn in range(8):
        i = turn ^ seed & 7
        for later in range(turn + 1, 8 * (ats[i] >= 0)):
            k = later ^ seed & 7
            if ats[k] >= 0:
                draw, apart = draw_for(seed, 8 * i + k), i ^ k
                passed = apart & apart - 1 == 0 and conduct(g, ats[i], ats[k], draw >> 15)
                met = (g.words[ats[i]] | g.words[ats[k]]) & c.LIVELY != 0 and meet(g, ats[i], ats[k], draw)
                restless |= (1 << i | 1 << k) * (passed | met)
    for i in range(8):
        if ats[i] >= 0 and not is_air(word(g, ats[i])):
            restless |= (
                change(g, ats[i], x + (i & 1), y + (i >> 1 & 1), z + (i >> 2), time, draw_for(seed, 9 * i))
                << i
            )
        if restless >> i & 1:
            stir(g, ats[i])


@inline
def is_lively(g: Grid, home: int) -> bool:
    """Whether any cell of a brick is lively or warm."""
    lively = 0
    for page in range(home << home_shift(g), home + 1 << home_shift(g), c.WORDS * c.SLICE):
        for at in range(page, page + c.SLICE):
            lively |= g.words[at] & c.LIVELY | g.words[at + c.HEAT] >> 16
    return lively != 0


@serial
def blocks(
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
    offsets: int,
) -> None:
    g, ats = grid_of(words, traits, homes, records, clock, size), np.empty(8, np.int64)
    dx, dy, dz = offsets & 1, offsets >> 1 & 1, offsets >> 2
    for home in range(first, last):
        if not is_wanted(g, home) or status[c.HALTED_AT]:
            continue
        left, bottom, front = origin_of(g, home)
        awake = False
        for i in range(8):
            place = left + (i & dx) * BRICK, bottom + (i >> 1 & dy) * BRICK, front + (i >> 2 & dz) * BRICK
            awake |= in_world(g, *place) and is_restless(g, home_at(g, *place))
        if not awake:
            continue
        # In a brick with nothing lively, only the blocks that reach into the next can change.
        lively = is_lively(g, home)
        for z in range(front + dz - 2 * dz * (front == 0), front + slices(g), 2):
            for y in range(bottom + dy - 2 * dy * (bottom == 0), bottom + BRICK, 2):
                whole_row = lively | (y == bottom + BRICK - 1) | (z == front + BRICK - 1)
                start = left + dx - 2 * dx * (left == 0) if whole_row else left + BRICK - dx
                for x in range(start, left + BRICK, 2):
                    step_block(g, pointer(ats), x, y, z, time, draws)
