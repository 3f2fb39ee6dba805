"""Landscapes for timing the light: a grown forest, set on hills round a lake, and perhaps on fire."""

import numpy as np

from voxca.core.grid import Array
from voxca.core.look import Look, Palette

_MATTER = {
    "grass": Look("#6f9a3c", texture="noise", roughness=0.14),
    "soil": Look("#6b5038", roughness=0.12),
    "sand": Look("#c9b583", roughness=0.08),
    "water": Look("#2b7fb0", transparency=0.85, form="liquid"),
    "surface": Look("#2b7fb0", transparency=0.85, form="liquid", part_filled=True),
    "ember": Look("#ff7a1a", "#40140a", roughness=0.3, emission=2),
    "flame": Look("#ffb030", "#e03008", transparency=0.75, form="gas", emission=6),
    "smoke": Look("#4a4846", "#8a8886", transparency=0.7, form="gas"),
}
_WATER_LEVEL = 14


def _waves(shape: tuple[int, ...], length: float, seed: int) -> Array:
    """Smooth noise over [z, x], with a deviation of about 1."""
    random, (z, x) = np.random.default_rng(seed), np.ogrid[: shape[0], : shape[1]]
    waves = zip(random.normal(0, 3 / length, (12, 2)), random.uniform(0, 7, 12), strict=True)
    return sum(np.sin(a * x + b * z + phase) for (a, b), phase in waves) / np.sqrt(6)


def valley(forest: Array, palette: Palette, burning: bool) -> tuple[Array, Array, Palette]:
    """Types, shade and palette. A third of the ground is lake, and about a third of the trees burn."""
    kind = {name: len(palette) + index for index, name in enumerate(_MATTER)}
    random, plan = np.random.default_rng(0), forest.shape[::2]
    ground = (_WATER_LEVEL + 4 + 9 * _waves(plan, 220, 3) + _waves(plan, 40, 2)).clip(2, 40).astype(int)
    wooded, hot = ground > _WATER_LEVEL + 1, _waves(plan, 150, 5)
    types, shade = np.zeros_like(forest), np.zeros_like(forest)
    for y in range(forest.shape[1]):
        layer = np.take_along_axis(forest, (y - ground).clip(0)[:, None], axis=1)[:, 0] * wooded
        layer[y < _WATER_LEVEL + 0 * ground] = kind["surface" if y == _WATER_LEVEL - 1 else "water"]
        layer[y < ground] = kind["soil"]
        layer[y == ground - 1] = np.where(wooded, kind["grass"], kind["sand"])[y == ground - 1]
        shade[:, y][layer == kind["surface"]] = 170
        if burning:
            rise, draw = (y - ground) / forest.shape[1], random.random(plan, np.float32)
            heat = np.roll(hot, y // 3, axis=1) - 0.4
            air = (layer == 0) & (rise > 0)
            layer[air & (draw < 0.25 * heat * (rise > 0.15) * (1 - rise))] = kind["smoke"]
            layer[air & wooded & (draw < 0.6 * (heat - 0.2) * (0.3 - rise) * (rise < 0.3))] = kind["flame"]
            layer[(layer > 0) & (layer < len(palette)) & (draw < 0.4 * heat)] = kind["ember"]
            aged = layer >= kind["ember"]
            shade[:, y][aged] = random.integers(0, 256, aged.sum())
        types[:, y] = layer
    return types, shade, (*palette, *_MATTER.values())
