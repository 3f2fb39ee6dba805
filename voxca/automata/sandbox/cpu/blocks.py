"""Shares heat, reacts and ages in 2x2x2 blocks. The twin of blocks.c."""

from typing import Any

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
    PAGE,
    Grid,
    busy_levels,
    cell_at,
    grid_of,
    home_at,
    home_shift,
    in_world,
    is_restless,
    is_wanted,
    origin_of,
    prefetch_later,
    scratch,
    slices,
    stir,
)
from voxca.automata.sandbox.cpu.lanes import bits, row_at
from voxca.compute.instructions import lowest_bit
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Point, Size

_AGE_BITS = c.MAX_AGE << c.AGE_SHIFT
_SIDE = BRICK + 1
_ROWS = _SIDE * _SIDE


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
def may_meet(g: Grid, ats: Any) -> bool:
    """Whether any two cells of a block could share heat or react."""
    coldest, hottest = c.NEVER, -c.NEVER
    for i in range(8):
        coldest, hottest = min(coldest, temperature(g, ats[i])), max(hottest, temperature(g, ats[i]))
    if hottest - coldest > c.HEAT_SLACK:
        return True
    pairs = 0
    for i in range(8):
        if g.words[ats[i]] & c.LIVELY:
            row = c.PAIRS + (g.words[ats[i]] & STATE_BITS) * g.traits[c.STATE_COUNT]
            for k in range(8):
                pairs |= g.traits[row + (g.words[ats[k]] & STATE_BITS)]
    return pairs != 0


@inline
def step_block(g: Grid, ats: Any, x: int, y: int, z: int, time: int, draws: int) -> None:
    """It has a lively or a warm cell. For a cell past the edge, `ats` repeats the one opposite."""
    inside, awake = 0, False
    for i in range(8):
        if not is_wanted(g, ats[i] >> home_shift(g)):
            return
        awake |= is_restless(g, ats[i] >> home_shift(g))
        inside |= in_world(g, x + (i & 1), y + (i >> 1 & 1), z + (i >> 2)) << i
    if not awake:
        return

    seed, restless = draw_for(draw_for(draw_for(draws, z + 1), y + 1), x + 1), 0
    # Two cells of air do nothing. These have a bit for each cell, in the order of its turn.
    present = taken = 0
    for turn in range(8 * may_meet(g, ats)):
        present |= (inside >> (turn ^ seed & 7) & 1) << turn
        taken |= (not is_air(word(g, ats[turn ^ seed & 7]))) << turn
    while present:
        turn = lowest_bit(present)
        present &= present - 1
        others = present & (taken | -(taken >> turn & 1))
        while others:
            later = lowest_bit(others)
            i, k = turn ^ seed & 7, later ^ seed & 7
            draw, apart = draw_for(seed, 8 * i + k), i ^ k
            passed = apart & apart - 1 == 0 and conduct(g, ats[i], ats[k], draw >> 15)
            met = (g.words[ats[i]] | g.words[ats[k]]) & c.LIVELY != 0 and meet(g, ats[i], ats[k], draw)
            restless |= (1 << i | 1 << k) * (passed | met)
            taken |= (not is_air(word(g, ats[i]))) << turn | (not is_air(word(g, ats[k]))) << later
            others = present & (taken | -(taken >> turn & 1)) & -2 << later
    filled = 0
    for i in range(8):
        filled |= (not is_air(word(g, ats[i]))) << i
    filled &= inside
    while filled:
        i = lowest_bit(filled)
        filled &= filled - 1
        place = x + (i & 1), y + (i >> 1 & 1), z + (i >> 2)
        restless |= change(g, ats[i], *place, time, draw_for(seed, 9 * i)) << i
    while restless:
        stir(g, ats[lowest_bit(restless)])
        restless &= restless - 1


@inline
def lively_in(g: Grid, at: int) -> int:
    """A bit for each cell of a brick's row that is lively or warm."""
    prefetch_later(g, at)
    prefetch_later(g, at + c.HEAT)
    return bits(row_at(g.words, at) & c.LIVELY | row_at(g.words, at + c.HEAT) >> 16)


@inline
def survey(g: Grid, lively: Any, origin: Point, offsets: int) -> bool:
    """Whether any block that starts in a brick could change.

    If so, `lively` has a bit for each lively cell of the rows [z, y], 17 by 17, that those blocks cover.
    """
    found = awake = 0
    for i in range(8):
        x, y, z = origin[0] + (i & 1) * BRICK, origin[1] + (i >> 1 & 1) * BRICK, origin[2] + (i >> 2) * BRICK
        awake |= i & ~offsets == 0 and in_world(g, x, y, z) and is_restless(g, home_at(g, x, y, z))
    for i in range((_ROWS if slices(g) > 1 else _SIDE) * awake):
        lively[i] = 0
    for i in range(8 * awake):
        x, y, z = origin[0] + (i & 1) * BRICK, origin[1] + (i >> 1 & 1) * BRICK, origin[2] + (i >> 2) * BRICK
        if i & ~offsets or not in_world(g, x, y, z):
            continue
        first, levels = cell_at(g, x, y, z), busy_levels(g, home_at(g, x, y, z)) & (1 if i & 2 else -1)
        while levels:
            row = lowest_bit(levels)
            levels &= levels - 1
            for page in range(1 if i & 4 else slices(g)):
                cells = lively_in(g, first + page * PAGE + row * BRICK)
                cells = (cells & 1) << BRICK if i & 1 else cells
                lively[(page + (i >> 2) * BRICK) * _SIDE + row + (i >> 1 & 1) * BRICK] |= cells
                found |= cells
    return found != 0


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
    g, ats, lively = grid_of(words, traits, homes, records, clock, size), scratch(8), scratch(_ROWS)
    dx, dy, dz = offsets & 1, offsets >> 1 & 1, offsets >> 2
    for home in range(first, last):
        if not is_wanted(g, home) or status[c.HALTED_AT]:
            continue
        left, bottom, front = origin_of(g, home)
        if not survey(g, lively, (left, bottom, front), offsets):
            continue
        # A bit for the high cell of each block. At the low edges of the world, blocks start outside it.
        starts = (0x15555 if left == 0 else 0x15554) if dx else 0xAAAA
        for z in range(dz - 2 * dz * (front == 0), min(slices(g), size[2] - front), 2):
            near, far = max(z, 0), min(z + 1, size[2] - 1 - front)
            for y in range(dy - 2 * dy * (bottom == 0), min(BRICK, size[1] - bottom), 2):
                lower, upper = max(y, 0), min(y + 1, size[1] - 1 - bottom)
                cells = lively[near * _SIDE + lower] | lively[near * _SIDE + upper]
                cells |= lively[far * _SIDE + lower] | lively[far * _SIDE + upper]
                waiting = (cells | cells << 1) & starts
                while waiting:
                    x = left + lowest_bit(waiting) - 1
                    waiting &= waiting - 1
                    for i in range(8):
                        across = min(x + 1, size[0] - 1) if i & 1 else max(x, 0)
                        ats[i] = cell_at(
                            g, across, bottom + (upper if i & 2 else lower), front + (far if i & 4 else near)
                        )
                    step_block(g, ats, x, bottom + y, front + z, time, draws)
