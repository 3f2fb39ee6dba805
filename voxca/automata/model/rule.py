"""A model has no rule but its palette."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxca.core.drawn import Drawn
from voxca.core.rule import Block, Colour, Data, Rule, RuleError, Scene
from voxca.core.snapshot import Snapshot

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
    materials: tuple[str, ...] | None = None
    """What each colour is made of, for exports."""
    blocks: tuple[Block | Literal[""], ...] | None = None
    """The Minecraft block of each colour. With an empty one, its material decides."""

    @property
    def type_materials(self) -> tuple[str, ...] | None:
        return self.materials and ("air", *self.materials)

    @model_validator(mode="after")
    def _types_have_colours(self) -> Self:
        named = {"brushes": self.brushes or (), "finishes": [each.type for each in self.finishes or ()]}
        for key, types in named.items():
            if max(types, default=0) > len(self.colours):
                raise RuleError((key,), f"there are only {len(self.colours)} colours; add more")
        for key in ("materials", "blocks"):
            if len(getattr(self, key) or self.colours) != len(self.colours):
                raise RuleError((key,), f"there are {len(self.colours)} colours; give one for each")
        return self


def model_of(drawn: Drawn, materials: Sequence[str], blocks: Sequence[str | None]) -> Snapshot:
    """A model of some cells as they are drawn. `materials` and `blocks` are for each of their types."""
    used = np.setdiff1d(np.union1d(drawn.cells.fill, drawn.cells.data), 0).tolist() or [1]
    numbers = np.zeros(256, np.uint8)
    numbers[used] = np.arange(1, len(used) + 1)
    rule = {
        "colours": [drawn.palette[look].colour for look in used],
        "materials": [materials[drawn.types[look]] for look in used],
        "blocks": [blocks[drawn.types[look]] or "" for look in used],
        "scene": {"size": drawn.cells.size},
    }
    return Snapshot(ModelRule.parse(rule), drawn.cells.size, 1, 0, {"types": drawn.cells.mapped(numbers)})
