"""The flow's kernels for numba, twins of those of the same names in kernels/river.

Each covers the rows from `first` up to `last`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32 as f32

from voxca.automata.river import constants, looks
from voxca.automata.river.cells import Cell
from voxca.automata.river.engine import PAD
from voxca.compute import jit
from voxca.core.grid import Array

WATER, SPRING, SOURCE = int(Cell.WATER), int(Cell.SPRING), int(Cell.SOURCE)
ZERO, QUARTER, HALF, ONE = f32(0), f32(0.25), f32(0.5), f32(1)
TOP_SPEED, TRACE = f32(constants.TOP_SPEED), f32(constants.TRACE)
FOAM_LASTING, FOAM_CURL = f32(constants.FOAM_LASTING), f32(constants.FOAM_CURL)
FOAM_GAIN, SPECK, SPECK_CHANCE = f32(constants.FOAM_GAIN), f32(constants.SPECK), f32(constants.SPECK_CHANCE)


@jit.inline
def _clamp(value: Any, low: Any, high: Any) -> Any:
    return min(max(value, low), high)


@jit.inline
def _flush(value: Any) -> Any:
    return value if abs(value) > TRACE else ZERO


@jit.inline
def _spline(t: Any) -> tuple[Any, Any, Any, Any]:
    """The weights of Lagrange's cubic through the points at -1, 0, 1 and 2."""
    inner, outer = (t + ONE) * (f32(2) - t) * HALF, t * (t - ONE) * f32(1 / 6)
    return outer * (f32(2) - t), inner * (ONE - t), inner * t, outer * (t + ONE)


@jit.inline
def _cubic(flat: Array, at: Any, stride: Any, tx: Any, tz: Any) -> Any:
    """Between the cell `at` and the next on each axis. It is kept within those four, so it never overshoots."""
    wx, wz = _spline(tx), _spline(tz)
    one, two = np.uint64(1), np.uint64(2)
    total = ZERO
    row = at - stride
    for weight in wz:
        total += weight * (
            (wx[0] * flat[row - one] + wx[1] * flat[row])
            + (wx[2] * flat[row + one] + wx[3] * flat[row + two])
        )
        row += stride
    a, b, c, d = flat[at], flat[at + one], flat[at + stride], flat[at + stride + one]
    return _clamp(total, min(min(a, b), min(c, d)), max(max(a, b), max(c, d)))


@jit.inline
def _upstream(flat: Array, shape: tuple[int, ...], x: int, z: int, speed_x: Any, speed_z: Any) -> Any:
    """The value that arrives at a face in one step."""
    dx, dz = -_clamp(speed_x, -TOP_SPEED, TOP_SPEED), -_clamp(speed_z, -TOP_SPEED, TOP_SPEED)
    whole_x, whole_z = np.floor(dx), np.floor(dz)
    at = _clamp(z + int(whole_z), 1, shape[0] - 3) * shape[1] + _clamp(x + int(whole_x), 1, shape[1] - 3)
    return _clamp(
        _cubic(flat, np.uint64(at), np.uint64(shape[1]), dx - whole_x, dz - whole_z), -TOP_SPEED, TOP_SPEED
    )


@jit.serial
def advect(
    first: int, last: int, width: int,
    u: Array, v: Array, new_u: Array, new_v: Array, gate_x: Array, gate_z: Array, drag: float,
) -> None:  # fmt: skip
    flat_u, flat_v = u.ravel(), v.ravel()
    for z in range(first, last):
        for i in range(width):
            x = i + PAD
            new_u[z, x] = new_v[z, x] = ZERO
            if gate_x[z, x]:
                a, b = u[z, x], ((v[z, x - 1] + v[z, x]) + (v[z + 1, x - 1] + v[z + 1, x])) * QUARTER
                new_u[z, x] = _upstream(flat_u, u.shape, x, z, a, b) / (ONE + drag * np.sqrt(a * a + b * b))
            if gate_z[z, x]:
                a, b = ((u[z - 1, x] + u[z, x]) + (u[z - 1, x + 1] + u[z, x + 1])) * QUARTER, v[z, x]
                new_v[z, x] = _upstream(flat_v, u.shape, x, z, a, b) / (ONE + drag * np.sqrt(a * a + b * b))


