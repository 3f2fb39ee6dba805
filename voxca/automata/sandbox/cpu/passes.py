"""Shares out the blocks and segments of each pass among the cores, leaving out tiles at rest."""

from typing import Any

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.column import settle
from voxca.automata.sandbox.cpu.motion import move
from voxca.automata.sandbox.cpu.reactions import react
from voxca.automata.sandbox.cpu.row import level
from voxca.automata.sandbox.cpu.words import Word, i32, index, is_awake, stir
from voxca.compute.jit import hash_pair, inline, prange, serial, threaded
from voxca.core.grid import Array

_Shape = tuple[int, int, int]
_Beat = tuple[int, int, int, int]
_signed: Any = np.int64
"""`prange` counts without a sign."""
_SPAN = c.TILE // 2
"""Blocks that are moved together."""


@inline
def _dice(seed: int, at: int) -> Word:
    """`hash_pair`, in 32 bits throughout."""
    x = np.uint32(seed * 0x2C1B3C6D + at * 0x297A2D39 + 0x68E31DA4)
    x = np.uint32((x ^ (x >> 16)) * 0x21F0AAAD)
    x = np.uint32((x ^ (x >> 15)) * 0x735A2D97)
    return i32(x ^ (x >> 15))


@serial
def _move_span(span: Array, corner: int, step: int, flow: int, erosion: int, dice: int) -> None:
    for i in range(_SPAN):
        throw = _dice(dice, corner + i * step)
        moved = move(
            span[i], span[_SPAN + i], span[2 * _SPAN + i], span[3 * _SPAN + i], i32(flow), i32(erosion), throw
        )
        span[i], span[_SPAN + i], span[2 * _SPAN + i], span[3 * _SPAN + i] = moved[:4]
        span[4 * _SPAN + i] = moved[4]


@inline
def _load(cells: Array, span: Array, part: int, start: int, count: int, step: int, across: int) -> Word:
    """Splits one row of blocks into its left and right cells. Returns the bits of all its whole cells."""
    bits = i32(0)
    for i in range(count):
        at = start + step * i
        left, right = cells[index(at)], cells[index(at + across)]
        span[index(part + i)], span[index(part + _SPAN + i)] = left, right
        bits = i32(bits | left & left >> 31 | right & right >> 31)
    return bits


@inline
def _store(cells: Array, span: Array, part: int, start: int, count: int, step: int, across: int) -> None:
    for i in range(count):
        at = start + step * i
        left, right = span[index(part + i)], span[index(part + _SPAN + i)]
        cells[index(at)], cells[index(at + across)] = left, right


@inline
def _run_span(
    cells: Array,
    span: Array,
    table: Array,
    corner: int,
    count: int,
    step: int,
    across: int,
    up: int,
    flow: int,
    erosion: int,
    open_reacts: bool,
    dice: int,
) -> bool:
    """Moves and reacts `count` blocks, `step` apart. Returns whether any throw could have changed them."""
    lively = i32(0)
    for row in range(2):
        part, start = 2 * _SPAN * row, corner + up * row
        if step == 2:  # strides that LLVM knows become vector code
            lively |= _load(cells, span, part, start, count, 2, 1)
        else:
            lively |= _load(cells, span, part, start, count, 1, across)
    _move_span(span, corner, step, flow, erosion, dice)
    restless = False
    for i in range(count):
        restless |= span[index(4 * _SPAN + i)] != 0
    for row in range(2 if restless else 0):
        part, start = 2 * _SPAN * row, corner + up * row
        if step == 2:
            _store(cells, span, part, start, count, 2, 1)
        else:
            _store(cells, span, part, start, count, 1, across)
    if open_reacts or lively & c.LIVELY:
        for i in range(count):
            lively = i32(0)
            for part in range(4):
                lively |= span[index(part * _SPAN + i)] & span[index(part * _SPAN + i)] >> 31
            if open_reacts or lively & c.LIVELY:
                at = corner + i * step
                restless |= react(table, cells, at, across, up, _dice(dice, at) & 0xFFFFFFFF)
    return restless


