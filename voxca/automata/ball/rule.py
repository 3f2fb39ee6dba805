"""The ball's shape and colours."""

from typing import ClassVar, Literal

from pydantic import Field

from voxca.core.rule import Colour, Rule


class BallRule(Rule):
    family: Literal["ball"] = "ball"
    radius: float = Field(0.42, ge=0.01, le=1, description="The radius, as a share of the shortest side")
    ripple: float = Field(0.04, ge=0, le=0.3, description="The ripples' height, as a share of the radius")
    waves: float = Field(3, ge=0.5, le=20, description="Ripples across the ball")
    period: int = Field(90, ge=2, le=10000, description="Generations until the shape repeats")
    stripes: tuple[Colour, ...] = Field(("#d9594c",), min_length=1, max_length=255)
    """The colours from bottom to top."""

    settings: ClassVar[tuple[str, ...]] = ("radius", "ripple", "waves", "period")