@jit.inline
def _friction(speed: Array, grip: Array, z: int, x: int) -> Any:
    return (
        (speed[z, x - 1] + speed[z, x + 1]) + (speed[z - 1, x] + speed[z + 1, x]) - grip[z, x] * speed[z, x]
    )


@jit.serial
def diffuse(
    first: int, last: int, width: int,
    u: Array, v: Array, new_u: Array, new_v: Array, pressure: Array,
    gate_x: Array, gate_z: Array, grip_x: Array, grip_z: Array, sliders: Array,
    viscosity: float, share: float, slider_speed: float,
) -> None:  # fmt: skip
    for z in range(first, last):
        for i in range(width):
            x = i + PAD
            friction = _friction(u, grip_x, z, x) + f32(2) * slider_speed * sliders[z, x]
            push = pressure[z, x - 1] - pressure[z, x]
            new_u[z, x] = gate_x[z, x] * _flush(u[z, x] + viscosity * friction + share * push)
        for i in range(width):
            x = i + PAD
            push = pressure[z - 1, x] - pressure[z, x]
            new_v[z, x] = gate_z[z, x] * _flush(
                v[z, x] + viscosity * _friction(v, grip_z, z, x) + share * push
            )


@jit.inline
def _is_flowing(cell: int) -> bool:
    return (cell >= WATER) & (cell < SOURCE)


@jit.serial
def diverge(
    first: int, last: int, width: int,
    u: Array, v: Array, cells: Array, supply: Array, residual: Array, change: Array, rate: float,
) -> None:  # fmt: skip
    for z in range(first, last):
        for i in range(width):
            x = i + PAD
            gain = rate * supply[z, x] - ((u[z, x + 1] - u[z, x]) + (v[z + 1, x] - v[z, x]))
            residual[z, x] = gain if _is_flowing(cells[z, x]) else ZERO
        for i in range(width):
            change[z, i + PAD] = ZERO


@jit.serial
def correct(
    first: int, last: int, width: int,
    u: Array, v: Array, pressure: Array, change: Array, cells: Array, head: Array, gate_x: Array, gate_z: Array,
    gravity: float,
) -> None:  # fmt: skip
    for z in range(first, last):
        for i in range(width):
            x = i + PAD
            u[z, x] += gate_x[z, x] * (change[z, x - 1] - change[z, x])
        for i in range(width):
            x = i + PAD
            v[z, x] += gate_z[z, x] * (change[z - 1, x] - change[z, x])
        for i in range(width):
            x = i + PAD
            solved, given = pressure[z, x] + change[z, x], gravity * head[z, x]
            pressure[z, x] = solved if _is_flowing(cells[z, x]) else given


@jit.inline
def _walk(cells: Array, x: int, z: int, dx: Any, dz: Any) -> tuple[int, int, Any, Any]:
    """Moves from a cell's centre, a face at a time and never into a bank: to a cell, and an offset in it."""
    strides = int(max(abs(dx), abs(dz))) + 1
    dx, dz = dx / f32(strides), dz / f32(strides)
    ox, oz = ZERO, ZERO
    for _ in range(strides):
        ox, oz = ox + dx, oz + dz
        hop = int(ox > HALF) - int(ox < -HALF)
        hop *= int(cells[z, x + hop] >= WATER)
        x, ox = x + hop, _clamp(ox - f32(hop), -HALF, HALF)
        hop = int(oz > HALF) - int(oz < -HALF)
        hop *= int(cells[z + hop, x] >= WATER)
        z, oz = z + hop, _clamp(oz - f32(hop), -HALF, HALF)
    return x, z, ox, oz


@jit.inline
def _blend(field: Array, x: int, z: int, side_x: int, side_z: int, weights: tuple[Any, Any, Any]) -> Any:
    own = field[z, x]
    along = weights[0] * (field[z, side_x] - own) + weights[1] * (field[side_z, x] - own)
    return own + along + weights[2] * (field[side_z, side_x] - own)


@jit.inline
def _curl(u: Array, v: Array, z: int, x: int) -> Any:
    """At the centre of a cell."""
    along = (v[z, x + 1] + v[z + 1, x + 1]) - (v[z, x - 1] + v[z + 1, x - 1])
    return (along - ((u[z + 1, x] + u[z + 1, x + 1]) - (u[z - 1, x] + u[z - 1, x + 1]))) * QUARTER


