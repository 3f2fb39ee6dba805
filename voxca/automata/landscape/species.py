"""A species of a landscape: a growth rule, and the habitat that it needs."""

import functools
import json
import re
from pathlib import PurePath
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_CHANNELS
from voxca.core.errors import VoxcaError
from voxca.core.rule import Data, Share

MAX_SPECIES = 16
_LONGEST_NAME = 24


class Species(Data):
    source: str | None = None
    """The preset or file that it came from. Only the reader of a scene file follows it."""
    name: str
    dials: dict[str, float] = Field({}, max_length=64)
    share: float = Field(1, ge=0, le=1000)
    """Its weight among the opening trees."""
    moisture: tuple[Share, Share] = (0, 1)
    """The driest and the wettest soil in which it thrives."""
    light: Share = 0.35
    """The least share of the open sky's light on which it lives."""
    life: int = Field(12000, ge=1, le=10**9)
    """Mean generations."""
    slowness: int = Field(1, ge=1, le=64)
    """Generations of the landscape for each generation of its rule."""
    seeds: float = Field(1, ge=0, le=100)
    """How freely it seeds: 1 is usual, and 0 never."""
    scatter: int = Field(48, ge=1, le=4096)
    """Cells that a seed travels."""
    variety: float = Field(0, ge=0, le=0.5)
    """How much the heights of its trees differ."""
    floods: int = Field(1024, ge=0, le=10**9)
    """Generations for which it can stand in water."""
    deciduous: bool = False
    """Left out, it is whether its rule has a `season` dial."""
    data: dict[str, Any] = Field(alias="rule", repr=False)
    """Its whole rule, so that a save needs no other file."""

    @property
    def rule(self) -> GrowthRule:
        """With `dials` turned."""
        return self._rule

    @functools.cached_property
    def _rule(self) -> GrowthRule:
        return _turned(json.dumps(self.data), tuple(sorted(self.dials.items())))

    @model_validator(mode="before")
    @classmethod
    def _deciduous_with_seasons(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(rule := data.get("rule"), dict):
            return data
        return {"deciduous": isinstance(dials := rule.get("dials"), dict) and "season" in dials} | data

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w -]*", name) or len(name) > _LONGEST_NAME:
            raise ValueError(
                f"{name!r:.40} is not a name; use up to {_LONGEST_NAME} letters, digits, - and _"
            )
        return name

    @field_validator("moisture")
    @classmethod
    def _driest_first(cls, moisture: tuple[float, float]) -> tuple[float, float]:
        if moisture[0] > moisture[1]:
            raise ValueError("the driest soil comes first; swap the two")
        return moisture

    @model_validator(mode="after")
    def _can_grow(self) -> Self:
        try:
            rule = self.rule
        except (VoxcaError, TypeError) as error:  # the second is for a TOML date, which JSON cannot hold
            raise ValueError(f"in '{self.name}', {error}") from None
        if len(rule.channel_names) >= MAX_CHANNELS:
            raise ValueError(
                f"'{self.name}' uses all {MAX_CHANNELS} channels, and a landscape needs one; free one"
            )
        if rule.scene.mould is not None:
            raise ValueError(f"'{self.name}' grows inside a mould; use the species without it")
        return self


def name_for(source: str) -> str:
    """What a species is called when nothing but its preset or file names it."""
    return re.sub(r"[^\w -]+", "-", PurePath(source).stem).strip(" -")[:_LONGEST_NAME].strip() or "tree"


@functools.lru_cache(4 * MAX_SPECIES)
def _turned(data: str, dials: tuple[tuple[str, float], ...]) -> GrowthRule:
    """Every edit of a landscape's rule validates its species again, and parsing one takes milliseconds."""
    return GrowthRule.parse(json.loads(data)).with_dials(dict(dials))
