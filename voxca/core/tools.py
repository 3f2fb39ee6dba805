"""What a user can do to a world: tools used in strokes, and actions on the whole of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from voxca.core.grid import Array, Box, Point, Size

Shape = Literal["brush", "line", "box", "fill"]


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


@dataclass(frozen=True)
class Stroke:
    """One use of a tool. `brush` and `line` sweep a ball from start to end; `fill` floods from end."""

    tool: str
    start: Point
    end: Point
    radius: float = 0.0
    shape: Shape = "brush"

    def bounds(self, size: Size) -> Box:
        margin = 0 if self.shape == "box" else int(self.radius + 0.5)
        x0, y0, z0 = (min(pair) - margin for pair in zip(self.start, self.end, strict=True))
        x1, y1, z1 = (max(pair) + margin + 1 for pair in zip(self.start, self.end, strict=True))
        return Box((x0, y0, z0), (x1, y1, z1)).clipped(size)

    def cells(self, size: Size) -> tuple[Box, Array]:
        """The box that a brush, line or box touches, and a [z, y, x] mask of its cells in that box."""
        box = self.bounds(size)
        if self.shape == "box":
            return box, np.ones(box.size[::-1], bool)
        z, y, x = (np.float32(1) * a - s for a, s in zip(np.ogrid[box.slices], self.start[::-1], strict=True))
        dx, dy, dz = (b - a for a, b in zip(self.start, self.end, strict=True))
        along = np.clip((x * dx + y * dy + z * dz) / max(dx * dx + dy * dy + dz * dz, 1), 0, 1)
        squared = (x - along * dx) ** 2 + (y - along * dy) ** 2 + (z - along * dz) ** 2
        # A line passes within sqrt(1/2) of some cell in every layer it crosses, so that leaves no gap.
        return box, squared <= max((self.radius + 0.49) ** 2, 0.51)


@dataclass(frozen=True)
class Action:
    """A button that changes the whole world, such as a rotation."""

    name: str
    hint: str = ""
