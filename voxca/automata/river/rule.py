"""The river's rule. Lengths are in cells and times in steps, unless a key says otherwise."""

from typing import Literal

from pydantic import Field

from voxca.core.rule import Data, Rule, Scene, Share, Side

Edge = Literal["water", "bank", "slider", "source", "sink", "spring", "drain"]


class RiverEdges(Data):
    """What the channel becomes where it meets each edge of the map. Past the edge is a bank."""

    left: Edge = "source"
    right: Edge = "sink"
    top: Edge = "water"
    bottom: Edge = "water"


class Island(Data):
    along: Share = 0.5
    """0 at the left end of the channel, and 1 at the right."""
    across: float = Field(0, ge=-1, le=1)
    """0 in mid-stream, and -1 or 1 at a bank."""
    width: float = Field(0.2, gt=0, le=4)
    """As a share of the channel's width."""
    length: float = Field(0, ge=0, le=1)
    """As a share of the channel's length. With 0 it is round."""
    widens: Share = 0
    """How far the banks make way for it: with 1, by its whole width."""


class RiverScene(Scene):
    """A channel from left to right, down a valley that slopes the same way."""

    size: tuple[Side, Side, Side] = (512, 64, 320)
    width: float = Field(0.2, gt=0, le=2)
    """Of the channel, as a share of the map's depth."""
    bends: float = Field(0, ge=0, le=16)
    """Turns to the left and to the right, counted together."""
    ragged: Share = 0
    fall: float = Field(0.25, ge=0, le=0.6)
    """From the left edge to the right, as a share of the world's height."""
    edges: RiverEdges = RiverEdges()
    islands: tuple[Island, ...] = Field((), max_length=64)
    rocks: int = Field(0, ge=0, le=256)
    stripes: int = Field(0, ge=0, le=256)
    """Of dye, across the water at the start."""
    run_up: int = Field(0, ge=0, le=1000)
    """The water starts with the speed that gravity would give it in this many steps."""


class RiverRule(Rule):
    family: str = "river"
    scene: RiverScene = RiverScene()
    gravity: float = Field(16, ge=0, le=100, description="How hard the slope pulls the water.")
    viscosity: float = Field(0.01, ge=0, le=2, description="Thick water makes fewer eddies.")
    drag: float = Field(0.001, ge=0, le=0.05, description="The friction of the bed.")
    spring_rate: float = Field(
        0.1, ge=0, le=2, description="The water that each cell of a spring gives, or of a drain takes."
    )
    slider_speed: float = Field(0.5, ge=-2, le=2, description="How fast sliding banks move to the right.")
    dye: float = Field(1, ge=0, le=1, description="The dye in the water from sources and springs.")
    fade: float = Field(0, ge=0, le=0.05, description="The share of the dye that is lost in a step.")
    foam: float = Field(1, ge=0, le=4, description="Drifting specks, and foam where the water is torn.")
    tolerance: float = Field(
        1e-3, ge=1e-5, le=0.1, description="The most water that a cell may gain or lose in a step."
    )

    settings = ("gravity", "viscosity", "drag", "spring_rate", "slider_speed", "dye", "fade", "foam")
