"""The twins that look upstream.

They gather from anywhere, so they cannot vectorise. Instead they skip dry cells, and use flat arrays with
unsigned indices, which numba need not check for a minus sign.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32

from voxca.automata.river import constants
from voxca.automata.river.cells import CellKind
from voxca.automata.river.cpu.stencils import HALF, ONE, QUARTER, ZERO, curl_at, flushed
from voxca.automata.river.water.grid import PAD
from voxca.compute import jit
from voxca.core.grid import Array

WATER, SPRING, SOURCE = int(CellKind.WATER), int(CellKind.SPRING), int(CellKind.SOURCE)
TOP_SPEED, FOAM_LASTING, FOAM_CURL = (
    f32(constants.TOP_SPEED),
    f32(constants.FOAM_LASTING),
    f32(constants.FOAM_CURL),
)
FOAM_GAIN, SPECK, SPECK_CHANCE = f32(constants.FOAM_GAIN), f32(constants.SPECK), f32(constants.SPECK_CHANCE)


@jit.inline
def _get(flat: Array, at: int) -> Any:
    return flat[np.uint64(at)]


@jit.inline
def _least(a: Any, b: Any) -> Any:
    """One instruction, where `min` also looks for NaN."""
    return a if a < b else b


@jit.inline
def _most(a: Any, b: Any) -> Any:
    return a if a > b else b


@jit.inline
def _clamp(value: Any, low: Any, high: Any) -> Any:
    return _least(_most(value, low), high)


@jit.inline
def _limited(speed: Any) -> Any:
    return _clamp(speed, -TOP_SPEED, TOP_SPEED)


@jit.inline
def _spline(t: Any) -> tuple[Any, Any, Any, Any]:
    """The weights of Lagrange's cubic through the points at -1, 0, 1 and 2."""
    inner, outer = (t + ONE) * (f32(2) - t) * HALF, t * (t - ONE) * f32(1 / 6)
    return outer * (f32(2) - t), inner * (ONE - t), inner * t, outer * (t + ONE)


@jit.inline
def _row(flat: Array, at: int, weights: tuple[Any, ...]) -> Any:
    left = weights[0] * _get(flat, at - 1) + weights[1] * _get(flat, at)
    return left + (weights[2] * _get(flat, at + 1) + weights[3] * _get(flat, at + 2))


@jit.inline
def _cubic(flat: Array, at: int, stride: int, tx: Any, tz: Any) -> Any:
    """Between the cell `at` and the next on each axis. It stays within those four, so it never overshoots."""
    wx, wz = _spline(tx), _spline(tz)
    upper = wz[0] * _row(flat, at - stride, wx) + wz[1] * _row(flat, at, wx)
    lower = wz[2] * _row(flat, at + stride, wx) + wz[3] * _row(flat, at + 2 * stride, wx)
    a, b, c, d = _get(flat, at), _get(flat, at + 1), _get(flat, at + stride), _get(flat, at + stride + 1)
    return _clamp(upper + lower, _least(_least(a, b), _least(c, d)), _most(_most(a, b), _most(c, d)))


@jit.inline
def _arriving(flat: Array, shape: tuple[int, ...], x: int, z: int, a: Any, b: Any, drag: Any) -> Any:
    """The speed that arrives in one step at a face where the water moves at (a, b)."""
    dx, dz = -_limited(a), -_limited(b)
    whole_x, whole_z = np.floor(dx), np.floor(dz)
    at = _clamp(z + int(whole_z), 1, shape[0] - 3) * shape[1] + _clamp(x + int(whole_x), 1, shape[1] - 3)
    return _limited(_cubic(flat, at, shape[1], dx - whole_x, dz - whole_z)) / (
        ONE + drag * np.sqrt(a * a + b * b)
    )


@jit.inline
def _mean_of_square(flat: Array, at: int, stride: int) -> Any:
    return (
        (_get(flat, at) + _get(flat, at + 1)) + (_get(flat, at + stride) + _get(flat, at + stride + 1))
    ) * QUARTER


@jit.serial
def advect(
    first: int, last: int, width: int,
    u: Array, v: Array, new_u: Array, new_v: Array, gate_x: Array, gate_z: Array, drag: float,
) -> None:  # fmt: skip
    us, vs, stride = u.ravel(), v.ravel(), u.shape[1]
    for z in range(first + PAD, last + PAD):
        for i in range(width):
            x = i + PAD
            at = z * stride + x
            along, across = ZERO, ZERO
            if gate_x[z, x]:
                along = _arriving(us, u.shape, x, z, _get(us, at), _mean_of_square(vs, at - 1, stride), drag)
            if gate_z[z, x]:
                across = _arriving(
                    vs, u.shape, x, z, _mean_of_square(us, at - stride, stride), _get(vs, at), drag
                )
            new_u[z, x], new_v[z, x] = along, across


