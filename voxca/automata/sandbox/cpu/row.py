"""Levels the liquid in part of a row. The twin of kernels/sandbox/rows.c, which explains it."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.words import Word, index, mass, oil, water
from voxca.compute.jit import inline
from voxca.core.grid import Array


@inline
def _is_barrier(cell: Word) -> Word:
    return (cell < 0) | ((oil(cell) >= c.DROPLET) & (cell & c.AFLOAT == 0))


@inline
def _links(cell: Word) -> Word:
    return (cell & c.SUPPORTED != 0) | (mass(cell) >= c.HALF)


@inline
def _is_unknown(cell: Word, pressure: Word) -> Word:
    return (pressure == 0) & (mass(cell) >= c.HALF)


@inline
def _chain_length(cells: Array, start: int, stride: int, most: int) -> tuple[int, bool]:
    """The cells that level together with the wet one at `start`, and whether any of them is supported."""
    last = flags = cells[index(start)]
    reach = 0
    length = 1
    while length < most:
        if mass(last) > 0:
            reach = 0 if mass(last) < c.FILM else c.REACH // 2 if oil(last) > water(last) else c.REACH
        cell = cells[index(start + length * stride)]
        if _is_barrier(cell) or not (_links(last) | _links(cell)) or (mass(cell) == 0 and reach == 0):
            break
        reach -= 1
        flags |= cell
        last = cell
        length += 1
    return length, flags & c.SUPPORTED != 0


@inline
def _even_out(
    cells: Array, pressures: Array, start: int, stride: int, length: int, flow: int, thick: bool
) -> bool:
    waters = oils = loads = most_water = most_oil = most_load = unknown = 0
    least_water = least_oil = least_load = c.MAX_PRESSURE
    for j in range(length):
        cell, load = cells[index(start + j * stride)], pressures[index(start + j * stride)]
        waters, oils, loads = waters + water(cell), oils + oil(cell), loads + load
        least_water, most_water = min(least_water, water(cell)), max(most_water, water(cell))
        least_oil, most_oil = min(least_oil, oil(cell)), max(most_oil, oil(cell))
        blind = _is_unknown(cell, load)
        least_load, most_load = least_load if blind else min(least_load, load), max(most_load, load)
        unknown += blind
    gap = max(most_load - least_load, 0)
    guess = loads // (length - unknown) if 0 < unknown < length else 0
    loads += guess * unknown
    uneven = max(most_water - least_water, most_oil - least_oil) > c.MASS_SLACK
    oily = oils > waters
    if not (uneven or guess > 0 or gap > c.PRESSURE_SLACK) or (oily and thick):
        return False

    mean_water, odd_water = divmod(waters, length)
    mean_oil, odd_oil = divmod(oils, length)
    mean_load, odd_load = divmod(loads, length)
    limit = min(mean_oil if oily else mean_water, c.HALF, c.MASS_MASK - 1 - max(mean_oil, mean_water))
    shift = c.PUSH_SHIFT
    while limit > 0 and gap >> shift >= limit:
        shift += 1
    gained = pushed = crossing = 0
    for j in range(length):
        at = index(start + j * stride)
        cell = cells[at]
        load = mean_load + (j < odd_load)
        gained += load - (guess if _is_unknown(cell, pressures[at]) else pressures[at])
        push = (gained >> shift) - pushed if limit > 0 else 0
        pushed += push
        new_water = mean_water + (j < odd_water) + (0 if oily else push)
        new_oil = mean_oil + (j < odd_oil) + (push if oily else 0)
        entering = crossing
        crossing += mass(cell) - new_water - new_oil
        current = entering + crossing
        way = (
            flow
            if current > 2 * c.CURRENT
            else flow ^ c.FLOW_BACK
            if current < -2 * c.CURRENT
            else cell & c.FLOW_MASK
        )
        flags = cell & c.SUPPORTED | way | (c.AFLOAT if new_oil > 0 else 0)
        cells[at] = flags | new_water | new_oil << c.OIL_SHIFT
        pressures[at] = load
    return True


@inline
def level(
    cells: Array, pressures: Array, start: int, stride: int, count: int, flow: int, thick: bool
) -> bool:
    """`flow` is the way that `stride` goes, and oil stays if `thick`. Returns whether anything changed."""
    bearing = False
    for j in range(count):
        bearing |= cells[index(start + j * stride)] >= c.SUPPORTED
    changed = False
    j = 0
    while bearing and j < count - 1:
        at = start + j * stride
        length, supported = 1, False
        if not _is_barrier(cells[index(at)]) and mass(cells[index(at)]) > 0:
            length, supported = _chain_length(cells, at, stride, count - j)
        if length > 1 and supported:
            changed |= _even_out(cells, pressures, at, stride, length, flow, thick)
        j += length
    return changed
