"""Steps a segment of a row. The twin of row.h."""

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
from voxca.automata.sandbox.cpu.homes import (
    Grid,
    stir,
)
from voxca.automata.sandbox.cpu.lanes import highest_bit, lowest_bit, reversed_bits
from voxca.compute.jit import inline


@inline
def excess_at(g: Grid, at: int) -> int:
    return (mass_of(word(g, at)) - FULL) * (g.words[at + c.LOAD] & c.SEALED != 0)


@inline
def in_chain(g: Grid, at: int) -> bool:
    return is_pooled(word(g, at)) & (g.words[at + c.LOAD] != 0)


@inline
def set_pressure(g: Grid, at: int, pressure: int) -> None:
    g.words[at + c.LOAD] = g.words[at + c.LOAD] & ~c.MAX_PRESSURE | pressure


@inline
def staleness(g: Grid, at: int) -> int:
    return word(g, at + c.LOAD) >> c.STALE_SHIFT


@inline
def grow_stale(g: Grid, at: int) -> None:
    load, stale = word(g, at + c.LOAD), staleness(g, at)
    if stale == 0:
        load = load & ~c.STAGNATION | (load >> c.LEVEL_STEP & 7) << c.LEVEL_SHIFT
    g.words[at + c.LOAD] = load + ((stale < c.STAGNANT) << c.STALE_SHIFT)


@inline
def is_shaft(cell: int) -> bool:
    return (cell & (PHASE_BITS | SUPPORTED) == LIQUID) & (mass_of(cell) >= FULL)


@inline
def outlet(g: Grid, at: int, beside: int) -> int:
    other = word(g, beside)
    if (other & PHASE_BITS == SOLID) | is_shaft(other):
        return WALL
    is_open = (other & PHASE_BITS == GAS) | (other & PHASE_BITS == LIQUID) & (not is_pooled(other))
    return pressure_at(g, at) * (is_open & (mass_of(word(g, at)) >= c.FILM))