@jit.inline
def _hop(cells: Array, at: int, offset: Any, stride: int) -> tuple[int, Any]:
    """Once an offset from a cell's centre passes a face, moves to the next cell, unless that is a bank."""
    way = int(offset > HALF) - int(offset < -HALF)
    if _get(cells, at + way * stride) < WATER:
        return at, _clamp(offset, -HALF, HALF)
    return at + way * stride, offset - f32(way)


@jit.inline
def _blend(flat: Array, at: int, side_x: int, side_z: int, weights: tuple[Any, ...]) -> Any:
    own = _get(flat, at)
    along = weights[0] * (_get(flat, at + side_x) - own) + weights[1] * (_get(flat, at + side_z) - own)
    return own + along + weights[2] * (_get(flat, at + side_x + side_z) - own)


@jit.inline
def _sample(dye: Array, foam: Array, cells: Array, at: int, stride: int, ox: Any, oz: Any) -> tuple[Any, Any]:
    """The dye and the foam at an offset from a cell's centre, from only the cells that are joined to it."""
    side_x, side_z = 1 - 2 * int(ox < ZERO), stride - 2 * stride * int(oz < ZERO)
    wet_x, wet_z = _get(cells, at + side_x) >= WATER, _get(cells, at + side_z) >= WATER
    wet_corner = (_get(cells, at + side_x + side_z) >= WATER) & (wet_x | wet_z)
    if wet_x & wet_z & wet_corner:
        low, tx, tz = at + min(side_x, 0) + min(side_z, 0), ox - np.floor(ox), oz - np.floor(oz)
        return _cubic(dye, low, stride, tx, tz), _cubic(foam, low, stride, tx, tz)
    ax, az = abs(ox), abs(oz)
    weights = ax * (ONE - az) * f32(wet_x), az * (ONE - ax) * f32(wet_z), ax * az * f32(wet_corner)
    return _blend(dye, at, side_x, side_z, weights), _blend(foam, at, side_x, side_z, weights)


@jit.serial
def carry(
    first: int, last: int, width: int,
    u: Array, v: Array, dye: Array, foam: Array, new_dye: Array, new_foam: Array, cells: Array, ink: Array,
    inflow: float, lasting: float, froth: float, salt: int,
) -> None:  # fmt: skip
    dyes, foams, kinds, stride = dye.ravel(), foam.ravel(), cells.ravel(), dye.shape[1]
    # What needs no gather is worked out a whole row at a time. That also shortens each cell's chain of
    # dependent instructions, so that the processor overlaps more cells.
    dx, dz, made = np.empty(width, f32), np.empty(width, f32), np.empty(width, f32)
    strides, source = np.empty(width, np.int32), np.empty(width, np.int64)
    for z in range(first + PAD, last + PAD):
        for i in range(width):
            x = i + PAD
            a, b = _limited((u[z, x] + u[z, x + 1]) * HALF), _limited((v[z, x] + v[z + 1, x]) * HALF)
            count = np.floor(_most(abs(a), abs(b))) + ONE
            dx[i], dz[i], strides[i] = -a / count, -b / count, np.int32(count)
        for i in range(width):
            made[i] = froth * FOAM_GAIN * _most(abs(curl_at(u, v, z, i + PAD)) - FOAM_CURL, ZERO)
        for i in range(width):
            at, cell = z * stride + i + PAD, cells[z, i + PAD]
            source[i] = -1
            if cell >= WATER and cell != SOURCE and cell != SPRING:
                ox, oz = ZERO, ZERO
                for _ in range(strides[i]):
                    at, ox = _hop(kinds, at, ox + dx[i], 1)
                    at, oz = _hop(kinds, at, oz + dz[i], stride)
                source[i], dx[i], dz[i] = at, ox, oz
        for i in range(width):
            x = i + PAD
            if source[i] < 0:
                new_dye[z, x], new_foam[z, x] = inflow * ink[z, x], ZERO
                continue
            tint, bubbles = _sample(dyes, foams, kinds, source[i], stride, dx[i], dz[i])
            bubbles = bubbles * FOAM_LASTING + made[i]
            square = ((z - PAD) >> 1 << 16) + (i >> 1)
            if f32(jit.hash_pair(salt, square) >> 8) < froth * SPECK_CHANCE * f32(2**24):
                bubbles += SPECK
            new_dye[z, x] = _clamp(flushed(tint * lasting), ZERO, ONE)
            new_foam[z, x] = _clamp(flushed(bubbles), ZERO, ONE)
