"""How the cells of a 2x2 block age and react. The twin of kernels/sandbox/reactions.h."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.words import Word, i32, index, kind, oil, water
from voxca.compute.jit import hash_pair, inline
from voxca.core.grid import Array


@inline
def _exposed(cell: Word) -> Word:
    """The kind that reacts: a slick of oil covers the water in its cell."""
    return i32(c.OIL) if cell >= 0 and oil(cell) >= c.FILM else kind(cell)


@inline
def _become(table: Array, cell: Word, old: Word, new: Word) -> Word:
    if new == old:
        return cell
    if cell < 0:
        amount = c.AMOUNT_UNIT * ((cell & c.AMOUNT_MASK) + 1)
    else:
        amount = c.FULL if old == c.AIR else water(cell) if old == c.WATER else oil(cell)
        rest = cell & ~(c.MASS_MASK << (c.OIL_SHIFT if old == c.OIL else 0))
        if water(rest) + oil(rest) > 0:  # the other liquid stays, and leaves no room for the product
            return i32(rest)
    fresh = table[index(c.FRESH + new)]
    if fresh < 0:
        return i32(fresh & ~c.AMOUNT_MASK | (min(amount, c.FULL) - 1) // c.AMOUNT_UNIT)
    return i32(0 if new == c.AIR else amount if new == c.WATER else amount << c.OIL_SHIFT)


@inline
def _age(table: Array, cells: Array, at: int, dice: int) -> bool:
    cell = cells[index(at)]
    chance = table[index(c.AGEING + kind(cell))]
    if chance != 0 and hash_pair(dice, at & 0xFFFFFFFF) % c.CERTAIN < chance:
        if cell & c.AGE_MASK == c.AGE_MASK:
            cells[index(at)] = _become(table, cell, kind(cell), table[index(c.REMAINS + kind(cell))])
        else:
            cells[index(at)] = cell + (1 << c.AGE_SHIFT)
    return chance != 0


@inline
def _meet(table: Array, cells: Array, here: int, there: int, dice: int) -> bool:
    first, second = cells[index(here)], cells[index(there)]
    one, other = _exposed(first), _exposed(second)
    pair = table[index(c.PAIRS + one * c.KINDS + other)]
    if pair == 0:
        return False
    if pair & c.FEEDS_FIRST and first < 0:
        first = i32(first & ~c.AGE_MASK)
    if pair & c.FEEDS_SECOND and second < 0:
        second = i32(second & ~c.AGE_MASK)
    place = pair & (c.FEEDS_FIRST - 1)
    if place != 0:
        throw = hash_pair(dice, (there - here) & 0xFFFFFFFF) % c.CERTAIN
        while table[index(place)] != 0 and throw >= table[index(place)] >> 14:
            place += 1
        outcome = table[index(place)]
        if outcome != 0:
            first = _become(table, first, one, i32(outcome >> 7 & c.KIND_MASK))
            second = _become(table, second, other, i32(outcome & c.KIND_MASK))
    cells[index(here)], cells[index(there)] = first, second
    return True


@inline
def react(table: Array, cells: Array, corner: int, across: int, up: int, dice: int) -> bool:
    """Returns whether any throw could have changed the block."""
    if dice >> 31:  # mirrored, so that neither side reacts first
        corner, across = corner + across, -across
    restless = False
    for one in range(4):
        here = corner + (one & 1) * across + (one >> 1) * up
        for other in range(one + 1, 4):
            there = corner + (other & 1) * across + (other >> 1) * up
            restless |= _meet(table, cells, here, there, hash_pair(dice, one))
        restless |= _age(table, cells, here, dice)
    return restless