@serial
def _block_rows(
    cells: Array,
    stirs: Array,
    table: Array,
    shape: _Shape,
    y: int,
    erosion: int,
    open_reacts: bool,
    beat: _Beat,
) -> None:
    """The blocks in rows y and y + 1 of every layer."""
    depth, height, width = shape
    clock, turn, cuts, dice = beat
    layout = hash_pair(cuts, y) ^ turn
    offset = layout & 1
    span = np.zeros(5 * _SPAN, np.int32)
    for z in range(depth):
        near = z - ((z ^ offset) & 1)
        deep = layout & 2 != 0 and near >= 0 and near + 1 < depth
        if deep and z != near:
            continue
        step, across, flow = (1, height * width, c.FLOW_Z) if deep else (2, 1, c.FLOW_X)
        far = z + deep
        for x in range(0 if deep else offset, width - 1, _SPAN * step):
            count = min(_SPAN, (width - x) // step)
            end = x + count * step - 1
            corners = (
                (x, y, z),
                (end, y, far),
                (x, y + 1, z),
                (end, y + 1, far),
                (x, y, far),
                (x, y + 1, far),
            )
            awake = False
            for i, j, k in corners:
                awake |= is_awake(stirs, i, j, k, clock)
            corner = (z * height + y) * width + x
            if awake and _run_span(
                cells, span, table, corner, count, step, across, width, flow, erosion, open_reacts, dice
            ):
                for i, j, k in corners:
                    stir(stirs, i, j, k, clock)


@threaded
def blocks(
    cells: Array,
    stirs: Array,
    table: Array,
    shape: _Shape,
    lift: int,
    erosion: int,
    open_reacts: bool,
    beat: _Beat,
) -> None:
    for pair in prange((shape[1] - lift) // 2):
        _block_rows(cells, stirs, table, shape, lift + 2 * _signed(pair), erosion, open_reacts, beat)


@inline
def _cut(line: int, turn: int, cuts: int) -> tuple[int, int]:
    """How far a line's segments are shifted back, and two more bits that take every value in four turns."""
    throw = hash_pair(cuts, line)
    return (throw + (turn & 1) * (c.SEGMENT // 2) + (turn & 2) * (c.SEGMENT // 8)) % c.SEGMENT, (
        throw >> 8 ^ turn
    ) & 3


@serial
def _column_band(
    cells: Array, pressures: Array, stirs: Array, shape: _Shape, band: int, z: int, beat: _Beat
) -> None:
    _, height, width = shape
    clock, turn, cuts, _ = beat
    for x in range(1, width - 1):
        start = band * c.SEGMENT - _cut(z * width + x // c.SHEAF, turn, cuts)[0]
        low, high = max(start, 0), min(start + c.SEGMENT, height - 1) - 1
        if low > high or not (is_awake(stirs, x, low, z, clock) or is_awake(stirs, x, high, z, clock)):
            continue
        if settle(cells, pressures, (z * height + low) * width + x, width, high - low + 1):
            stir(stirs, x, low, z, clock)
            stir(stirs, x, high, z, clock)


@threaded
def columns(cells: Array, pressures: Array, stirs: Array, shape: _Shape, beat: _Beat) -> None:
    bands = shape[1] // c.SEGMENT + 2
    for job in prange(shape[0] * bands):
        _column_band(cells, pressures, stirs, shape, _signed(job) % bands, _signed(job) // bands, beat)


@serial
def _rows_at(
    cells: Array, pressures: Array, stirs: Array, shape: _Shape, y: int, deep: bool, beat: _Beat
) -> None:
    depth, height, width = shape
    clock, turn, cuts, _ = beat
    lines, length, stride, flow = (
        (width, depth, height * width, c.FLOW_Z) if deep else (depth, width, 1, c.FLOW_X)
    )
    for line in range(lines):
        shift, bits = _cut(line * height + y, turn, cuts)
        for start in range(-shift, length, c.SEGMENT):
            low, high = max(start, 0), min(start + c.SEGMENT, length) - 1
            first, last = ((line, y, low), (line, y, high)) if deep else ((low, y, line), (high, y, line))
            if not (is_awake(stirs, *first, clock) or is_awake(stirs, *last, clock)):
                continue
            x, _, z = last if bits & 1 else first
            way, step = (flow | c.FLOW_BACK, -stride) if bits & 1 else (flow, stride)
            if level(
                cells, pressures, (z * height + y) * width + x, step, high - low + 1, way, bits & 2 != 0
            ):
                stir(stirs, *first, clock)
                stir(stirs, *last, clock)


@threaded
def rows(cells: Array, pressures: Array, stirs: Array, shape: _Shape, deep: bool, beat: _Beat) -> None:
    for y in prange(1, shape[1] - 1):
        _rows_at(cells, pressures, stirs, shape, _signed(y), deep, beat)
