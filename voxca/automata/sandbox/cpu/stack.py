"""Stacks the pooled liquid of a column. The twin of stack.c."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import FULL, HALF, PHASE_BITS, SPEED, SUPPORTED
from voxca.automata.sandbox.cpu.cells import (
    Line,
    clamp,
    divided,
    draw_for,
    is_air,
    is_pooled,
    is_pressed,
    mass_of,
    mixed,
    put,
    put_air,
    same_liquid,
    scatter,
    set_climb,
    swap,
    velocity,
    with_mass,
    word,
)
from voxca.automata.sandbox.cpu.homes import Grid, stir
from voxca.compute.jit import inline


@inline
def headroom(g: Grid, line: Line, top: int, high: int) -> int:
    for y in range(top, min(top + c.MOST_LIFTED, high)):
        cell = word(g, line.ats[y])
        if is_air(cell):
            return y
        if (cell & PHASE_BITS == c.SOLID) | (cell & PHASE_BITS == c.LIQUID):
            break
    return -1


@inline
def is_sealed(g: Grid, line: Line, top: int, high: int) -> bool:
    if top == high:
        return True
    cover = word(g, line.ats[top])
    return (cover & PHASE_BITS != c.GAS) & (cover & c.RISING == 0) and headroom(g, line, top, high) < 0


@inline
def lift(g: Grid, line: Line, start: int, high: int) -> bool:
    top = start
    while top < high and is_pooled(word(g, line.ats[top])):
        top += 1
    air = headroom(g, line, top, high)
    for y in range(air, start, -1):
        swap(g, line.ats[y], line.ats[y - 1])
        g.words[line.ats[y]] |= SUPPORTED
        stir(g, line.ats[y])
    return air >= 0


@inline
def refill(
    g: Grid, line: Line, start: int, end: int, to: int, count: int, each: int, odd: int, extra: int
) -> None:
    newest = held = drift = heat = 0
    unread = start
    for j in range(count):
        wanted = 1 << 30 if j == count - 1 else each + (j < odd) + (j == 0) * extra
        cell = newest
        while (unread < end) & ((unread <= to + j) | (held < wanted)):
            source = line.ats[unread]
            unread += 1
            newest = word(g, source)
            cell = newest if held < HALF else cell
            share = divided(mass_of(newest) * 256, held + mass_of(newest)) if held else 256
            held += mass_of(newest)
            drift = mixed(drift, word(g, source + c.DRIFT), share)
            heat = mixed(heat, word(g, source + c.HEAT), share)
        at, mass = line.ats[to + j], min(held, wanted)
        filled = with_mass(cell, mass) & ~c.FOOTING
        if g.words[at] & ~c.FOOTING ^ filled | g.words[at + c.DRIFT] ^ drift | g.words[at + c.HEAT] ^ heat:
            put(g, at, filled, drift, heat)
            stir(g, at)
        g.words[at] |= SUPPORTED
        held -= mass


@inline
def launch(g: Grid, line: Line, start: int, end: int, speed: int) -> None:
    for y in range(start, end):
        set_climb(g, line.ats[y], speed)
        scatter(g, line.ats[y], draw_for(line.seed, 4 * y + 3), speed // 12)


@inline
def stack_run(g: Grid, line: Line, start: int, high: int) -> int:
    ats = line.ats
    to, extra, covered = start, 0, True
    while covered:
        first, end, total, fastest = word(g, ats[start]), start, 0, 0
        while end < high:
            at = ats[end]
            if not is_pooled(word(g, at)) & same_liquid(first, word(g, at)):
                break
            total += mass_of(word(g, at))
            fastest = max(fastest, abs(velocity(g, at, 0)), abs(velocity(g, at, 2)))
            end += 1
        top, length = ats[end - 1], end - start
        surge = total - length * FULL + max(FULL - mass_of(word(g, top)), 0)
        covered = end < high and is_pooled(word(g, ats[end]))
        sealed = g.words[top + c.LOAD] & c.SEALED != 0 if covered else is_sealed(g, line, end, high)

        rounding = HALF if covered else FULL - 1
        wanted = max((total - extra + rounding) // FULL, 1)
        even = sealed & is_pressed(g, top) & (total >= length * c.FILM)
        count = max(wanted, length) if even else wanted
        room = end
        while room < min(to + count, end + c.REACH) and lift(g, line, room, high):
            room += 1
        count = min(count, room - to)
        even = (count < wanted) | even & (count == length)
        each, odd = FULL, 0
        if even:
            each, odd, extra = divided(total, count), total - divided(total, count) * count, 0
        refill(g, line, start, end, to, count, each, odd, extra)
        extra = 0 if even else clamp(count * FULL + extra - total, -HALF, HALF)

        if not covered and surge > 0:
            speed = min(divided(min(surge, 1 << 20) * (SPEED // FULL) * 16, 12 + length), fastest)
            if speed > SPEED * 3 // 4:
                launch(g, line, max(end, to + 1), to + count, speed)
        to += count
        start = room
    for y in range(to, start):
        put_air(g, ats[y])
        stir(g, ats[y])
    return start


@inline
def stack_all(g: Grid, line: Line, first_wet: int, end_wet: int, high: int) -> int:
    """Returns where the last run ends."""
    y = first_wet
    while y < end_wet:
        y = stack_run(g, line, y, high) if is_pooled(word(g, line.ats[y])) else y + 1
    return y
