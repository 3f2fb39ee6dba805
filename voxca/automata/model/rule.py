"""A model has no rule but its palette."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from voxca.core.rule import Colour, Data, Rule, RuleError, Scene

MAX_COLOURS = 255


class ModelScene(Scene):
    steps: int = Field(0, ge=0)


class Finish(Data):
    """What makes one type a lamp or glass."""

    type: int = Field(ge=1)
    emission: float = Field(0, ge=0, le=1000)
    transparency: float = Field(0, ge=0, le=1)


class ModelRule(Rule):
    family: Literal["model"] = "model"
    scene: ModelScene = ModelScene(size=(64, 64, 64))
    colours: tuple[Colour, ...] = Field(min_length=1, max_length=MAX_COLOURS)
    """Of type 1, type 2 and so on."""
    brushes: tuple[Annotated[int, Field(ge=1)], ...] | None = None
    """The types that can be painted. Left out, all can."""
    finishes: tuple[Finish, ...] | None = None

    @model_validator(mode="after")
    def _types_have_colours(self) -> Self:
        named = {"brushes": self.brushes or (), "finishes": [each.type for each in self.finishes or ()]}
        for key, types in named.items():
            if max(types, default=0) > len(self.colours):
                raise RuleError((key,), f"there are only {len(self.colours)} colours; add more")
        return self
