"""How the cells of a 2x2 block move. The twin of kernels/sandbox/motion.h.

Nothing here touches memory, so that a loop over blocks becomes vector code. Each function also says whether
any throw of the dice could have changed the cells.
"""

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.words import Word, i32, is_empty, is_wet, mass, oil, phase, water
from voxca.compute.jit import inline

_OIL_UNIT = 1 << c.OIL_SHIFT


@inline
def _rank(cell: Word) -> Word:
    liquid = i32(c.WATER_RANK) if water(cell) >= oil(cell) else i32(c.OIL_RANK)
    fluid = i32(c.AIR_RANK) if mass(cell) == 0 else liquid
    return i32(cell >> c.RANK_SHIFT & c.RANK_MASK) if cell < 0 else fluid


@inline
def _displaces(heavy: Word, light: Word) -> Word:
    movable = (phase(heavy) != c.SOLID) & (phase(light) != c.SOLID)
    packed = (phase(heavy) == c.POWDER) & (phase(light) == c.POWDER)
    return movable & (not packed) & (_rank(heavy) > _rank(light))


@inline
def _swapped(first: Word, second: Word, swap: Word) -> tuple[Word, Word]:
    return second if swap else first, first if swap else second


@inline
def _pour(low: Word, high: Word, rises: Word) -> tuple[Word, Word, Word]:
    """Liquid drops as far as there is room, water first; then oil trades places with water above it."""
    room = max(i32(c.FULL - mass(low)), i32(0))
    water_drop = min(water(high), room)
    oil_drop = min(oil(high), i32(room - water_drop))
    trade = min(oil(low), i32(water(high) - water_drop), i32(c.MASS_MASK - max(water(low), oil(high))))
    traded = trade if rises else i32(0)
    moved = i32(water_drop + traded + (oil_drop - traded) * _OIL_UNIT)
    afloat = i32(c.AFLOAT) if traded > 0 else i32(0)
    return i32(low + moved), i32((high - moved) & ~afloat), i32(water_drop | oil_drop | trade) != 0


@inline
def _fall(low: Word, high: Word, throw: Word) -> tuple[Word, Word, Word]:
    """`throw` is from 0 to 7. Were falling certain, falling matter would form stripes."""
    pours = is_wet(low) & (high >= 0)
    poured_low, poured_high, could_pour = _pour(low, high, throw >= 3)
    sinks = _displaces(high, low)
    drag = i32(3) if not is_empty(low) else i32(2) if high < 0 else i32(1)
    low, high = _swapped(low, high, sinks & (throw >= drag))
    return poured_low if pours else low, poured_high if pours else high, could_pour if pours else sinks


@inline
def _slides(top: Word, below: Word, side: Word, diagonal: Word) -> Word:
    loose = (top < 0) & (phase(top) != c.GAS)
    return loose & (not _displaces(top, below)) & _displaces(top, side) & _displaces(top, diagonal)


@inline
def _slip(cell: Word) -> Word:
    """The chance in 8 of sliding. It is less in mid-air, so that a falling clump holds together."""
    return i32(7) if cell & c.SUPPORTED != 0 else i32(3)


@inline
def _launched(cell: Word, heading: int) -> Word:
    return i32(cell & ~c.HEADING | c.TUMBLING | heading) if cell & c.SUPPORTED != 0 else cell


@inline
def _urge(cell: Word, other: Word, flow: Word) -> Word:
    """The chance in 16 that a cell trades places with the one beside it, which lies along `flow`."""
    supported = cell & c.SUPPORTED != 0
    heads_there = (cell & c.HEADING != 0) == (flow & c.FLOW_BACK != 0)
    wafts = (phase(cell) == c.GAS) & (phase(other) >= c.LIQUID)
    runs = (phase(cell) == c.LIQUID) & supported
    tumbles = (cell & c.TUMBLING != 0) & (cell < 0)
    drives = (runs | tumbles) & heads_there & _displaces(cell, other)
    flies = is_wet(cell) & (not supported) & is_empty(other)
    bubble = (cell >= 0) & (cell & c.AFLOAT == 0) & (oil(cell) >= c.HALF)
    wobbles = bubble & (other >= 0) & (water(other) >= c.HALF)
    spray = i32(7) if i32(cell & c.FLOW_MASK) == flow else i32(0)
    speed = i32(14) if runs else i32(12)
    return speed if drives else i32(4) if wafts else spray if flies else i32(3) if wobbles else i32(0)


@inline
def _steer(cell: Word, other: Word, flow: Word, tires: Word) -> Word:
    """A whole liquid turns back from what it cannot displace, and what flies loses its way."""
    heads_there = (cell & c.HEADING != 0) == (flow & c.FLOW_BACK != 0)
    turns = (phase(cell) == c.LIQUID) & heads_there & (not _displaces(cell, other))
    slows = (cell < c.SUPPORTED) & tires  # whole, or open and in flight
    impetus = i32(c.TUMBLING) if cell < 0 else i32(c.FLOW_MASK)
    return i32(cell ^ c.HEADING) if turns else i32(cell & ~impetus) if slows else cell


@inline
def _drift(left: Word, right: Word, flow: Word, throw: Word) -> tuple[Word, Word, Word]:
    """`throw` is from 0 to 15."""
    back = i32(flow | c.FLOW_BACK)
    urge = max(_urge(left, right, flow), _urge(right, left, back))
    tires = (urge > 0) & (throw >= 13)
    steered_left, steered_right = _steer(left, right, flow, tires), _steer(right, left, back, tires)
    restless = (urge > 0) | (steered_left != left) | (steered_right != right)
    left, right = _swapped(steered_left, steered_right, throw < urge)
    return left, right, restless


@inline
def _scours(grain: Word, above: Word, ahead: Word, flow: Word) -> Word:
    """Whether the current above a grain could lift it to the cell ahead."""
    current = is_wet(above) & (i32(above & c.FLOW_MASK) == flow)
    return (phase(grain) == c.POWDER) & current & (ahead >= 0)


@inline
def move(
    low_left: Word, low_right: Word, left: Word, right: Word, flow: Word, erosion: Word, dice: Word
) -> tuple[Word, Word, Word, Word, Word]:
    """`flow` is the way from left to right."""
    to_right = _slides(left, low_left, right, low_right)
    to_left = _slides(right, low_right, left, low_left)
    grip = i32(dice >> 24 & 7)
    if to_right & (grip < _slip(left)):
        left, low_right = low_right, _launched(left, 0)
    if to_left & (grip < _slip(right)):
        right, low_left = low_left, _launched(right, c.HEADING)

    low_left, left, left_falls = _fall(low_left, left, i32(dice >> 2 & 7))
    low_right, right, right_falls = _fall(low_right, right, i32(dice >> 5 & 7))
    low_left, low_right, low_drifts = _drift(low_left, low_right, flow, i32(dice >> 8 & 15))
    left, right, high_drifts = _drift(left, right, flow, i32(dice >> 12 & 15))

    forth = _scours(low_left, left, right, flow)
    back = _scours(low_right, right, left, i32(flow | c.FLOW_BACK))
    lifts = (i32(dice >> 16 & 255) < erosion) & (forth != back)
    low_left, right = _swapped(low_left, right, forth & lifts)
    low_right, left = _swapped(low_right, left, back & lifts)

    restless = to_right | to_left | left_falls | right_falls | low_drifts | high_drifts | forth | back
    return low_left, low_right, left, right, restless
