"""The colour that each cell is drawn in: the host's twin of `look_of` in shaders/include/look.glsl."""

import itertools

import numpy as np

from voxca.core.grid import Array
from voxca.core.look import Look, rgb
from voxca.core.noise import eased

_HUE_DRIFT = np.array([0.35, 0, -0.35], np.float32)


def cell_colours(look: Look, cells: Array) -> Array:
    """sRGB, uint8 [n, 3], for cells (x, y, z) of the world that all have one look."""
    luck = 2 * _random3(cells) - 1
    variation = luck[:, :1] + luck[:, 1:2] * _HUE_DRIFT
    if look.texture == "plain":
        variation *= 0
    elif look.texture == "noise":
        variation = 0.25 * variation + 0.85 * _fractal_noise(cells / 9)[:, None]
    elif look.texture == "cells":
        variation = 0.2 * variation + 0.9 * _voronoi(cells / 8)[:, None]
    colours = np.array(rgb(look.colour), np.float32) * (1 + look.roughness * variation)
    return colours.clip(0, 255).round().astype(np.uint8)


def _random3(cells: Array) -> Array:
    x, y, z = cells.astype(np.int32).view(np.uint32).T
    bits = x * 0x8DA6B343 + y * 0xD8163841 + z * 0xCB1AB31F
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D
    bits = (bits ^ bits >> 13) * 0x297A2D39
    return (np.stack([bits >> 2, bits >> 12, bits >> 22], axis=1) & 1023).astype(np.float32) / 1023


def _value_noise(points: Array) -> Array:
    corners, along = np.divmod(points, 1)
    corners, along = np.pad(corners, [(0, 0), (0, 1)]), eased(along)
    weights = (1 - along, along)
    return np.sum(
        [
            _random3(np.add(corners, (i, j, 0)))[:, 2] * weights[i][:, 0] * weights[j][:, 1]
            for i, j in itertools.product((0, 1), repeat=2)
        ],
        axis=0,
    )


def _fractal_noise(points: Array) -> Array:
    sheared = points[:, :2] + points[:, 2:] * (0.62, -0.79)
    total = 0.6 * _value_noise(sheared) + 0.4 * _value_noise(sheared * 2.7 + 17)
    return (3 * (total - 0.5)).clip(-1, 1)


def _voronoi(points: Array) -> Array:
    corners = np.floor(points - 0.5)
    nearest, second, tone = np.full((3, len(points)), 9.0)
    for z, y, x in itertools.product((0, 1), repeat=3):
        sites = np.add(corners, (x, y, z))
        luck = _random3(sites)
        away = np.linalg.norm(sites + 0.15 + 0.7 * luck - points, axis=1)
        second = np.minimum(second, np.maximum(nearest, away))
        tone = np.where(away < nearest, (7 * luck[:, 0] + luck[:, 2]) % 1, tone)
        nearest = np.minimum(nearest, away)
    return -1 + (1.3 * tone + 0.6) * eased((second - nearest - 0.03) / 0.13)
