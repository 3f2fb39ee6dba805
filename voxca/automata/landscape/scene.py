"""How a landscape opens: its land and water, and what stands on them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from voxca.automata.landscape.embedded import HeightMap, PackedModel
from voxca.automata.sandbox.rule import SandboxScene
from voxca.core.rule import Data, RuleError, Share, Side

ACRE = 256 * 256
"""The columns of land for which trees, seeds and lightning are counted."""
Place = tuple[Share, Share]
"""(x, z), as shares of the world's width and depth."""


def cell_at(place: Place, sides: tuple[int, ...]) -> tuple[int, int]:
    """The x and z of a place, given a world's size, or its width and depth."""
    width, depth = sides[0], sides[-1]
    return min(int(place[0] * width), width - 1), min(int(place[1] * depth), depth - 1)


class Planting(Data):
    species: str
    at: Place
    dials: dict[str, float] = Field({}, max_length=64)


class Strike(Data):
    """Of lightning."""

    generation: int = Field(ge=0)
    at: Place


class Stream(Data):
    """It runs along x, from a spring to the far edge."""

    width: int = Field(10, ge=3, le=32)
    fall: int = Field(15, ge=0, le=32)
    """Cells that it drops in each 256 of its way."""
    winding: Share = 0.7
    pond: int = Field(22, ge=0, le=64)
    """The radius of its ponds; 0 is none."""
    valley: int = Field(110, ge=8, le=192)
    """Cells from the water to the top of the valley's side."""
    at: float = Field(0.6, ge=0.2, le=0.8)
    """Where it runs, as a share of the world's depth."""


class Prop(PackedModel):
    at: Place
    """Of the middle of its base."""
    y: int | None = Field(None, ge=0, le=32768)
    """The height of its base. Left out, it stands on the ground, which is levelled for it."""
    turn: Literal[0, 90, 180, 270] = 0
    """Degrees, clockwise from above."""


class LandscapeScene(SandboxScene):
    size: tuple[Side, Side, Side] = (256, 128, 256)
    pace: float = Field(60, gt=0, le=10000)

    ground: int = Field(8, ge=1, le=4096)
    """The height of the lowest land, in cells."""
    relief: int = Field(32, ge=0, le=4096)
    """How far the highest land is above that."""
    hill_width: int = Field(160, ge=8, le=32768)
    """Cells from one hill to the next."""
    height_map: HeightMap | None = None
    """Takes the place of the hills."""
    rocks: Share = 0
    """How many crags and boulders there are."""
    soil: int = Field(4, ge=0, le=255)
    """Cells of soil over the rock, with its grass."""
    water_level: int = Field(0, ge=0, le=32768)
    """Land below this height is under water."""
    springs: tuple[Place, ...] = Field((), max_length=256)
    stream: Stream | None = None
    props: tuple[Prop, ...] = Field((), max_length=256)

    trees: float = Field(0, ge=0, le=1000)
    """Opening trees for each 256x256 of land."""
    plantings: tuple[Planting, ...] = Field((), max_length=4096)
    strikes: tuple[Strike, ...] = Field((), max_length=256)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        tops = {"ground": self.ground, "water_level": self.water_level, "relief": self.ground + self.relief}
        for key, top in tops.items():
            if top > self.size[1]:
                cause = (
                    f"this reaches {top} cells, and the world is {self.size[1]} high; lower it, or raise size"
                )
                raise RuleError(("scene", key), cause)
        return self
