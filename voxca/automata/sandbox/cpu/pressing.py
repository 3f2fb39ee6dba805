"""Drives a chain by its pressure: pooled cells of one liquid, side by side in a row. See row.h."""

from typing import NamedTuple

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import FULL, GAS, LIQUID, PHASE_BITS, SOLID, SPEED, SUPPORTED, WALL
from voxca.automata.sandbox.cpu.cells import (
    Line,
    clamp,
    divided,
    draw_for,
    is_pooled,
    mass_of,
    pressure_at,
    set_drift,
    trait_of,
    velocity,
    word,
)
from voxca.automata.sandbox.cpu.homes import Grid, stir
from voxca.automata.sandbox.cpu.lanes import where
from voxca.compute.jit import inline


@inline
def is_sealed_at(g: Grid, at: int) -> bool:
    return g.words[at + c.LOAD] & c.SEALED != 0


@inline
def excess_at(g: Grid, at: int) -> int:
    return (mass_of(word(g, at)) - FULL) * is_sealed_at(g, at)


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


class Chain(NamedTuple):
    """Sums and ranges over its cells."""

    pressures: int
    least: int
    most: int
    excesses: int
    excess_range: int
    freshest: int
    freshest_sealed: int
    """Over STAGNANT if none is sealed."""


@inline
def measure(g: Grid, line: Line, start: int, end: int) -> Chain:
    pressures = excesses = most = 0
    least, emptiest, fullest = c.MAX_PRESSURE, c.MAX_MASS, -FULL
    freshest, freshest_sealed = c.STAGNANT, c.STAGNANT + 1
    for j in range(start, end):
        at = line.ats[j]
        pressure, excess, stale = pressure_at(g, at), excess_at(g, at), staleness(g, at)
        pressures, least, most = pressures + pressure, min(least, pressure), max(most, pressure)
        excesses, emptiest, fullest = excesses + excess, min(emptiest, excess), max(fullest, excess)
        freshest = min(freshest, stale)
        freshest_sealed = min(freshest_sealed, stale + (c.STAGNANT + 1) * (not is_sealed_at(g, at)))
    return Chain(pressures, least, most, excesses, fullest - emptiest, freshest, freshest_sealed)


@inline
def mouths(
    g: Grid, line: Line, start: int, end: int, before: int, after: int, mean: int
) -> tuple[int, int, int]:
    """The cells in the mouth of each outlet, and the force on each of them, backwards and forwards."""
    if (before <= 0) & (after <= 0):
        return 0, 0, 0
    count, both = end - start, (before > 0) & (after > 0)
    piped = is_sealed_at(g, line.ats[end - 1 if after > before else start])
    mouth = min(max(count // 2, 1) if both else count, 4 + mean // (3 * FULL) * (not piped))
    return mouth, divided(max(before, 0) * c.THRUST, mouth), divided(max(after, 0) * c.THRUST, mouth)


@inline
def limited_seepage(wanted: int, cell: int, following: int) -> int:
    most_back = min(mass_of(following), c.MAX_MASS - mass_of(cell)) // 3
    return clamp(wanted, -most_back, min(mass_of(cell), c.MAX_MASS - mass_of(following)) // 3)


@inline
def press(
    g: Grid, line: Line, start: int, end: int, before: int, after: int, hemmed: bool, flowing: bool
) -> bool:
    """Returns whether there was anything to do."""
    chain, count = measure(g, line, start, end), end - start
    piped, rise = chain.freshest_sealed <= c.STAGNANT, chain.most - chain.least
    stagnant = (piped | hemmed) & (chain.freshest == c.STAGNANT) & (before <= 0) & (after <= 0)
    sloping = (not stagnant) & (rise > (c.PIPE_SLACK if piped else c.PRESSURE_SLACK) + (chain.least >> 10))
    crowded = (chain.freshest_sealed < c.STAGNANT) & (chain.excess_range > c.MASS_SLACK)
    if not (flowing | sloping | crowded | (before > 0) | (after > 0)):
        return False
    staling = (piped | hemmed) & (sloping | crowded) & (chain.freshest < c.STAGNANT)
    stales = staling & (draw_for(line.seed, 4 * start + 3) % c.STALING == 0)
    liquid, mean = word(g, line.ats[start]), divided(chain.pressures, count)
    weight, thickness = trait_of(g, liquid, c.WEIGHT), 1 + trait_of(g, liquid, c.DRAG) // 32
    resistance = min(8 + mean // (FULL // 32), 128 + mean // (FULL // 4)) * thickness
    rough = min(rise // FULL * max(mean // FULL - c.SHALLOW, 0) // 32, SPEED // 4)
    weakest = c.LEAST_PUSH * weight * (not piped)
    mouth, back, forth = mouths(g, line, start, end, before, after, mean)
    wavers = False
    if (before > 0) & (after > 0) & (count == 1):
        side, wavers = draw_for(line.seed, 4 * start) & 1, forth >= 2 * weight
        back, forth = back * side, forth * (1 - side)

    head = crowd = arrived = 0
    for j in range(start, end):
        at = line.ats[j]
        cell, sealed, pressure = word(g, at), is_sealed_at(g, at), pressure_at(g, at)
        heads, crowds = head, crowd
        head += (pressure - mean) * sloping
        crowd += (excess_at(g, at) * count - chain.excesses) * crowded
        force = divided(heads + head, 16) * 3
        force = max(abs(force), weakest) * clamp(force, -1, 1)
        force += (j >= end - mouth) * forth - (j < start + mouth) * back
        push = divided(force, weight) + divided(crowds + crowd, 8 * count)
        near_wall = max((16 - j + start) * (before == WALL), (17 - end + j) * (after == WALL), 0)
        braking = where(
            sealed, max(FULL - mass_of(cell), 0) // 3, min(pressure >> 10, 100) * near_wall + rough
        )
        stirred = accelerate(g, at, line.axis, push, braking) | wavers
        seepage = 0
        if (sloping | crowded) & (j + 1 < end):
            pushed = divided(head + (resistance - 1) * clamp(head, -1, 1), resistance)
            seepage = limited_seepage(pushed + divided(crowd, count), cell, word(g, line.ats[j + 1]))
        g.words[at] = cell + (arrived - seepage << c.MASS_SHIFT)
        evens = sloping & sealed & (abs(pressure - mean) > c.MEAN_SLACK)
        set_pressure(g, at, where(evens, mean, pressure))
        if stales:
            grow_stale(g, at)
        g.words[at + c.LOAD] &= where(abs(velocity(g, at, line.axis)) > c.FRESHENING, ~c.STAGNATION, -1)
        if stirred | evens | staling | (seepage != arrived):
            stir(g, at)
        arrived = seepage
    return True
