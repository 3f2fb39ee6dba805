"""How a world asks to be drawn: the look of each type, and markers on top."""

from dataclasses import dataclass
from typing import Literal

Texture = Literal["plain", "grain", "noise", "cells"]
Form = Literal["solid", "liquid", "gas"]
AIR_COLOUR = "#dfeaf2"


def rgb(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def blend(start: str, end: str, share: float) -> str:
    return "#" + bytes(round(a + (b - a) * share) for a, b in zip(rgb(start), rgb(end), strict=True)).hex()


def gradient(stops: tuple[str, ...], count: int) -> list[str]:
    """`count` colours spread evenly from the first stop to the last."""
    places = (divmod(n * (len(stops) - 1) / max(count - 1, 1), 1) for n in range(count))
    return [blend(stops[int(at)], stops[min(int(at) + 1, len(stops) - 1)], share) for at, share in places]


@dataclass(frozen=True)
class Look:
    colour: str
    """sRGB, as "#rrggbb"."""
    shaded: str | None = None
    """The colour where the shade volume is 255; `colour` is that at 0."""
    texture: Texture = "grain"
    """Variation from cell to cell (`grain`), by fractal noise (`noise`), or by Voronoi cells (`cells`)."""
    roughness: float = 0.1
    """How much the texture varies the brightness."""
    glow: float = 0.0
    """From 0, lit by the sun, to 1, shown in its own colour whatever the light. It lights nothing in 3D."""
    transparency: float = 0.0
    """From 0, opaque, to 1, perfectly clear. In between, what is behind takes on `colour` with depth."""
    emission: float = 0.0
    """The light that it gives off, in multiples of its colour. At 1 it is as bright as if in full sun."""
    translucency: float = 0.0
    """From 0 to 1: how much sunlight shines through from behind, as through a leaf."""
    form: Form = "solid"
    """A clear `liquid` ripples. A `gas` has no surface, and thins out as its shade rises."""
    part_filled: bool = False
    """Whether the cell is filled only to a level, which its shade gives: 255 is full."""

    @property
    def opaque(self) -> bool:
        """Whether its cells are whole cubes that hide what is behind them."""
        return self.transparency == 0 and self.form != "gas" and not self.part_filled


Palette = tuple[Look, ...]
"""One look for each value in a type volume, 256 at most. Value 0 is empty: only the slice view paints it."""


@dataclass(frozen=True)
class Marker:
    """Something drawn over the world, such as a unit. Positions are world (x, y, z), in cells."""

    position: tuple[float, float, float]
    radius: float
    colour: str
    shape: Literal["disc", "ring", "square", "line"] = "disc"
    end: tuple[float, float, float] | None = None
    """The other end of a line."""