@jit.serial
def carry(
    first: int, last: int, width: int,
    u: Array, v: Array, dye: Array, foam: Array, new_dye: Array, new_foam: Array, cells: Array, ink: Array,
    inflow: float, lasting: float, froth: float, salt: int,
) -> None:  # fmt: skip
    flat_dye, flat_foam, stride = dye.ravel(), foam.ravel(), np.uint64(dye.shape[1])
    for z in range(first, last):
        for i in range(width):
            x = i + PAD
            cell = cells[z, x]
            if cell in (SOURCE, SPRING) or cell < WATER:
                new_dye[z, x], new_foam[z, x] = inflow * ink[z, x], ZERO
                continue
            dx = -_clamp((u[z, x] + u[z, x + 1]) * HALF, -TOP_SPEED, TOP_SPEED)
            dz = -_clamp((v[z, x] + v[z + 1, x]) * HALF, -TOP_SPEED, TOP_SPEED)
            px, pz, ox, oz = _walk(cells, x, z, dx, dz)
            side_x, side_z = px + (1 if ox >= 0 else -1), pz + (1 if oz >= 0 else -1)
            wet_x, wet_z = cells[pz, side_x] >= WATER, cells[side_z, px] >= WATER
            wet_corner = (cells[side_z, side_x] >= WATER) & (wet_x | wet_z)
            if wet_x & wet_z & wet_corner:
                at = np.uint64(min(pz, side_z)) * stride + np.uint64(min(px, side_x))
                tx, tz = ox - np.floor(ox), oz - np.floor(oz)
                tint, bubbles = _cubic(flat_dye, at, stride, tx, tz), _cubic(flat_foam, at, stride, tx, tz)
            else:
                ax, az = abs(ox), abs(oz)
                weights = (
                    ax * (ONE - az) * f32(wet_x),
                    az * (ONE - ax) * f32(wet_z),
                    ax * az * f32(wet_corner),
                )
                tint = _blend(dye, px, pz, side_x, side_z, weights)
                bubbles = _blend(foam, px, pz, side_x, side_z, weights)
            curl = _curl(u, v, z, x)
            bubbles = bubbles * FOAM_LASTING + froth * FOAM_GAIN * max(abs(curl) - FOAM_CURL, ZERO)
            square = ((z - PAD) >> 1 << 16) + (i >> 1)
            if f32(jit.hash_pair(salt, square) >> 8) < froth * SPECK_CHANCE * f32(2**24):
                bubbles += SPECK
            new_dye[z, x] = _clamp(_flush(tint * lasting), ZERO, ONE)
            new_foam[z, x] = _clamp(_flush(bubbles), ZERO, ONE)


@jit.serial
def paint(
    first: int, last: int, width: int,
    u: Array, v: Array, dye: Array, foam: Array, pressure: Array, backdrop: Array, types: Array, shade: Array,
    overlay: int,
) -> None:  # fmt: skip
    for z in range(first, min(last, types.shape[0] + PAD)):
        for i in range(types.shape[1]):
            x = i + PAD
            look, tint = backdrop[z, x] & 255, backdrop[z, x] >> 8
            if look >= looks.WATER and overlay < 0:
                look += int(foam[z, x] * f32(looks.FOAM_LEVELS - 1) + HALF)
                tint = int(dye[z, x] * f32(255))
            elif look >= looks.WATER:
                if overlay == constants.SHOW_SPEED:
                    value = np.hypot(u[z, x] + u[z, x + 1], v[z, x] + v[z + 1, x]) / (
                        2 * constants.HALF_SPEED
                    )
                elif overlay == constants.SHOW_VORTICITY:
                    value = _curl(u, v, z, x) / constants.HALF_VORTICITY
                else:
                    value = pressure[z, x] / constants.HALF_PRESSURE
                look = looks.POSITIVE if value >= 0 else looks.NEGATIVE
                tint = int(255 * value * value / (1 + value * value))
            types[z - PAD, i], shade[z - PAD, i] = look, tint


KERNELS: dict[str, Callable[..., Any]] = {
    kernel.__name__: kernel for kernel in (advect, diffuse, diverge, correct, carry, paint)
}
