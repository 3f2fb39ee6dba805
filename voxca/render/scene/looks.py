"""A palette as the tables that shaders read. Colours are linear unless they say sRGB."""

from enum import IntEnum
from functools import cached_property
from typing import get_args

import numpy as np

from voxca.core.grid import Array
from voxca.core.look import Look, Palette, Texture, rgb

_TEXTURES = get_args(Texture)
THINNEST_GAS = 0.12
"""The share of its density that a gas keeps at a shade of 255."""
_FLAT_THICKNESS = 6
"""A world one cell deep is tinted as if it had this many, or its water and smoke would hardly show."""


class LookKind(IntEnum):
    EMPTY = 0
    OPAQUE = 1
    CLEAR = 2
    """Has a surface, through which a ray goes on."""
    GAS = 3


LOOK_DEFINES = {
    **{f"TEXTURE_{name.upper()}": code for code, name in enumerate(_TEXTURES)},
    **{f"KIND_{kind.name}": kind.value for kind in LookKind},
    "THINNEST_GAS": THINNEST_GAS,
}


def linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _kind(look: Look) -> LookKind:
    return LookKind.OPAQUE if look.opaque else LookKind.GAS if look.form == "gas" else LookKind.CLEAR


def _rows(look: Look, flat: bool) -> list[tuple[float, ...]]:
    """A column of the table that kinds.glsl describes."""
    colour, shaded = (np.divide(rgb(each), 255) for each in (look.colour, look.shaded or look.colour))
    body = linear(shaded if look.part_filled else colour)
    thickness = -np.log(max(look.transparency, 0.01)) * (_FLAT_THICKNESS if flat else 1)
    # A clear body absorbs the colours that it lacks. The murkier it is, the more of the rest it scatters.
    absorbed = -0.35 * thickness * np.log((body + 0.01) / (body.max() + 0.01))
    scattered = thickness if look.form == "gas" else thickness * (1 - 0.85 * look.transparency)
    if look.opaque and look.translucency:  # a leaf lets that share through, of its own colour most
        absorbed = -np.log(look.translucency * (0.25 + 0.75 * body / max(body.max(), 1e-6)))
        scattered = 0
    elif look.opaque:
        scattered = -1
    return [
        (*colour, 0),
        (*shaded, 0),
        (_TEXTURES.index(look.texture), look.roughness, look.glow, look.translucency),
        (_kind(look), look.emission, look.form == "liquid", look.part_filled),
        (*absorbed, scattered),
        (*body, thickness),
    ]


class Looks:
    def __init__(self, palette: Palette, flat: bool = False) -> None:
        self.palette, self.flat = palette, flat
        self.table = np.zeros((6, 256, 4), np.float32)
        for value, look in enumerate(palette):
            self.table[:, value] = _rows(look, flat)
        self.table[3, len(palette) :, 0] = LookKind.OPAQUE
        self.table[4, len(palette) :, 3] = -1
        self.table[3, 0] = self.table[2, 0, 3] = 0
        self.kinds = self.table[3, :, 0].astype(np.uint8)
        self.emitting = self.table[3, :, 1] > 0
        self.has_clear, self.has_gas = (
            bool((self.kinds == kind).any()) for kind in (LookKind.CLEAR, LookKind.GAS)
        )
        self.has_light = bool(self.emitting.any())
        self.has_leaves = bool(self.table[2, :, 3].any())

    @property
    def has_media(self) -> bool:
        """Whether the brickmap must gather gas or light, which depend on the shade too."""
        return self.has_gas or self.has_light

    @property
    def defines(self) -> dict[str, bool]:
        """Shaders leave out the code for what no look has."""
        return {
            "HAS_CLEAR": self.has_clear,
            "HAS_GAS": self.has_gas,
            "HAS_LIGHT": self.has_light,
            "HAS_LEAVES": self.has_leaves,
        }

    def builds_like(self, other: "Looks") -> bool:
        """Whether the two give the same brickmap."""
        media = self.emitting | (self.kinds == LookKind.GAS)
        same_kinds = np.array_equal(self.table[3, :, :2], other.table[3, :, :2])
        return same_kinds and np.array_equal(self.table[:, media], other.table[:, media])

    @cached_property
    def gas(self) -> Array:
        """[shade, type, 4]: how much of each colour a cell scatters, and how much light it stops."""
        thinning = np.linspace(1, THINNEST_GAS, 256, dtype=np.float32)[:, None, None]
        density = thinning * (self.table[4, :, 3] * (self.kinds == LookKind.GAS))[:, None]
        albedo = self._colours * np.where(self.emitting, 0.1, 1)[:, None]
        return (density * np.dstack([albedo, np.ones((256, 256))])).astype(np.float32)

    @cached_property
    def light(self) -> Array:
        """[shade, type, 4]: the light that a cell gives off, and the area that it shows."""
        area = np.select(
            [self.kinds == LookKind.GAS, self.kinds == LookKind.CLEAR],
            [self.gas[..., 3], 1 - np.exp(-self.table[5, :, 3])],
            1.0,
        )
        radiance = np.dstack([self._colours * self.table[3, :, 1, None], np.tile(self.emitting, (256, 1))])
        return (area[..., None] * radiance).astype(np.float32)

    @cached_property
    def gas_ranges(self) -> tuple[float, float]:
        """The most that a cell of gas stops and gives off: the values that are 1 in the gas's textures."""
        glow = self.light[:, self.kinds == LookKind.GAS, :3]
        return float(self.gas.max(initial=1e-6)), float(glow.max(initial=1e-6))

    @cached_property
    def _colours(self) -> Array:
        share = np.linspace(0, 1, 256, dtype=np.float32)[:, None, None]
        blended = linear(self.table[0, :, :3] * (1 - share) + self.table[1, :, :3] * share)
        return np.where((self.kinds == LookKind.CLEAR)[:, None], self.table[5, :, :3], blended)
