"""A creeper rule: how the fluid flows, how strong emitters and units are, and the map it opens with."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from voxca.core.rule import Colour, Rule, Scene

MAX_RATE = 1 / 8
MAX_PIECES = 64
"""Units on a map, and likewise emitters."""


def _stable(rate: object) -> object:
    if isinstance(rate, int | float) and rate > MAX_RATE:
        raise ValueError(
            f"{rate} is above 1/8, which is unstable: a cell could give its 8 neighbours more than it holds; "
            "use 0.125 or less, and raise substeps for faster flow"
        )
    return rate


class CreeperScene(Scene):
    terraces: int = Field(10, ge=1, le=15)
    hills: float = Field(3.2, gt=0, le=100)
    """About how many span the map."""
    emitters: int = Field(5, ge=0, le=MAX_PIECES)
    units: int = Field(6, ge=0, le=MAX_PIECES)


class CreeperRule(Rule):
    """Heights are in cells, and amounts in full cells. A turn is 8 generations."""

    family: Literal["creeper"] = "creeper"
    scene: CreeperScene = CreeperScene(size=(1000, 64, 1000), steps=3000, pace=240)
    rate: Annotated[float, Field(ge=0, le=MAX_RATE), BeforeValidator(_stable)] = Field(
        MAX_RATE, description="The share of a difference in height that flows to each neighbour"
    )
    substeps: int = Field(1, ge=1, le=64, description="Flows in a generation")
    output: float = Field(240, ge=0, le=2000, description="Fluid that an emitter adds in a turn")
    head: float = Field(24, ge=1, le=250, description="The depth at which an emitter stops")
    firepower: float = Field(100, ge=0, le=2000, description="Fluid that a unit destroys in a turn")
    reach: int = Field(48, ge=1, le=128, description="How far a unit shoots")
    speed: int = Field(2, ge=1, le=8, description="Cells that a unit walks in a turn")
    wading: float = Field(0.5, ge=0, le=10, description="Deeper fluid hurts a unit, which walks round it")
    ground: tuple[Colour, ...] = Field(
        ("#e3d3a0", "#b5c977", "#7fb069", "#558f5c", "#8a8f68", "#a8977f", "#efeae0"), min_length=1
    )
    """From the lowest terrace to the highest."""
    fluid: tuple[Colour, ...] = Field(("#8ff0ff", "#4cc3f7", "#3b82ea", "#4f46c9", "#5b1f9e"), min_length=1)
    """From a film to the deepest."""

    settings = ("rate", "substeps", "output", "head", "firepower", "reach", "speed", "wading")
