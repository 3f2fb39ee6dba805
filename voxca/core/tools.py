"""What a user can do to a world: tools used in strokes, and actions on the whole of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from voxca.core.grid import Array, Box, Point, Size
from voxca.core.mask import Mask

Shape = Literal["brush", "line", "box", "fill"]

_PIECE = 64
"""The side of the cubes in which a stroke is worked out."""


@dataclass(frozen=True)
class Tool:
    name: str
    colour: str
    hint: str = ""
    aim: Literal["beside", "inside", "ground"] = "beside"
    """In 3D: the empty cell before the one under the cursor, that cell itself, or the floor."""
    drags: bool = True
    """Whether it goes on acting while the button is held, or acts once a click."""
    shapes: tuple[Shape, ...] = ("brush",)
    can_fill: bool = False
    """Whether it heeds `Stroke.replace`."""
    pours: bool = False
    """Whether what it makes moves, so that it is of use in mid-air."""


@dataclass(frozen=True)
class Stroke:
    """One use of a tool. `brush` and `line` sweep a ball from start to end; `fill` floods from end."""

    tool: str
    start: Point
    end: Point
    radius: float = 0.0
    shape: Shape = "brush"
    replace: bool = True
    """If not, a tool that `can_fill` changes only empty cells."""

    def bounds(self, size: Size) -> Box:
        margin = 0 if self.shape == "box" else int(self.radius + 0.5)
        x0, y0, z0 = (min(pair) - margin for pair in zip(self.start, self.end, strict=True))
        x1, y1, z1 = (max(pair) + margin + 1 for pair in zip(self.start, self.end, strict=True))
        return Box((x0, y0, z0), (x1, y1, z1)).clipped(size)

    def pieces(self, size: Size) -> Iterator[tuple[Box, Array]]:
        """The cells of a brush, line or box: [z, y, x] masks over small boxes that do not overlap."""
        bounds = self.bounds(size)
        axes = (np.arange(low // _PIECE * _PIECE, high, _PIECE) for low, high in zip(*bounds, strict=True))
        corners = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
        if self.shape != "box":
            middles = (corners + _PIECE // 2 - self.start).T
            corners = corners[self._squared_distance(*middles) <= (self.radius + _PIECE) ** 2]
        for corner in corners:
            low, high = np.maximum(corner, bounds.low), np.minimum(corner + _PIECE, bounds.high)
            box = Box(tuple(low.tolist()), tuple(high.tolist()))
            if (chosen := self._within(box)).any():
                yield box, chosen

    def mask(self, size: Size) -> Mask:
        return Mask.of_pieces(size, self.pieces(size))

    def cells(self, size: Size) -> tuple[Box, Array]:
        """The whole box that it touches, and one mask over that. This suits a map, which is one cell tall."""
        box = self.bounds(size)
        return box, self._within(box)

    def _within(self, box: Box) -> Array:
        if self.shape == "box":
            return np.ones(box.size[::-1], bool)
        z, y, x = (np.float32(1) * a - s for a, s in zip(np.ogrid[box.slices], self.start[::-1], strict=True))
        # A line passes within sqrt(1/2) of some cell in every layer it crosses, so that leaves no gap.
        return self._squared_distance(x, y, z) <= max((self.radius + 0.49) ** 2, 0.51)

    def _squared_distance(self, x: Array, y: Array, z: Array) -> Array:
        """To the line from start to end, from points that are measured from the start."""
        dx, dy, dz = (b - a for a, b in zip(self.start, self.end, strict=True))
        along = np.clip((x * dx + y * dy + z * dz) / max(dx * dx + dy * dy + dz * dz, 1), 0, 1)
        return (x - along * dx) ** 2 + (y - along * dy) ** 2 + (z - along * dz) ** 2


@dataclass(frozen=True)
class Action:
    """A button that changes the whole world, such as a rotation."""

    name: str
    hint: str = ""
