"""Gives the pooled liquid of a column its pressure. The twin of weigh.c."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cell import FULL, HALF, SUPPORTED
from voxca.automata.sandbox.cpu.cells import (
    Line,
    clamp,
    divided,
    footing_on,
    is_air,
    is_loose,
    is_pooled,
    is_pressed,
    mass_of,
    pressure_at,
    same_liquid,
    set_climb,
    trait_of,
    velocity,
    word,
)
from voxca.automata.sandbox.cpu.fall import set_footing
from voxca.automata.sandbox.cpu.homes import Grid, stir
from voxca.automata.sandbox.cpu.stack import is_sealed
from voxca.compute.jit import inline


@inline
def load_on(g: Grid, line: Line, top: int, low: int) -> int:
    weight = total = known = 0
    y = top
    while y >= max(low, top - 2 * c.SEGMENT) and is_pooled(word(g, line.ats[y])):
        pressure = pressure_at(g, line.ats[y])
        weight += trait_of(g, word(g, line.ats[y]), c.WEIGHT) * (FULL // c.WATER_WEIGHT)
        total += (pressure - weight) * (pressure > 0)
        known += pressure > 0
        y -= 1
    return divided(total, known) if total > 0 else 0


@inline
def is_filled(g: Grid, line: Line, top: int, low: int) -> bool:
    if is_pressed(g, line.ats[top]):
        return True
    excess, y = max(mass_of(word(g, line.ats[top])), HALF) - FULL, top - 1
    while y >= low and is_pooled(word(g, line.ats[y])):
        excess += mass_of(word(g, line.ats[y])) - FULL
        y -= 1
    return excess >= -c.MASS_SLACK


@inline
def weigh(g: Grid, line: Line, low: int, end: int, high: int) -> None:
    load = blow = sealed = above = 0
    for y in range(end - 1, low - 1, -1):
        at = line.ats[y]
        cell, old, pressure = word(g, at), word(g, at + c.LOAD), 0
        if is_pooled(cell):
            weight, speed = trait_of(g, cell, c.WEIGHT), -velocity(g, at, 1)
            if not is_pooled(above):
                sealed = 0
                if is_sealed(g, line, y + 1, high):
                    held = load_on(g, line, y, low)
                    if (held > 0) & (old & c.SEALED != 0) or is_filled(g, line, y, low):
                        sealed, load = c.SEALED, load if load else held
            own = (FULL if sealed else mass_of(cell)) * weight // c.WATER_WEIGHT
            load = min(load + own, c.MAX_PRESSURE)
            blow -= (blow + 3) // 4
            if speed:
                steps = max(speed, 0) // c.GRAVITY
                blow = max(blow, min(blow + own * steps // 2, steps * steps * weight // 4))
                set_climb(g, at, 0)
                stir(g, at)
            below = word(g, line.ats[y - 1]) if y > low else 0
            meets = (sealed == 0) & is_pooled(below) & (not same_liquid(cell, below))
            odd = divided(clamp(mass_of(below) - FULL, -HALF, HALF) * weight, c.WATER_WEIGHT) if meets else 0
            pressure = clamp(load + blow + odd, 1, c.MAX_PRESSURE) | sealed
            steady = (pressure >> c.LEVEL_STEP) - (old >> c.LEVEL_SHIFT) + 1 & 7 <= 2
            if steady | (sealed != 0) & (abs(mass_of(cell) - FULL) > c.STRAIN):
                pressure |= old & c.STAGNATION
        else:
            adrift = (load > 0) & is_loose(cell) & (cell & c.FOOTING == SUPPORTED)
            load, blow = (load + FULL) * adrift, 0
        if pressure != old:
            g.words[at + c.LOAD] = pressure
            stir(g, at)
        if y < end - 1 and is_air(above):
            set_footing(g, line.ats[y + 1], footing_on(cell))
        above = cell
