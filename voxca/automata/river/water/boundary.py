"""Turns a map of cells into the weights that kernels multiply by, so that no kernel asks about banks.

Arrays here are padded. `u` and every `_x` weight belong to the face between a cell and the one at x - 1;
`v` and every `_z` weight to the face towards z - 1.
"""

import numpy as np

from voxca.automata.river.cells import CellKind, is_crossable, is_open, is_solid
from voxca.core.grid import Array

Z, X = 0, 1
_STRIPE = 14
"""Cells from one stripe of dye to the next."""


def before(array: Array, axis: int) -> Array:
    """Each cell's neighbour on the low side. Only padding wraps round."""
    return np.roll(array, 1, axis)


def after(array: Array, axis: int) -> Array:
    return np.roll(array, -1, axis)


def gates(cells: Array, axis: int) -> Array:
    """The faces that water can cross."""
    return is_crossable(cells, before(cells, axis))


def friction(cells: Array) -> Array:
    """What viscosity needs of each cell, as the bytes of one word: the two grips, and then the sliders."""
    word = _sliders_alongside(cells).astype(np.int32)
    for axis in (Z, X):
        word <<= 8
        word |= _grip(cells, axis)
    return word


def _grip(cells: Array, axis: int) -> Array:
    """The weight of a face's own speed in its Laplacian, which is 4 in open water.

    A bank alongside is half a cell away, so it counts twice. A source or sink exerts no friction.
    """
    solid, still = is_solid(cells), is_open(cells)
    buried = (solid & before(solid, axis)).view(np.int8)
    free = (still & before(still, axis)).view(np.int8)
    return 4 + _alongside(buried - free, axis) - still - before(still, axis)


def _sliders_alongside(cells: Array) -> Array:
    """For each face across x, the number of sliding banks that it runs along."""
    sliding = cells == CellKind.SLIDER.value
    return _alongside((sliding & before(sliding, X)).view(np.int8), X)


def ink(cells: Array) -> Array:
    """The dye that each cell of an unpadded map gives. Sources and springs give it in stripes."""
    stripes = np.sin((np.arange(len(cells), dtype=np.float32) + 0.5) * (2 * np.pi / _STRIPE))
    return np.clip(3 * stripes - 1.3, 0, 1)[:, None] * (
        (cells == CellKind.SOURCE.value) | (cells == CellKind.SPRING.value)
    )


def supply(cells: Array) -> Array:
    """The volume that appears in each cell in a step, in units of the rule's `spring_rate`.

    Water does not compress, so where it reaches no source or sink, its springs and drains must balance:
    the stronger side is throttled.
    """
    result = np.zeros(cells.shape, np.float32)
    springs, drains = cells == CellKind.SPRING.value, cells == CellKind.DRAIN.value
    if springs.any() or drains.any():
        region = regions(~is_solid(cells))
        given, taken, openings = (
            np.bincount(region[where], minlength=region.max() + 1)
            for where in (springs, drains, is_open(cells))
        )
        for where, own, other, sign in ((springs, given, taken, 1), (drains, taken, given, -1)):
            share = np.where(openings > 0, 1, np.minimum(other / np.maximum(own, 1), 1))
            result[where] = sign * share[region[where]]
    return result


def regions(mask: Array) -> Array:
    """A label for each cell of the mask, shared by the cells that are joined through faces."""
    run = np.cumsum(mask & ~before(mask, X), dtype=np.int32).reshape(mask.shape)
    touching = mask & before(mask, Z)
    touching &= ~before(touching, X)  # one link is enough for each pair of runs
    lower, upper = run[touching], before(run, Z)[touching]
    label = np.arange(run[-1, -1] + 1)
    while not np.array_equal(a := label[lower], b := label[upper]):
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(root := label[label], label):
            label = root
    return label[run]


def _alongside(faces: Array, axis: int) -> Array:
    return before(faces, 1 - axis) + after(faces, 1 - axis)
