"""The light of each backdrop, and of the sky at each hour, as the values that sky.glsl reads."""

import functools
import math
from typing import Any

import numpy as np

from voxca.render.camera import Vector
from voxca.render.settings import Backdrop

_HOURS = {
    # the sun's elevation: the zenith, the horizon, the horizon under the sun, and sunlight
    -14: ((0.0016, 0.0035, 0.013), (0.008, 0.014, 0.033), (0.011, 0.016, 0.036), (0, 0, 0)),
    -7: ((0.007, 0.016, 0.06), (0.033, 0.04, 0.095), (0.22, 0.085, 0.06), (0, 0, 0)),
    -2: ((0.028, 0.055, 0.17), (0.16, 0.13, 0.23), (1.0, 0.29, 0.09), (0, 0, 0)),
    1: ((0.055, 0.105, 0.29), (0.38, 0.29, 0.40), (1.7, 0.56, 0.16), (2.0, 0.62, 0.17)),
    6: ((0.07, 0.15, 0.39), (0.52, 0.46, 0.54), (1.7, 0.85, 0.34), (2.8, 1.4, 0.5)),
    15: ((0.08, 0.21, 0.55), (0.58, 0.65, 0.76), (1.15, 0.92, 0.64), (2.4, 1.72, 0.98)),
    35: ((0.075, 0.24, 0.70), (0.58, 0.73, 0.90), (0.78, 0.84, 0.90), (1.85, 1.62, 1.26)),
    90: ((0.075, 0.24, 0.72), (0.58, 0.73, 0.90), (0.62, 0.75, 0.90), (1.55, 1.42, 1.2)),
}
_MOONLIGHT = np.array([0.075, 0.11, 0.2])
_MOONRISE = -2
"""The sun's elevation below which the moon takes its place."""
_MOON_TURN, _MOON_ELEVATION = 60, 38
_SUN_RADIUS, STUDIO_SUN_RADIUS = 0.025, 0.08
"""Radians. Both are wider than the real sun's, for softer shadows."""
_MEADOW = (0.15, 0.235, 0.07)
STUDIO_SUN, STUDIO_FILL, STUDIO_FLOOR = 1.0, 0.6, 0.42
"""A white sun, an even sky, and a grey floor."""


def direction(azimuth: float, elevation: float) -> Vector:
    round_, up = math.radians(azimuth), math.radians(elevation)
    return math.sin(round_) * math.cos(up), math.sin(up), math.cos(round_) * math.cos(up)


@functools.lru_cache(4)
def sky_uniforms(backdrop: Backdrop, azimuth: float, elevation: float) -> dict[str, Any]:
    sun = direction(azimuth, elevation)
    shared = {
        "sun_middle": sun,
        "sunward": direction(azimuth, 0)[::2],
        "sun_radius": _SUN_RADIUS if backdrop == "sky" else STUDIO_SUN_RADIUS,
        "glow_brightness": 1 / _adaptation(backdrop, elevation),
        "night": 0,
        "outdoors": backdrop == "sky",
        "has_ground": backdrop != "white",
    }
    if backdrop == "sky":
        return shared | _outdoors(azimuth, elevation)
    # The studio's walls are as bright as its open floor, so there is no horizon.
    studio = backdrop == "studio"
    wall = STUDIO_FLOOR * (STUDIO_FILL + STUDIO_SUN * max(sun[1], 0)) if studio else 1
    colours = dict.fromkeys(("zenith", "horizon", "sunward_horizon"), (wall,) * 3)
    return (
        shared
        | colours
        | {
            "sunlight": (STUDIO_SUN * (studio and elevation > 0),) * 3,
            "fill_gain": STUDIO_FILL / wall if studio else 1,
            "ground_albedo": (STUDIO_FLOOR,) * 3,
        }
    )


def _adaptation(backdrop: Backdrop, elevation: float) -> float:
    """The exposure that suits the light, as a factor. The eye opens at night, so a fire then lights more."""
    if backdrop == "sky":
        return float(np.interp(elevation, (-12, -2, 6, 30), (2.1, 1.6, 1.25, 0.84)))
    return 1.0 if backdrop == "studio" else 1.25


def _outdoors(azimuth: float, elevation: float) -> dict[str, Any]:
    columns = np.reshape(list(_HOURS.values()), (len(_HOURS), -1)).T
    colours = np.reshape([np.interp(elevation, list(_HOURS), column) for column in columns], (4, 3))
    night = float(np.interp(elevation, (-12, _MOONRISE), (1, 0)))
    names = ("zenith", "horizon", "sunward_horizon", "sunlight")
    uniforms: dict[str, Any] = dict(zip(names, map(tuple, colours.tolist()), strict=True))
    if elevation < _MOONRISE:
        uniforms["sun_middle"] = direction(azimuth + _MOON_TURN, _MOON_ELEVATION)
        uniforms["sunlight"] = tuple((night * _MOONLIGHT).tolist())
    gain = float(np.interp(elevation, (-14, 0, 30), (2.2, 1.55, 1.55)))
    return uniforms | {"night": night**2, "fill_gain": gain, "ground_albedo": _MEADOW}
