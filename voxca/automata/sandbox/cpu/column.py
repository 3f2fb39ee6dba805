"""Stacks the liquid in part of a column. The twin of kernels/sandbox/columns.c, which explains it."""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.words import Word, i32, index, is_empty, is_wet, mass, oil, phase, water
from voxca.compute.jit import inline
from voxca.core.grid import Array


@inline
def _capacity(pressure: Word) -> Word:
    return c.FULL + (pressure >> c.SQUEEZE_SHIFT)


@inline
def _is_in_free_fall(cell: Word) -> Word:
    """A short cut: with nothing beneath it, such a cell keeps its flags and supports nothing."""
    solid = i32(cell & (c.WHOLE | c.PHASE_MASK << c.PHASE_SHIFT)) == c.WHOLE
    stale = (cell & c.SUPPORTED != 0) | (is_empty(cell) & (cell != 0))
    return not (solid | stale)


@inline
def _stack(cells: Array, pressures: Array, start: int, stride: int, most: int) -> tuple[int, bool]:
    """Rewrites the run of liquid that stands on `start`. Returns its length and whether it changed."""
    length = waters = total = room = heads = known = 0
    top = cells[index(start)]
    buried = False
    while True:
        pressure = pressures[index(start + length * stride)]
        heads += pressure + total if pressure > 0 else 0
        known += pressure > 0
        waters += water(top)
        total += mass(top)
        room += _capacity(pressure)
        length += 1
        if length == most or mass(top) < c.HALF:
            break
        above = cells[index(start + length * stride)]
        buried = above >= 0 and oil(top) >= c.DROPLET and water(above) >= c.DROPLET
        if above < 0 or buried:
            break
        top = above

    cut = length == most and mass(top) >= c.HALF
    excess = total - room
    load = max(heads // known - total, 0) if known > 0 and mass(top) >= c.HALF else 0
    if cut:
        load = max(load, pressure - mass(top))
    stretched = cut and load > c.FULL and excess > -length * c.DROPLET
    if not stretched and excess < -c.HALF:
        load = 0
    spread = (excess if stretched else max(excess, 0)) + length * c.FULL
    share, odd = spread // length - c.FULL, spread % length
    afloat = top & c.AFLOAT if cut else 0 if buried else c.AFLOAT

    for commit in (False, True):
        left, water_left, supported = total, waters, c.SUPPORTED
        differs = False
        for j in range(length):
            at = index(start + j * stride)
            old, old_pressure = cells[at], pressures[at]
            held = min(left, _capacity(old_pressure) + share + (j < odd))
            held_water = min(water_left, held)
            flags = supported | (afloat if held > held_water else 0)
            pressure = min(load + left, c.MAX_PRESSURE) if held > 0 else 0
            if commit:
                cells[at] = flags | held_water | (held - held_water) << c.OIL_SHIFT
                pressures[at] = pressure
            elif (
                flags != old & ~c.MASSES
                or max(abs(held - mass(old)), abs(held_water - water(old))) > c.MASS_SLACK
                or abs(pressure - old_pressure) > c.PRESSURE_SLACK
            ):
                differs = True
                break
            left -= held
            water_left -= held_water
            supported = c.SUPPORTED if held >= c.HALF else 0
        if not differs and not commit:
            return length, False
    return length, True


@inline
def settle(cells: Array, pressures: Array, start: int, stride: int, count: int) -> bool:
    """Returns whether anything changed."""
    supported = cells[index(start)] & c.SUPPORTED
    changed = False
    j = 0
    while j < count:
        at = start + j * stride
        cell = cells[index(at)]
        if supported and is_wet(cell):
            length, stacked = _stack(cells, pressures, at, stride, count - j)
            changed |= stacked
            j += length
            supported = c.SUPPORTED if mass(cells[index(at + (length - 1) * stride)]) >= c.HALF else 0
            continue
        if not supported and _is_in_free_fall(cell) & (pressures[index(at)] == 0):
            j += 1
            continue
        new = (cell & ~c.SUPPORTED if (cell < 0) | is_wet(cell) else 0) | supported
        old_pressure = pressures[index(at)]
        pressure = old_pressure if (cell >= 0) & (mass(cell) >= c.HALF) else 0
        changed |= (new != cell) | (pressure != old_pressure)
        cells[index(at)], pressures[index(at)] = new, pressure
        supported = c.SUPPORTED if phase(cell) == c.SOLID else supported if phase(cell) <= c.LIQUID else 0
        j += 1
    return changed
