"""Seeded Perlin noise on a 2D grid, and the curve that eases other noise.

Every machine gives the same bits: gradients come from PCG64's raw stream, which NumPy keeps stable, and
the arithmetic is only what IEEE 754 rounds exactly.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from voxca.core.grid import Array

_BAND_CELLS = 1 << 16
"""Cells worked on at a time, so that the temporaries stay in the cache."""


def eased(share: Any) -> Array:
    """From 0 to 1 as `share` is, but level at both ends."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def perlin(shape: tuple[int, int], wavelength: float, seed: int) -> Array:
    """Smooth float32 noise [row, column] within -1 to 1, with hills about `wavelength` cells apart."""
    return fractal(shape, wavelength, seed, octaves=1)


def fractal(
    shape: tuple[int, int], wavelength: float, seed: int, octaves: int = 4, gain: float = 0.5
) -> Array:
    """A sum of `perlin` layers, each half as wide as the last and `gain` times as strong, within -1 to 1."""
    strengths = np.cumprod([1.0] + [gain] * (octaves - 1)).tolist()
    noise = np.zeros(shape, np.float32)
    for octave, strength in enumerate(strengths):
        stream = np.random.PCG64([seed, octave])
        _add_layer(noise, max(wavelength / 2**octave, 1.0), strength / float(np.sum(strengths)), stream)
    return noise


def _add_layer(noise: Array, wavelength: float, strength: float, stream: np.random.PCG64) -> None:
    height, width = noise.shape
    # Perlin noise is zero at every lattice point, so each layer's lattice gets a shift of its own.
    shift_y, shift_x = _uniform(stream, 2)
    row, dy, ease_y = _lattice(height, wavelength, shift_y)
    column, dx, ease_x = _lattice(width, wavelength, shift_x)
    weights = np.array([1 - ease_y, (1 - ease_y) * dy, ease_y, ease_y * (dy - 1)], np.float32)

    def next_lattice_row() -> list[Array]:
        """The noise along a row of the lattice, and its slope across that row."""
        gx, gy = _uniform(stream, 2 * (column[-1] + 2)).reshape(-1, 2).T * 2 - 1
        scale = strength * np.sqrt(2 / (gx * gx + gy * gy + 1e-12))  # unit gradients reach sqrt(1/2)
        gx, gy = gx * scale, gy * scale
        value = gx[column] * dx * (1 - ease_x) + gx[column + 1] * (dx - 1) * ease_x
        slope = gy[column] * (1 - ease_x) + gy[column + 1] * ease_x
        return [value.astype(np.float32), slope.astype(np.float32)]

    band = max(_BAND_CELLS // width, 1)
    starts = np.searchsorted(row, np.arange(row[-1] + 2)).tolist()
    after = next_lattice_row()
    for first, last in pairwise(starts):
        before, after = after, next_lattice_row()
        for top in range(first, last, band):
            rows = slice(top, min(top + band, last))
            for weight, along in zip(weights, before + after, strict=True):
                noise[rows] += weight[rows, None] * along


def _lattice(count: int, wavelength: float, shift: float) -> tuple[Array, Array, Array]:
    """For each cell on an axis: the lattice point before it, the distance from that, and its easing."""
    t, point = np.modf(np.arange(count) / wavelength + shift)
    return point.astype(np.intp), t, t * t * t * (t * (t * 6 - 15) + 10)


def _uniform(stream: np.random.PCG64, count: int) -> Array:
    return (stream.random_raw(count) >> np.uint64(11)) / 2.0**53
