"""The pressure solver's twins.

Each covers only the span of a row: what lies outside has no link to an unknown. Red cells are those with an
even x + z. A pass works out every cell of a span and uses only one colour: twice the sums, but no stride or
branch to stop it vectorising.
"""

from typing import Any

import numpy as np

from voxca.automata.river.water.grid import PAD
from voxca.compute import jit
from voxca.core.grid import Array

_PASSES = 4
"""On the way up: black, red, black and red."""
_RING = 3
"""Rows in flight between two passes are kept in a ring of four; this masks a row's number into it."""


@jit.inline
def _span(spans: Array, z: int) -> tuple[int, int]:
    """The first column and the count. The masks tell the compiler that no index is negative."""
    return (spans[z, 0] & 0xFFFF) + PAD, spans[z, 1] & 0xFFFF


@jit.inline
def _around(ring: Array, link_x: Array, link_z: Array, z: int, x: int) -> Any:
    """The weighted sum of a cell's four neighbours."""
    along = link_x[z, x] * ring[z & _RING, x - 1] + link_x[z, x + 1] * ring[z & _RING, x + 1]
    return along + (link_z[z, x] * ring[(z - 1) & _RING, x] + link_z[z + 1, x] * ring[(z + 1) & _RING, x])


@jit.inline
def _relax(
    out: Array, ring: Array, z: int,
    residual: Array, link_x: Array, link_z: Array, reciprocal: Array, spans: Array,
) -> None:  # fmt: skip
    start, count = _span(spans, z)
    for i in range(count):
        x = start + i
        out[z & _RING, x] = (residual[z, x] + _around(ring, link_x, link_z, z, x)) * reciprocal[z, x]


@jit.serial
def coarsen(
    first: int, last: int, width: int,
    residual: Array, link_x: Array, link_z: Array, reciprocal: Array, spans: Array, coarse: Array,
) -> None:  # fmt: skip
    first, last = first + PAD, last + PAD
    red = np.zeros((_RING + 1, width + 2 * PAD), np.float32)
    black, left = np.zeros_like(red), np.zeros_like(red)
    for lead in range(first - 2, last + 2):
        start, count = _span(spans, lead)
        for i in range(count):
            red[lead & _RING, start + i] = residual[lead, start + i] * reciprocal[lead, start + i]
        if lead >= first:
            _relax(black, red, lead - 1, residual, link_x, link_z, reciprocal, spans)
        z = lead - 2
        if z >= first:
            start, count = _span(spans, z)
            for i in range(count):
                left[z & 1, i] = _around(black, link_x, link_z, z, start + i)
            if z & 1:
                for i in range(count // 2):
                    coarse[(z + PAD) >> 1, ((start + PAD) >> 1) + i] = left[0, 2 * i] + left[1, 2 * i + 1]


@jit.serial
def refine(
    first: int, last: int, width: int,
    residual: Array, link_x: Array, link_z: Array, reciprocal: Array, spans: Array,
    coarse: Array, estimate: Array,
) -> None:  # fmt: skip
    first, last = first + PAD, last + PAD
    # The first ring is red as on the way down. Each pass fills the next, a row behind.
    rings = np.zeros((_PASSES + 1, _RING + 1, width + 2 * PAD), np.float32)
    guess, black, red = rings[0], rings[_PASSES - 1], rings[_PASSES]
    spread = np.zeros(width, np.float32)
    end = len(residual) - PAD
    for lead in range(max(first - _PASSES, PAD), last + _PASSES):
        if lead < end:
            start, count = _span(spans, lead)
            if not lead & 1:
                for i in range(count // 2):
                    spread[2 * i] = spread[2 * i + 1] = coarse[(lead + PAD) >> 1, ((start + PAD) >> 1) + i]
            for i in range(count):
                x = start + i
                guess[lead & _RING, x] = residual[lead, x] * reciprocal[lead, x] + spread[i]
        for behind in range(1, _PASSES + 1):
            z = lead - behind
            if PAD <= z < end:
                _relax(rings[behind], rings[behind - 1], z, residual, link_x, link_z, reciprocal, spans)
        z = lead - _PASSES
        if z >= first:
            start, count = _span(spans, z)
            for i in range(count):
                if_black, if_red = black[z & _RING, start + i], red[z & _RING, start + i]
                estimate[z, start + i] = if_black if (i + z) & 1 else if_red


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
    residual: Array, estimate: Array, link_x: Array, link_z: Array, leak: Array, spans: Array,
    response: Array, effect: Array,
) -> tuple[float, float, float]:  # fmt: skip
    # A running sum for each lane keeps the order of the additions fixed, and still vectorises.
    slope = np.zeros(width, np.float32)
    energy, overlap = np.zeros_like(slope), np.zeros_like(slope)
    for z in range(first + PAD, last + PAD):
        start, count = _span(spans, z)
        for i in range(count):
            x = start + i
            own = estimate[z, x]
            along = link_x[z, x] * (own - estimate[z, x - 1]) + link_x[z, x + 1] * (own - estimate[z, x + 1])
            across = link_z[z, x] * (own - estimate[z - 1, x]) + link_z[z + 1, x] * (own - estimate[z + 1, x])
            response[z, x] = along + across + leak[z, x] * own
        for i in range(count):
            x = start + i
            own = estimate[z, x]
            slope[i] += own * residual[z, x]
            energy[i] += own * response[z, x]
            overlap[i] += own * effect[z, x]
    return slope.sum(), energy.sum(), overlap.sum()


@jit.serial
def descend(
    first: int, last: int, width: int,
    residual: Array, estimate: Array, response: Array, effect: Array, direction: Array, solution: Array,
    spans: Array, keep: float, reach: float,
) -> tuple[float, float]:  # fmt: skip
    net, worst = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for z in range(first + PAD, last + PAD):
        start, count = _span(spans, z)
        for i in range(count):
            x = start + i
            direction[z, x] = way = estimate[z, x] + keep * direction[z, x]
            solution[z, x] += reach * way
        for i in range(count):
            x = start + i
            effect[z, x] = drop = response[z, x] + keep * effect[z, x]
            residual[z, x] -= reach * drop
        for i in range(count):
            net[i] += residual[z, start + i]
            worst[i] = max(worst[i], abs(residual[z, start + i]))
    return net.sum(), worst.max()
