"""Reads and changes cells. The twin of cell.h and line.h."""

from typing import Any, NamedTuple

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.homes import Grid
from voxca.automata.sandbox.cpu.lanes import where
from voxca.compute.jit import hash_pair, inline


@inline
def word(g: Grid, at: int) -> Any:
    """Widened, so that numba compiles each helper for one type alone."""
    return np.int64(g.words[at])


@inline
def low_half(bits: int) -> Any:
    return np.int64(np.int16(bits))


@inline
def halves(low: int, high: int) -> int:
    return low & 0xFFFF | high << 16


@inline
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@inline
def divided(value: int, divisor: int) -> int:
    size = np.int64(np.uint32(np.uint32(abs(value)) // np.uint32(divisor)))
    return -size if value < 0 else size  # type: ignore[return-value]


@inline
def draw_for(seed: int, index: int) -> int:
    return hash_pair(seed, index) >> 2


@inline
def spread(draw: int, limit: int) -> int:
    return divided((2 * (draw & 255) - 255) * limit, 255)


@inline
def mass_of(cell: int) -> int:
    return cell >> c.MASS_SHIFT & c.MAX_MASS


@inline
def with_mass(cell: int, mass: int) -> int:
    return cell & ~(c.MAX_MASS << c.MASS_SHIFT) | mass << c.MASS_SHIFT


@inline
def is_air(cell: int) -> bool:
    return cell & c.KIND_BITS == 0


@inline
def is_loose(cell: int) -> bool:
    return (cell & c.KIND_BITS != 0) & (cell & c.PHASE_BITS != c.SOLID)


@inline
def is_pooled(cell: int) -> bool:
    return cell & (c.PHASE_BITS | c.SUPPORTED | c.RISING) == c.LIQUID | c.SUPPORTED


@inline
def same_liquid(cell: int, other: int) -> bool:
    return (cell & c.PHASE_BITS == c.LIQUID) & ((cell ^ other) & c.KIND_BITS == 0)


@inline
def footing_on(cell: int) -> int:
    phase = cell & c.PHASE_BITS
    kept = where(phase == c.POWDER, c.FOOTING, where(phase == c.LIQUID, c.SUPPORTED, 0))
    return where(phase == c.SOLID, c.FOOTING, where(cell & c.RISING, 0, cell & kept))


@inline
def passes(cell: int, other: int) -> bool:
    return (other & c.PHASE_BITS == c.GAS) & ((cell ^ other) & c.KIND_BITS != 0)


@inline
def trait_in(traits: Any, cell: int, trait: int) -> Any:
    return np.int64(traits[c.FIRST_ROW + (cell & c.STATE_BITS) * c.ROW + trait])


@inline
def trait_of(g: Grid, cell: int, trait: int) -> Any:
    return trait_in(g.traits, cell, trait)


@inline
def is_denser(g: Grid, cell: int, other: int) -> bool:
    return trait_of(g, cell, c.RANK) > trait_of(g, other, c.RANK)


@inline
def pressure_at(g: Grid, at: int) -> int:
    return g.words[at + c.LOAD] & c.MAX_PRESSURE


@inline
def is_pressed(g: Grid, at: int) -> bool:
    return pressure_at(g, at) > trait_of(g, word(g, at), c.WEIGHT) * (2 * c.FULL // c.WATER_WEIGHT)


@inline
def velocity(g: Grid, at: int, axis: int) -> int:
    return low_half(word(g, at + (c.HEAT if axis == 1 else c.DRIFT)) >> (axis >> 1 << 4))


@inline
def set_drift(g: Grid, at: int, axis: int, speed: int) -> None:
    drift, held = word(g, at + c.DRIFT), clamp(speed, -c.MAX_SPEED, c.MAX_SPEED)
    g.words[at + c.DRIFT] = halves(drift, held) if axis == 2 else halves(held, drift >> 16)


@inline
def set_climb(g: Grid, at: int, speed: int) -> None:
    g.words[at + c.HEAT] = halves(clamp(speed, -c.MAX_SPEED, c.MAX_SPEED), g.words[at + c.HEAT] >> 16)
    g.words[at] = g.words[at] & ~c.RISING | (speed > 0) * c.RISING


@inline
def scatter(g: Grid, at: int, draw: int, limit: int) -> None:
    x, z = spread(draw, limit) * (g.size[0] > 1), spread(draw >> 8, limit) * (g.size[2] > 1)
    if x * x + z * z > limit * limit:
        x, z = divided(2 * x, 3), divided(2 * z, 3)
    set_drift(g, at, 0, velocity(g, at, 0) + x)
    set_drift(g, at, 2, velocity(g, at, 2) + z)


@inline
def put(g: Grid, at: int, cell: int, drift: int, heat: int) -> None:
    g.words[at] = g.words[at] & c.FOOTING | cell & ~c.FOOTING
    g.words[at + c.DRIFT] = drift
    g.words[at + c.HEAT] = heat


@inline
def put_air(g: Grid, at: int) -> None:
    put(g, at, trait_of(g, c.AIR, c.FRESH), 0, 0)


@inline
def swap(g: Grid, at: int, to: int) -> None:
    cell, drift, heat = word(g, at), word(g, at + c.DRIFT), word(g, at + c.HEAT)
    put(g, at, word(g, to), word(g, to + c.DRIFT), word(g, to + c.HEAT))
    put(g, to, cell, drift, heat)


@inline
def mixed(bits: int, other: int, share: int) -> int:
    if bits == other or share == 256:
        return other
    low = low_half(bits) + divided((low_half(other) - low_half(bits)) * share, 256)
    return halves(low, (bits >> 16) + divided(((other >> 16) - (bits >> 16)) * share, 256))


@inline
def pour(g: Grid, at: int, to: int, wanted: int) -> int:
    cell, other = word(g, at), word(g, to)
    held = mass_of(other)
    amount = min(wanted, c.MAX_MASS - held)
    if amount <= 0:
        return 0
    share = divided(amount * 256, held + amount)
    heat = mixed(word(g, to + c.HEAT), word(g, at + c.HEAT), share)
    if is_pooled(other) & (low_half(heat) > 0):
        heat &= ~0xFFFF
    filled = with_mass(other if held else cell, held + amount) & ~c.RISING | (low_half(heat) > 0) * c.RISING
    put(g, to, filled, mixed(word(g, to + c.DRIFT), word(g, at + c.DRIFT), share), heat)
    if amount == mass_of(cell):
        put_air(g, at)
    else:
        g.words[at] = cell - (amount << c.MASS_SHIFT)
    return amount


class Line(NamedTuple):
    ats: Any
    """The index of each of its cells."""
    axis: int
    seed: int
    rounding: int


@inline
def line_through(ats: Any, axis: int, x: int, y: int, z: int, time: int, draws: int) -> Line:
    """The coordinate along the axis is given as 0."""
    rounding = draw_for(x + y, z + y * 32768) + time * c.GOLDEN & c.SPEED - 1
    return Line(ats, axis, draw_for(draw_for(draw_for(draws, z), y), x), rounding)


@inline
def is_blast(g: Grid, cell: int) -> bool:
    return cell & c.STATE_BITS == g.traits[c.BLAST_STATE]


@inline
def shock_after(g: Grid, cell: int, shock: int) -> int:
    phase = cell & c.PHASE_BITS
    left = max(shock - where(phase == c.GAS, c.SPEED * 3 // 8, c.SPEED // 16), 0)
    return where(is_blast(g, cell), min(shock + c.SPEED, 3 * c.SPEED), where(phase == c.SOLID, 0, left))
