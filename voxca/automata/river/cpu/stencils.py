"""The twins that read only the cells next to their own."""

from typing import Any

import numpy as np
from numpy import float32 as f32

from voxca.automata.river import constants
from voxca.automata.river.cells import CellKind
from voxca.automata.river.drawing import looks
from voxca.automata.river.water.grid import PAD
from voxca.compute import jit
from voxca.compute.twins import Voxels
from voxca.core.grid import Array

WATER, SOURCE = int(CellKind.WATER), int(CellKind.SOURCE)
ZERO, QUARTER, HALF, ONE, TRACE = f32(0), f32(0.25), f32(0.5), f32(1), f32(constants.TRACE)


@jit.inline
def flushed(value: Any) -> Any:
    return value if abs(value) > TRACE else ZERO


@jit.inline
def _laplacian(speed: Array, grip: int, z: int, x: int) -> Any:
    return (
        (speed[z, x - 1] + speed[z, x + 1])
        + (speed[z - 1, x] + speed[z + 1, x])
        - f32(np.uint8(grip)) * speed[z, x]
    )


@jit.serial
def diffuse(
    first: int, last: int, width: int,
    u: Array, v: Array, new_u: Array, new_v: Array, pressure: Array,
    gate_x: Array, gate_z: Array, friction: Array,
    viscosity: float, share: float, slider_speed: float,
) -> None:  # fmt: skip
    for z in range(first + PAD, last + PAD):
        for i in range(width):
            x = i + PAD
            sliders = f32(np.uint8(friction[z, x] >> 16))
            pull = _laplacian(u, friction[z, x], z, x) + f32(2) * slider_speed * sliders
            push = pressure[z, x - 1] - pressure[z, x]
            new_u[z, x] = gate_x[z, x] * flushed(u[z, x] + viscosity * pull + share * push)
        for i in range(width):
            x = i + PAD
            push = pressure[z - 1, x] - pressure[z, x]
            new_v[z, x] = gate_z[z, x] * flushed(
                v[z, x] + viscosity * _laplacian(v, friction[z, x] >> 8, z, x) + share * push
            )


@jit.inline
def _is_flowing(cell: int) -> bool:
    return (cell >= WATER) & (cell < SOURCE)


@jit.serial
def diverge(
    first: int, last: int, width: int,
    u: Array, v: Array, cells: Array, supply: Array, residual: Array, change: Array, rate: float,
) -> tuple[float]:  # fmt: skip
    traffic = np.zeros(width, np.float32)
    for z in range(first + PAD, last + PAD):
        for i in range(width):
            x = i + PAD
            given, outflow = rate * supply[z, x], (u[z, x + 1] - u[z, x]) + (v[z + 1, x] - v[z, x])
            flowing = f32(_is_flowing(cells[z, x]))
            residual[z, x] = flowing * (given - outflow)
            traffic[i] += abs(given + (ONE - flowing) * outflow)
        for i in range(width):
            change[z, i + PAD] = ZERO
    return (traffic.sum(),)


@jit.serial
def correct(
    first: int, last: int, width: int,
    u: Array, v: Array, pressure: Array, change: Array, cells: Array,
    head: Array, gate_x: Array, gate_z: Array, gravity: float,
) -> None:  # fmt: skip
    for z in range(first + PAD, last + PAD):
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
def curl_at(u: Array, v: Array, z: int, x: int) -> Any:
    """At the centre of a cell."""
    along = (v[z, x + 1] + v[z + 1, x + 1]) - (v[z, x - 1] + v[z + 1, x - 1])
    return (along - ((u[z + 1, x] + u[z + 1, x + 1]) - (u[z - 1, x] + u[z - 1, x + 1]))) * QUARTER


@jit.serial
def draw_water(
    first: int, last: int, width: int,
    u: Array, v: Array, dye: Array, foam: Array, pressure: Array, backdrop: Array,
    types: Voxels, shade: Voxels, overlay: int,
) -> None:  # fmt: skip
    shown, tints = types.cells[0], shade.cells[0]
    for z in range(first + PAD, min(last, len(shown)) + PAD):
        for i in range(shown.shape[1]):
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
                    value = curl_at(u, v, z, x) / constants.HALF_VORTICITY
                else:
                    value = pressure[z, x] / constants.HALF_PRESSURE
                look = looks.POSITIVE if value >= 0 else looks.NEGATIVE
                tint = int(255 * value * value / (1 + value * value))
            shown[z - PAD, i], tints[z - PAD, i] = look, tint