@inline
def accelerate(g: Grid, at: int, axis: int, push: int, braking: int) -> bool:
    cell, old = word(g, at), velocity(g, at, axis)
    speed = clamp(old + push, -2 * c.MAX_SPEED, 2 * c.MAX_SPEED)
    drag = trait_of(g, cell, c.DRAG) + (cell & c.GROUNDED != 0) * c.BED_DRAG + braking
    slowed = max(abs(speed) - abs(speed) * drag // SPEED - 1, 0)
    set_drift(g, at, axis, slowed - 2 * slowed * (speed < 0))
    return slowed | old != 0


@inline
def press(
    g: Grid, line: Line, start: int, end: int, before: int, after: int, hemmed: bool, flowing: bool
) -> bool:
    """Returns whether there was anything to do."""
    ats = line.ats
    pressures = excesses = most = 0
    least, emptiest, fullest = c.MAX_PRESSURE, c.MAX_MASS, -FULL
    freshest, freshest_sealed = c.STAGNANT, c.STAGNANT + 1
    for j in range(start, end):
        freshest = min(freshest, staleness(g, ats[j]))
        if g.words[ats[j] + c.LOAD] & c.SEALED:
            freshest_sealed = min(freshest_sealed, staleness(g, ats[j]))
        pressure, excess = pressure_at(g, ats[j]), excess_at(g, ats[j])
        pressures, least, most = pressures + pressure, min(least, pressure), max(most, pressure)
        excesses, emptiest, fullest = excesses + excess, min(emptiest, excess), max(fullest, excess)
    slack = c.PIPE_SLACK if freshest_sealed <= c.STAGNANT else c.PRESSURE_SLACK
    confined = (freshest_sealed <= c.STAGNANT) | hemmed
    stagnant = confined & (freshest == c.STAGNANT) & (before <= 0) & (after <= 0)
    sloping = (not stagnant) & (most - least > slack + (least >> 10))
    crowded = (freshest_sealed < c.STAGNANT) & (fullest - emptiest > c.MASS_SLACK)
    if not (flowing | sloping | crowded | (before > 0) | (after > 0)):
        return False
    staling = confined & (sloping | crowded) & (freshest < c.STAGNANT)
    stales = staling and draw_for(line.seed, 4 * start + 3) % c.STALING == 0
    spout = ats[end - 1] if after > before else ats[start]
    count = end - start
    mean = divided(pressures, count)
    resistance, both = min(8 + mean // (FULL // 32), 128 + mean // (FULL // 4)), (before > 0) & (after > 0)
    mouth = max(count // 2, 1) if both else count
    mouth = min(mouth, 4 + mean // (3 * FULL) * (g.words[spout + c.LOAD] & c.SEALED == 0))
    back, forth = divided(max(before, 0) * c.THRUST, mouth), divided(max(after, 0) * c.THRUST, mouth)
    wavers = both & (count == 1) & (forth >= 2 * trait_of(g, word(g, spout), c.WEIGHT))
    if both & (count == 1):
        side = draw_for(line.seed, 4 * start) & 1
        back, forth = back * side, forth * (1 - side)
    rough = min((most - least) // FULL * max(mean // FULL - c.SHALLOW, 0) // 32, SPEED // 4)
    weakest = c.LEAST_PUSH * trait_of(g, word(g, spout), c.WEIGHT) * (freshest_sealed > c.STAGNANT)

    head = crowd = arrived = 0
    for j in range(start, end):
        at = ats[j]
        cell, sealed, seepage = word(g, at), g.words[at + c.LOAD] & c.SEALED != 0, 0
        heads, crowds = head, crowd
        head += (pressure_at(g, at) - mean) * sloping
        crowd += (excess_at(g, at) * count - excesses) * crowded
        force = divided(heads + head, 16) * 3
        force = max(abs(force), weakest) * clamp(force, -1, 1)
        force += (j >= end - mouth) * forth - (j < start + mouth) * back
        push = divided(force, trait_of(g, cell, c.WEIGHT)) if force else 0
        push += divided(crowds + crowd, 8 * count) if crowded else 0
        near_before, near_after = (16 - j + start) * (before == WALL), (17 - end + j) * (after == WALL)
        braking = (min(pressure_at(g, at) >> 10, 100) * max(near_before, near_after, 0) + rough) * (
            not sealed
        )
        braking += max(FULL - mass_of(cell), 0) // 3 * sealed
        stirred = accelerate(g, at, line.axis, push, braking) | wavers
        if (sloping | crowded) & (j + 1 < end):
            divisor = resistance * (1 + trait_of(g, cell, c.DRAG) // 32)
            pushed = divided(abs(head) + divisor - 1, divisor)
            mass, following = mass_of(cell), mass_of(word(g, ats[j + 1]))
            most_back, most_forth = (
                min(following, c.MAX_MASS - mass) // 3,
                min(mass, c.MAX_MASS - following) // 3,
            )
            seepage = clamp(pushed - 2 * pushed * (head < 0) + divided(crowd, count), -most_back, most_forth)
        g.words[at] = cell + (arrived - seepage << c.MASS_SHIFT)
        if sloping & sealed & (abs(pressure_at(g, at) - mean) > c.MEAN_SLACK):
            set_pressure(g, at, mean)
            stirred = True
        if stales:
            grow_stale(g, at)
        if g.words[at + c.LOAD] & c.STAGNATION and abs(velocity(g, at, line.axis)) > c.FRESHENING:
            g.words[at + c.LOAD] &= ~c.STAGNATION
        if stirred | staling | (seepage != arrived):
            stir(g, at)
        arrived = seepage
    return True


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
        if g.words[each + c.LOAD] & c.SEALED:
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

    if is_pooled(cell):
        flow(
            g,
            line,
            j,
            way,
            speed * taper * (c.SEGMENT // c.TAPER // 2) // (c.SEGMENT - c.TAPER),
            room,
            beyond,
            draw,
        )
        return (4 << c.REACH) - 1
    goal, clear = speed + line.rounding >> c.SPEED_SHIFT, 0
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
        bump(g, line, to, blocker, way, draw >> 12)
        return 1 | 3 << clear
    return 1 | 1 << clear


class Survey(NamedTuple):
    """A bit for each cell of a segment, from its low end."""

    loose: int
    chained: int
    moving: int
    """What has a speed along the segment, or might slip."""
    blasts: int


@inline
def step_segment(g: Grid, line: Line, low: int, high: int, length: int, found: Survey) -> None:
    """Unlike a GPU, it visits only the cells that the survey names, and those that others have disturbed."""
    ats, chained, whole = line.ats, found.chained, (1 << high - low) - 1
    due, loose = whole if found.blasts else found.moving, found.loose
    while chained:
        start = low + lowest_bit(chained)
        end = start + 1
        while chained >> end - low & 1 and same_liquid(word(g, ats[start]), word(g, ats[end])):
            end += 1
        chain = (1 << end - low) - (1 << start - low)
        before = outlet(g, ats[start], ats[start - 1]) if start > low else WALL * (low == 0)
        after = outlet(g, ats[end - 1], ats[end]) if end < high else WALL * (high == length)
        hemmed = (start > low and is_pooled(word(g, ats[start - 1]))) or (
            end < high and is_pooled(word(g, ats[end]))
        )
        pressed = press(g, line, start, end, before, after, hemmed, found.moving & chain != 0)
        due |= chain * pressed | (chain << 1 | chain >> 1) & ~chain & found.loose
        chained &= ~chain
    for sweep in range(2):
        way, shock, waiting = (line.seed + sweep & 1) * 2 - 1, 0, due & whole
        while waiting:
            place = highest_bit(waiting) if way > 0 else lowest_bit(waiting)
            waiting ^= 1 << place
            j = low + place
            at = ats[j]
            cell = word(g, at)
            if is_loose(cell):
                behind = j - low if low > 0 else c.TAPER
                in_front = high - 1 - j if high < length else c.TAPER
                room, beyond = (high - 1 - j, length - 1 - j) if way > 0 else (place, j)
                if shock > 0 and cell & PHASE_BITS != GAS:
                    set_drift(g, at, line.axis, -way * shock)
                    set_climb(g, at, shock // 2)
                    stir(g, at)
                taper = min(2 * min(behind, in_front) + 1, 2 * c.TAPER)
                ahead = advance(g, line, j, way, room, beyond, taper)
                if ahead:
                    changed = (ahead << place if way > 0 else reversed_bits(ahead) >> 31 - place) & whole
                    loose |= changed
                    # A change may set a cell moving, or let its neighbours slip.
                    due |= changed | (changed << 1 | changed >> 1) & loose
                    waiting |= (1 << place >> 1 if way > 0 else 2 << place) & loose
            if found.blasts:
                shock = shock_after(g, cell, shock)
