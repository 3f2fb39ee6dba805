"""How to draw, as plain data."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from voxca.core.grid import Box, Size
from voxca.core.tools import Stroke

Axis = Literal["x", "y", "z"]
ViewMode = Literal["lit", "cost", "depth", "normals", "albedo"]
Backdrop = Literal["sky", "studio", "white"]
AXES: tuple[Axis, ...] = get_args(Axis)
VIEWS: tuple[ViewMode, ...] = get_args(ViewMode)
BACKDROPS: tuple[Backdrop, ...] = get_args(Backdrop)


@dataclass(frozen=True)
class Cutaway:
    """Hides the cells past a plane across one axis."""

    axis: Axis = "z"
    at: float = 0.5
    """The plane's place, from 0 to 1 of the world's side."""
    flipped: bool = False
    """Hides the low side, and not the high one."""

    def kept(self, size: Size) -> Box:
        low, high, axis = [0, 0, 0], list(size), AXES.index(self.axis)
        (low if self.flipped else high)[axis] = math.floor(self.at * size[axis] + 0.5)
        return Box((low[0], low[1], low[2]), (high[0], high[1], high[2]))


@dataclass(frozen=True)
class Settings:
    renderer: str = "raymarch"
    sun_azimuth: float = -28.0
    """Degrees round the horizon: at 0 the sun is towards +z, and at 90 towards +x."""
    sun_elevation: float = 42.0
    view: ViewMode = "lit"
    brickmap: bool = True
    """Off, rays step through every cell."""
    shadows: bool = True
    cutaway: Cutaway | None = None
    greedy: bool = False
    """Whether `mesh` merges neighbouring faces."""
    highlight: Stroke | None = None
    """Its cells are shown as a ghost: the brush's target, or a line or box being dragged."""
    highlight_colour: str = "#ffffff"
    transparent: bool = False
    """Leaves out the ground and the sky."""
    backdrop: Backdrop = "sky"
    exposure: float = 0.0
    """In stops: each one doubles the light."""
    haze: float = 1.0
    """In multiples of the usual."""
    aperture: float = 0.0
    """The width of the lens, as a percentage of the distance in focus. At 0 everything is sharp."""
    focus: float | None = None
    """The distance ahead that is sharp. Left out, that of whatever is in the middle of the picture."""
    bounces: int = 3
    """Of light from surface to surface, in `path`."""
    bounds: bool = False
    """Outlines the world's box."""

    @property
    def shows_outskirts(self) -> bool:
        """They would hide a cutaway's cut."""
        return self.backdrop == "sky" and not (self.cutaway or self.transparent)

    def kept(self, size: Size) -> Box:
        """The cells that are drawn."""
        return self.cutaway.kept(size) if self.cutaway else Box((0, 0, 0), size)
