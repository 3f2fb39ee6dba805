"""A life rule: a rule string, what lies past the edges, colours, and the soup that it starts from."""

import re
import statistics
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from voxca.automata.life import notation
from voxca.core.rule import Colour, Rule, Scene, Share, Side

MAX_AGES = 127
Edges = Literal["torus", "dead", "alive"]
Gradient = Annotated[tuple[Colour, ...], Field(min_length=1)]


def _valid(text: str) -> str:
    notation.parse(text)
    return text.strip()


class LifeScene(Scene):
    density: Share = 0.35
    """The share of the soup's cells that are alive."""
    soup: Side | None = None
    """Cells across a patch of soup. Left out, it fills the world."""
    places: tuple[tuple[Share, Share, Share], ...] = Field(((0.5, 0.5, 0.5),), max_length=64)
    """Where the patches lie, from 0 to 1 along x, y and z."""
    shape: Literal["cube", "ball"] = "cube"
    symmetric: bool = False
    """Gives each patch every symmetry of a cube."""


class LifeRule(Rule):
    family: Literal["life"] = "life"
    scene: LifeScene = LifeScene(size=(384, 216, 1))
    rule: Annotated[str, AfterValidator(_valid)] = Field(
        "B3/S23", description="Like B3/S23 in 2D, or 4/4/5/M or 3D4,7/5,8 in 3D"
    )
    edges: Edges = Field("torus", description="The edges join up, or all beyond them is dead, or alive")
    ages: int = Field(
        24, ge=1, le=MAX_AGES, description="Generations over which a live cell's colour changes; 1 for none"
    )
    background: Colour = "#10141f"
    alive: Gradient = ("#fff3b8", "#ffb347", "#f0626e", "#9a62d6", "#3f9be0")
    """From newborn to old."""
    dying: Gradient = ("#f59440", "#d8434e", "#7a2f78", "#33286b")

    settings = ("rule", "edges", "ages")

    @property
    def counting(self) -> notation.Counting:
        return notation.parse(self.rule)


def looks_like_notation(text: str) -> bool:
    """Whether `text` was meant as a rule string, right or wrong, rather than a preset or a path."""
    has_suffix = re.search(r"\.[a-z]\w*$", text, re.IGNORECASE)
    opens_like_one = re.match(r"\s*(3d[\d/]|[bs][\d/]|/+\d|\d[^/a-z]*/)", text, re.IGNORECASE)
    return bool(opens_like_one) and not has_suffix


def from_notation(text: str) -> LifeRule:
    """The rule of a string, with a world and a soup that suit it."""
    rule = LifeRule.parse({"rule": text})
    counting = rule.counting
    births = counting.birth or {len(counting.neighbours)}
    density = min(max(statistics.mean(births) / len(counting.neighbours), 0.15), 0.5)
    # If cells are readily born beside a flat wall of live ones, a soup spreads, so it starts small.
    # Any other soup fills the world.
    face = sum(x == 1 for x, _, _ in counting.neighbours)
    spreads = min(births) <= 3 or sum(count <= face for count in births) > 1
    if counting.flat:
        scene = LifeScene(size=(384, 216, 1), density=density, soup=32 if min(births) < 3 else None)
    else:
        scene = LifeScene(size=(96, 96, 96), density=density, soup=32 if spreads else None, steps=50, pace=12)
    return rule.edited(
        description=f"The life rule {rule.rule}", scene=scene, ages=24 if counting.states == 2 else 1
    )
