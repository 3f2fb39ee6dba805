"""Steps a segment of a row. With pressing.py, the twin of row.h."""

from typing import NamedTuple

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import FULL, GAS, LIQUID, PHASE_BITS, POWDER, SOLID, SPEED, SUPPORTED, WALL
from voxca.automata.sandbox.cpu.cells import (
    Line,
    clamp,
    divided,
    draw_for,
    is_air,
    is_denser,
    is_loose,
    is_pooled,
    is_pressed,
    mass_of,
    passes,
    pour,
    pressure_at,
    same_liquid,
    scatter,
    set_climb,
    set_drift,
    shock_after,
    spread,
    swap,
    trait_of,
    velocity,
    word,
)
from voxca.automata.sandbox.cpu.homes import Grid, stir
from voxca.automata.sandbox.cpu.pressing import (
    grow_stale,
    in_chain,
    is_sealed_at,
    is_shaft,
    outlet,
    press,
    set_pressure,
    staleness,
)
from voxca.compute.instructions import highest_bit, lowest_bit, reversed_bits
from voxca.compute.jit import inline


@inline
def slips(g: Grid, at: int, to: int) -> bool:
    cell, beside = word(g, at), word(g, to)
    if (cell & (SUPPORTED | c.RISING) != SUPPORTED) | ((cell ^ beside) & c.KIND_BITS == 0):
        return False
    if cell & PHASE_BITS == LIQUID:
        contrast = abs(trait_of(g, cell, c.WEIGHT) - trait_of(g, beside, c.WEIGHT))
        return (
            in_chain(g, to)
            & is_pressed(g, at)
            & (min(staleness(g, at), staleness(g, to)) < c.STAGNANT)
            & (pressure_at(g, at) - pressure_at(g, to) > 13 * contrast + FULL // 8)
        )
    if cell & PHASE_BITS != POWDER:
        return False
    if beside & PHASE_BITS == GAS:
        return beside & c.FOOTING < cell & c.FOOTING
    return (beside & PHASE_BITS == LIQUID) & (cell & ~beside & c.GROUNDED != 0) & is_denser(g, cell, beside)


@inline
def share_pressure(g: Grid, at: int, to: int, draw: int) -> None:
    mean = (pressure_at(g, at) + pressure_at(g, to)) // 2
    for each in (at, to):
        if is_sealed_at(g, each):
            set_pressure(g, each, mean)
        if draw % (c.STALING // 4) == 0:
            grow_stale(g, each)
    stir(g, to)


@inline
def bump(g: Grid, line: Line, j: int, ahead: int, way: int, draw: int) -> None:
    at, axis = line.ats[j], line.axis
    cell, speed = word(g, at), velocity(g, at, axis)
    other = SOLID if ahead < 0 else word(g, line.ats[ahead])
    if cell & PHASE_BITS == GAS:
        set_drift(g, at, axis, divided(-speed, 2))
    elif (other & PHASE_BITS == SOLID) | (other & (PHASE_BITS | c.GROUNDED) == POWDER | c.GROUNDED):
        set_drift(g, at, axis, divided(speed, 2) * is_pooled(cell))
        if (cell & PHASE_BITS == LIQUID) & (not is_pooled(cell)):
            set_climb(g, at, velocity(g, at, 1) + spread(draw, abs(speed)))
    elif is_pooled(cell) & is_pooled(other):
        set_drift(g, at, axis, 0)
    else:
        to = line.ats[ahead]
        closing = (speed - velocity(g, to, axis)) * way
        if closing <= 0:
            return
        wet = (cell & PHASE_BITS == LIQUID) | (other & PHASE_BITS == LIQUID)
        set_drift(g, at, axis, speed - way * (closing // 2))
        set_drift(g, to, axis, velocity(g, to, axis) + way * (closing // 2))
        if wet & (draw & SPEED - 1 < closing) & is_denser(g, cell, other):
            swap(g, at, to)
        stir(g, to)


@inline
def flow(g: Grid, line: Line, j: int, way: int, distance: int, room: int, beyond: int, draw: int) -> None:
    ats = line.ats
    at = ats[j]
    cell = word(g, at)
    mass, whole, clear, ahead = mass_of(cell), distance >> c.SPEED_SHIFT, 0, 0
    while (clear <= whole) & (clear < room):
        ahead = word(g, ats[j + way * (clear + 1)])
        if not is_air(ahead) | same_liquid(cell, ahead) & (not is_shaft(ahead)):
            break
        clear += 1
    moving = mass - mass // 16 * (whole > 0)
    if clear > whole:
        far = (moving * (distance & SPEED - 1) + (draw >> 18)) // SPEED
        if is_air(ahead) & (ahead & SUPPORTED == 0) & (far < FULL // 4):
            far = min(FULL // 4, moving) * (draw & FULL // 4 - 1 < far)
        if (mass >= c.FILM) | (not is_air(ahead)):
            moving -= pour(g, at, ats[j + way * clear], far)
        stir(g, ats[j + way * clear])
    near = min(whole, clear)
    if near > 0:
        pour(g, at, ats[j + way * near], moving)
        stir(g, ats[j + way * near])
    if (clear == 0) & (room > 0) & (ahead & PHASE_BITS == GAS):
        if draw & SPEED - 1 < distance:
            swap(g, at, ats[j + way])
        stir(g, ats[j + way])
    elif (clear == 0) & ((room > 0) | (beyond == 0)):
        blocker = j + way if beyond else -1
        bump(g, line, j, blocker, way, draw)


@inline
def glide(g: Grid, line: Line, j: int, way: int, goal: int, room: int, beyond: int, draw: int) -> int:
    """Returns the same as `advance`."""
    ats = line.ats
    at = ats[j]
    cell, clear = word(g, at), 0
    while clear < min(goal, room) and passes(cell, word(g, ats[j + way * (clear + 1)])):
        clear += 1
    to = j + way * clear
    ahead = word(g, ats[to + way]) if clear < min(goal, room) else 0
    if same_liquid(cell, ahead) & (is_pooled(ahead) | (mass_of(cell) + mass_of(ahead) <= FULL)):
        pour(g, at, ats[to + way], mass_of(cell))
        stir(g, ats[to + way])
        return 1 | 2 << clear
    if clear > 0:
        swap(g, at, ats[to])
        stir(g, ats[to])
    if (clear < goal) & ((clear < room) | (room == beyond)):
        blocker = -1 if clear == beyond else to + way
        bump(g, line, to, blocker, way, draw)
        return 1 | 3 << clear
    return 1 | 1 << clear


@inline
def advance(g: Grid, line: Line, j: int, way: int, room: int, beyond: int, taper: int) -> int:
    """Returns a bit for each cell that it may have changed: the lowest for its own, and then those ahead."""
    ats, axis = line.ats, line.axis
    at = ats[j]
    cell, speed = word(g, at), velocity(g, at, axis) * way
    slipping = room > 0 and slips(g, at, ats[j + way])
    if (speed <= 0) & (not slipping):
        return 0
    draw = draw_for(line.seed, 4 * j + 1 + (way < 0))
    stir(g, at)
    grain = cell & PHASE_BITS == POWDER
    if slipping & (speed < SPEED):
        if not grain:
            share_pressure(g, at, ats[j + way], draw >> 2)
        if draw & 3 >= 3 - 2 * grain:
            if grain:
                scatter(g, at, draw >> 2, SPEED)
                set_drift(g, at, axis, way * ((draw >> 18) * 3 // 2))
            swap(g, at, ats[j + way])
            stir(g, ats[j + way])
        return 0b11
    if grain & (cell & SUPPORTED != 0):
        speed = max(speed - speed // 8 - c.GRAVITY // 2, 0)
        set_drift(g, at, axis, way * speed)

    if not is_pooled(cell):
        return glide(g, line, j, way, speed + line.rounding >> c.SPEED_SHIFT, room, beyond, draw >> 12)
    distance = speed * taper * (c.SEGMENT // c.TAPER // 2) // (c.SEGMENT - c.TAPER)
    flow(g, line, j, way, distance, room, beyond, draw)
    return (4 << c.REACH) - 1


class Survey(NamedTuple):
    """A bit for each cell of a segment, from its low end."""

    loose: int
    chained: int
    moving: int
    """What has a speed along the segment, or might slip."""
    blasts: int


@inline
def press_all(g: Grid, line: Line, low: int, high: int, length: int, found: Survey) -> int:
    """Returns a bit for each cell that may now move or slip, besides those that the survey named."""
    ats, chained, due = line.ats, found.chained, 0
    while chained:
        start = low + lowest_bit(chained)
        end = start + 1
        while chained >> end - low & 1 and same_liquid(word(g, ats[start]), word(g, ats[end])):
            end += 1
        chain = (1 << end - low) - (1 << start - low)
        before = outlet(g, ats[start], ats[start - 1]) if start > low else WALL * (low == 0)
        after = outlet(g, ats[end - 1], ats[end]) if end < high else WALL * (high == length)
        hemmed = (start > low and is_pooled(word(g, ats[start - 1]))) | (
            end < high and is_pooled(word(g, ats[end]))
        )
        pressed = press(g, line, start, end, before, after, hemmed, found.moving & chain != 0)
        due |= chain * pressed | (chain << 1 | chain >> 1) & ~chain & found.loose
        chained &= ~chain
    return due


@inline
def may_slip(cell: int, beside: int) -> bool:
    """True wherever `slips` is, and quicker."""
    liquids = (
        (cell & PHASE_BITS == LIQUID) & (beside & PHASE_BITS == LIQUID) & ((cell ^ beside) & c.KIND_BITS != 0)
    )
    return liquids | (cell & PHASE_BITS == POWDER) & (beside & PHASE_BITS < POWDER) & (
        beside & c.FOOTING < cell & c.FOOTING
    )


@inline
def heading(g: Grid, line: Line, low: int, high: int, way: int, due: int) -> int:
    """Those of some cells that have a speed one way, or may slip that way. It has no branch to mispredict."""
    found = 0
    while due:
        place = lowest_bit(due)
        due &= due - 1
        at, to = line.ats[low + place], line.ats[clamp(low + place + way, low, high - 1)]
        found |= ((velocity(g, at, line.axis) * way > 0) | may_slip(word(g, at), word(g, to))) << place
    return found


@inline
def step_segment(g: Grid, line: Line, low: int, high: int, length: int, found: Survey) -> None:
    """Unlike a GPU, it visits only the cells that the survey names, and those that others have disturbed."""
    whole, loose = (1 << high - low) - 1, found.loose
    due = found.moving | press_all(g, line, low, high, length, found)
    for sweep in range(2):
        way, shock = (line.seed + sweep & 1) * 2 - 1, 0
        waiting = whole if found.blasts else heading(g, line, low, high, way, due & whole)
        while waiting:
            place = highest_bit(waiting) if way > 0 else lowest_bit(waiting)
            waiting ^= 1 << place
            j = low + place
            at = line.ats[j]
            cell = word(g, at)
            if is_loose(cell):
                from_low = j - low if low > 0 else c.TAPER
                from_high = high - 1 - j if high < length else c.TAPER
                room, beyond = (high - 1 - j, length - 1 - j) if way > 0 else (place, j)
                if shock > 0 and cell & PHASE_BITS != GAS:
                    set_drift(g, at, line.axis, -way * shock)
                    set_climb(g, at, shock // 2)
                    stir(g, at)
                taper = min(2 * min(from_low, from_high) + 1, 2 * c.TAPER)
                ahead = advance(g, line, j, way, room, beyond, taper)
                if ahead:
                    changed = (ahead << place if way > 0 else reversed_bits(ahead) >> 31 - place) & whole
                    loose |= changed
                    # A change may set a cell moving, or let its neighbours slip.
                    due |= changed | (changed << 1 | changed >> 1) & loose
                    follows = may_slip(word(g, line.ats[clamp(j - way, low, high - 1)]), word(g, at))
                    waiting |= (1 << place >> 1 if way > 0 else 2 << place) & loose * follows
            if found.blasts:
                shock = shock_after(g, cell, shock)
