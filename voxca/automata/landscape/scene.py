"""How a landscape opens: its land and water, and what stands on them."""

from pydantic import Field

from voxca.automata.landscape.species import Share
from voxca.automata.sandbox.rule import SandboxScene
from voxca.core.rule import Data, Side

Place = tuple[Share, Share]
"""(x, z), as shares of the world's width and depth."""


class Planting(Data):
    species: str
    at: Place
    dials: dict[str, float] = Field({}, max_length=64)


class Strike(Data):
    """Of lightning."""

    generation: int = Field(ge=0)
    at: Place


class LandscapeScene(SandboxScene):
    size: tuple[Side, Side, Side] = (256, 128, 256)
    pace: float = Field(60, gt=0, le=10000)

    ground: int = Field(8, ge=1, le=4096)
    """The height of the lowest land, in cells."""
    relief: int = Field(0, ge=0, le=4096)
    """How far the highest land is above that."""
    hill_width: int = Field(160, ge=8, le=32768)
    """Cells from one hill to the next."""
    soil: int = Field(4, ge=0, le=255)
    """Cells of soil over the rock, with its grass."""
    water_level: int = Field(0, ge=0, le=32768)
    """Land below this height is under water."""

    trees: float = Field(0, ge=0, le=1000)
    """Opening trees for each 256x256 of land."""
    plantings: tuple[Planting, ...] = Field((), max_length=4096)
    strikes: tuple[Strike, ...] = Field((), max_length=256)
