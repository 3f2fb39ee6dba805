"""The pressure solver's kernels for numba, twins of those of the same names in kernels/river.

Each covers the rows from `first` up to `last`. Red cells are those with an even x + z. A sweep works out
every cell of a row and uses only one colour: twice the sums, but no stride or branch to stop vectorising.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from voxca.automata.river.engine import PAD
from voxca.compute import jit
from voxca.core.grid import Array

_PASSES = 4
_RING = 3
"""Rows in flight between two sweeps are kept in a ring of four; this masks a row's number into it."""


@jit.inline
def _around(ring: Array, link_x: Array, link_z: Array, z: int, x: int) -> Any:
    """The weighted sum of a cell's four neighbours."""
    along = link_x[z, x] * ring[z & _RING, x - 1] + link_x[z, x + 1] * ring[z & _RING, x + 1]
    return along + (link_z[z, x] * ring[(z - 1) & _RING, x] + link_z[z + 1, x] * ring[(z + 1) & _RING, x])


@jit.inline
def _relax(
    out: Array,
    ring: Array,
    z: int,
    width: int,
    residual: Array,
    link_x: Array,
    link_z: Array,
    reciprocal: Array,
) -> None:
    for i in range(width):
        x = i + PAD
        out[z & _RING, x] = (residual[z, x] + _around(ring, link_x, link_z, z, x)) * reciprocal[z, x]


@jit.serial
def coarsen(
    first: int, last: int, width: int,
    residual: Array, link_x: Array, link_z: Array, reciprocal: Array, coarse: Array,
) -> None:  # fmt: skip
    red = np.zeros((_RING + 1, width + 2 * PAD), np.float32)
    black, left = np.zeros_like(red), np.zeros_like(red)
    for lead in range(first - 2, last + 2):
        for x in range(width + 2 * PAD):
            red[lead & _RING, x] = residual[lead, x] * reciprocal[lead, x]
        if lead >= first:
            _relax(black, red, lead - 1, width, residual, link_x, link_z, reciprocal)
        z = lead - 2
        if z >= first:
            for i in range(width):
                left[z & 1, i] = _around(black, link_x, link_z, z, i + PAD)
            if z & 1:
                for i in range(width // 2):
                    coarse[(z + PAD) // 2, i + PAD] = left[0, 2 * i] + left[1, 2 * i + 1]


@jit.serial
def refine(
    first: int, last: int, width: int,
    residual: Array, link_x: Array, link_z: Array, reciprocal: Array, coarse: Array, estimate: Array,
) -> None:  # fmt: skip
    # Red as on the way down, then black, red, black and red; each pass trails the one before by a row.
    rings = np.zeros((_PASSES + 1, _RING + 1, width + 2 * PAD), np.float32)
    start, black, red = rings[0], rings[_PASSES - 1], rings[_PASSES]
    spread = np.zeros(width + 2 * PAD, np.float32)
    end = len(residual) - PAD
    for lead in range(max(first - _PASSES, PAD), last + _PASSES):
        if lead < end:
            if not lead & 1:
                for i in range(width // 2):
                    spread[2 * i + PAD] = spread[2 * i + PAD + 1] = coarse[(lead + PAD) // 2, i + PAD]
            for x in range(width + 2 * PAD):
                start[lead & _RING, x] = residual[lead, x] * reciprocal[lead, x] + spread[x]
        for behind in range(1, _PASSES + 1):
            if PAD <= lead - behind < end:
                _relax(
                    rings[behind],
                    rings[behind - 1],
                    lead - behind,
                    width,
                    residual,
                    link_x,
                    link_z,
                    reciprocal,
                )
        z = lead - _PASSES
        if z >= first:
            for x in range(width + 2 * PAD):
                if_black, if_red = black[z & _RING, x], red[z & _RING, x]
                estimate[z, x] = if_black if (x + z) & 1 else if_red


@jit.serial
def direct(
    first: int, last: int, width: int, matrix: Array, places: Array, residual: Array, estimate: Array
) -> None:
    sums = np.zeros(width, np.float32)
    for column in range(width):
        value = residual.flat[places[column, 0]]
        for row in range(width):
            sums[row] += matrix[column, row] * value
    for row in range(width):
        estimate.flat[places[row, 0]] = sums[row]


@jit.serial
def measure(
    first: int, last: int, width: int,
    residual: Array, estimate: Array, link_x: Array, link_z: Array, leak: Array, response: Array, effect: Array,
) -> tuple[float, float, float]:  # fmt: skip
    # A sum for each column keeps the order of the additions fixed, and still vectorises.
    slope, energy, overlap = (
        np.zeros(width, np.float32),
        np.zeros(width, np.float32),
        np.zeros(width, np.float32),
    )
    for z in range(first, last):
        for i in range(width):
            x = i + PAD
            own = estimate[z, x]
            along = link_x[z, x] * (own - estimate[z, x - 1]) + link_x[z, x + 1] * (own - estimate[z, x + 1])
            across = link_z[z, x] * (own - estimate[z - 1, x]) + link_z[z + 1, x] * (own - estimate[z + 1, x])
            response[z, x] = along + across + leak[z, x] * own
        _accumulate(slope, estimate, residual, z)
        _accumulate(energy, estimate, response, z)
        _accumulate(overlap, estimate, effect, z)
    return slope.sum(), energy.sum(), overlap.sum()


@jit.inline
def _accumulate(sums: Array, a: Array, b: Array, z: int) -> None:
    for i in range(len(sums)):
        sums[i] += a[z, i + PAD] * b[z, i + PAD]


@jit.serial
def descend(
    first: int, last: int, width: int,
    residual: Array, estimate: Array, response: Array, effect: Array, direction: Array, solution: Array,
    keep: float, reach: float,
) -> tuple[float]:  # fmt: skip
    worst = np.zeros(width + 2 * PAD, np.float32)
    for z in range(first, last):
        for x in range(len(worst)):
            direction[z, x] = step = estimate[z, x] + keep * direction[z, x]
            solution[z, x] += reach * step
        for x in range(len(worst)):
            effect[z, x] = step = response[z, x] + keep * effect[z, x]
            residual[z, x] -= reach * step
        for x in range(len(worst)):
            worst[x] = max(worst[x], abs(residual[z, x]))
    return (worst.max(),)


KERNELS: dict[str, Callable[..., Any]] = {
    kernel.__name__: kernel for kernel in (coarsen, refine, direct, measure, descend)
}
