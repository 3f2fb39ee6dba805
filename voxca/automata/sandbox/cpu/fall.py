"""Moves the cells of a column up and down. The twin of fall.h."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import GAS, LIQUID, PHASE_BITS, POWDER, SOLID, SPEED, SUPPORTED
from voxca.automata.sandbox.cpu.cells import (
    Line,
    divided,
    draw_for,
    footing_on,
    is_air,
    is_denser,
    is_loose,
    mass_of,
    passes,
    pour,
    put_air,
    same_liquid,
    scatter,
    set_climb,
    swap,
    trait_of,
    velocity,
    word,
)
from voxca.automata.sandbox.cpu.homes import Grid, stir
from voxca.compute.instructions import atomic_add
from voxca.compute.jit import inline
from voxca.core.grid import Array


@inline
def collide(g: Grid, lower: int, upper: int, draw: int) -> None:
    closing = velocity(g, lower, 1) - velocity(g, upper, 1)
    if closing > 0:
        speed = velocity(g, upper, 1) + closing // 2
        set_climb(g, lower, speed)
        set_climb(g, upper, speed)
        scatter(g, upper, draw, closing // 4)


@inline
def count_escaped(status: Array, cell: int) -> None:
    place = c.ESCAPED + (cell & c.KIND_BITS)
    before = atomic_add(status, place, mass_of(cell))
    if before < 0 <= before + mass_of(cell):
        atomic_add(status, place + 1, 1)


@inline
def rise(g: Grid, line: Line, status: Array, y: int) -> None:
    ats, height = line.ats, g.size[1]
    at = ats[y]
    cell, draw = word(g, at), draw_for(line.seed, 4 * y)
    gas = cell & PHASE_BITS == GAS
    speed = velocity(g, at, 1) - (0 if gas else c.GRAVITY)
    goal, to = y + (max(speed, 0) + line.rounding >> c.SPEED_SHIFT), y
    set_climb(g, at, speed)
    stir(g, at)
    while to < goal and to + 1 < height and passes(cell, word(g, ats[to + 1])):
        to += 1
    if to < goal:
        if gas and to + 1 == height and g.traits[c.OPEN_SKY]:
            count_escaped(status, cell)
            put_air(g, at)
            return
        if gas:
            scatter(g, at, draw >> 12, min(2 * speed, c.MAX_SPEED))
            set_climb(g, at, -(draw & SPEED - 1))
        elif to + 1 == height or g.words[ats[to + 1]] & PHASE_BITS == SOLID:
            scatter(g, at, draw >> 12, speed // 2)
            set_climb(g, at, 0)
        else:
            collide(g, at, ats[to + 1], draw >> 12)
            stir(g, ats[to + 1])
    if to > y:
        swap(g, at, ats[to])
        stir(g, ats[to])


@inline
def settle(g: Grid, line: Line, y: int, below: int) -> None:
    at, under = line.ats[y], line.ats[max(y - 1, 0)]
    cell, speed = word(g, at), -velocity(g, at, 1)
    liquid, on_liquid = cell & PHASE_BITS == LIQUID, below & PHASE_BITS == LIQUID
    if same_liquid(cell, below):
        return
    sinks = (liquid | on_liquid) & is_loose(below) and is_denser(g, cell, below)
    current = 0
    if liquid & (below & PHASE_BITS == POWDER) & (g.traits[c.EROSION] != 0):
        current = abs(velocity(g, at, 0)) + abs(velocity(g, at, 2)) - SPEED // 4
    afloat = (not liquid) & on_liquid & (g.words[at + c.DRIFT] != g.words[under + c.DRIFT])
    if not (sinks | (current > 0) | afloat | ((not liquid) & (speed != 0))):
        return

    draw = draw_for(line.seed, 4 * y + 1)
    stir(g, at)
    if afloat & (speed < SPEED):
        g.words[at + c.DRIFT] = g.words[under + c.DRIFT]
    if sinks:
        drag = max(trait_of(g, cell, c.DRAG), trait_of(g, below, c.DRAG))
        if draw & SPEED - 1 < speed + divided(SPEED * 128, 256 + drag):
            set_climb(g, at, -(speed * 3 // 4))
            swap(g, at, under)
            if on_liquid & (speed > SPEED):
                scatter(g, at, draw >> 12, speed)
            stir(g, under)
    elif liquid:
        if draw & SPEED - 1 < current * g.traits[c.EROSION] // 256:
            g.words[under + c.DRIFT] = g.words[at + c.DRIFT]
            swap(g, at, under)
            stir(g, under)
    else:
        set_climb(g, at, 0)
        if cell & PHASE_BITS == POWDER:
            scatter(g, at, draw >> 12, speed * 2 // 5)


@inline
def stretch(g: Grid, line: Line, y: int) -> None:
    if y < 2 or not is_air(word(g, line.ats[y - 1])):
        return
    cell, leader = word(g, line.ats[y]), word(g, line.ats[y - 2])
    falling = leader & (SUPPORTED | c.RISING) == 0
    if same_liquid(cell, leader) & falling & (mass_of(cell) + mass_of(leader) >= 4 * c.FILM):
        for source in (line.ats[y], line.ats[y - 2]):
            pour(g, source, line.ats[y - 1], mass_of(word(g, source)) // 3)
        stir(g, line.ats[y - 1])
        stir(g, line.ats[y - 2])


@inline
def fall(g: Grid, line: Line, y: int, was_supported: bool) -> int:
    ats = line.ats
    at = ats[y]
    cell = word(g, at)
    gas = cell & PHASE_BITS == GAS
    pull = 0 if gas else c.GRAVITY
    speed, to = min(pull - velocity(g, at, 1), c.MAX_SPEED), y
    if was_supported & (not gas):
        while to > max(y - c.REACH, 0) and passes(cell, word(g, ats[to - 1])):
            to -= 1
        if to < y and g.words[ats[to]] & SUPPORTED:
            speed = 0
        else:
            to = y
        if (to == y) & (cell & PHASE_BITS == POWDER):
            speed += draw_for(line.seed, 4 * y + 2) >> 12 & SPEED // 4 - 1
    set_climb(g, at, -speed)
    stir(g, at)
    goal = y - (speed + line.rounding >> c.SPEED_SHIFT)
    while to > max(goal, 0) and passes(cell, word(g, ats[to - 1])):
        to -= 1
    if (to > goal) & (not gas) & (g.words[ats[to]] & SUPPORTED == 0):
        under = ats[to - 1]
        below = word(g, under)
        stir(g, under)
        if same_liquid(cell, below) & (mass_of(cell) + mass_of(below) <= c.FULL):
            pour(g, at, under, mass_of(cell))
            return to - 1
        if is_loose(below):
            collide(g, under, at, draw_for(line.seed, 4 * y + 2) >> 12)
    if to < y:
        swap(g, at, ats[to])
        stir(g, ats[to])
    if cell & PHASE_BITS == LIQUID:
        stretch(g, line, to)
    return to


@inline
def set_footing(g: Grid, at: int, footing: int) -> None:
    cell = word(g, at)
    if (cell & PHASE_BITS != SOLID) & (cell & c.FOOTING != footing):
        g.words[at] = cell & ~c.FOOTING | footing
        stir(g, at)


@inline
def drop(g: Grid, line: Line, y: int, was_supported: bool, below: int, shock: int) -> int:
    """The turn of one loose cell in `drop_all`, once it has its footing. Returns where it ends."""
    ats = line.ats
    at, to = ats[y], y
    cell = word(g, at)
    if shock > 0 and cell & PHASE_BITS != GAS:
        set_climb(g, at, max(velocity(g, at, 1), shock))
        scatter(g, at, draw_for(line.seed, 4 * y + 3), shock // 3)
        stir(g, at)
    elif cell & c.FOOTING:
        settle(g, line, y, below)
    else:
        to = fall(g, line, y, was_supported)
    if to < y and g.words[ats[to]] & SUPPORTED:  # in the air, every footing is 0 before and after
        for j in range(to, y):
            set_footing(g, ats[j + 1], footing_on(word(g, ats[j])))
    return to
