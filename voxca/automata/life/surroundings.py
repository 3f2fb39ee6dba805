"""The endless plane that a 2D pattern from Golly is made for, and the finite world that stands in for it."""

import math
from typing import Any, Literal

from pydantic import ValidationError

from voxca.core.errors import VoxcaError
from voxca.core.grid import Size
from voxca.core.rule import MAX_SIDE, Data

MAX_CELLS = 512**3
ROOM = 48
"""The least space that is left round a pattern, and that is added to each side when a world widens."""
CHECK_EVERY = 16
"""A world widens only at a multiple of this many generations, or after an edit. So it widens at the same
generations however its steps are batched."""


class Surroundings(Data):
    """What a pattern's file says about the space round it. A snapshot keeps it as its extras."""

    endless: Literal["", "x", "y", "xy"] = ""
    """The axes along which the pattern must meet no edge. Once it has, there are none."""
    widens: bool = False
    """Whether the world grows to keep those edges away. If not, it warns when the pattern gets there."""
    dark: bool = False
    """Whether a rule with B0 runs as Golly shows it, with empty space that never lights up."""

    @classmethod
    def parse(cls, extras: dict[str, Any]) -> "Surroundings":
        try:
            return cls.model_validate(extras)
        except ValidationError:
            raise VoxcaError("the stored edges of the pattern are damaged; open another copy") from None

    def plain(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


def widened(size: Size, axes: str) -> Size | None:
    """A size that is larger at both ends of some axes, or None if that would pass the limits."""
    for share in (4, 16, MAX_SIDE):
        width, height = (
            side + 2 * max(ROOM, side // share) * (axis in axes)
            for axis, side in zip("xy", size, strict=False)
        )
        if max(width, height) <= MAX_SIDE and math.prod((width, height, size[2])) <= MAX_CELLS:
            return width, height, size[2]
    return None
