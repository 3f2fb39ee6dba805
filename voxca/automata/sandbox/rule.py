"""A sandbox rule: its materials, their reactions, and the scene that it opens on."""

import functools
import re
import tomllib
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from voxca.automata.sandbox.cell import EMBER
from voxca.core.errors import suggestion
from voxca.core.look import Texture
from voxca.core.resources import data_folder
from voxca.core.rule import Colour, Data, KeyPath, Rule, RuleError, Scene, Side

PHASES = ("solid", "powder", "liquid", "gas")
BUILT_IN = {"air": "gas", "stone": None, "sand": None, "water": "liquid", "oil": "liquid"}
"""The materials that every table starts with, and the phase of those that share open cells."""
UNCHANGED = "same"
ERASER = "erase"

Chance = Annotated[float, Field(ge=0, le=1)]
Place = Annotated[float, Field(ge=-10, le=10)]
"""A share of the world's width, height or depth."""


class Material(Data):
    phase: Literal["solid", "powder", "liquid", "gas"]
    colour: Colour
    description: str = ""
    shaded: Colour | None = None
    """The colour in old age or, for water and oil, at depth."""
    texture: Texture = "grain"
    roughness: float = Field(0.1, ge=0, le=1)
    glow: float = Field(0, ge=0, le=1)
    density: float | None = Field(None, gt=0)
    """In kg/m^3. Left out, it is usual for the phase."""
    lifetime: float = Field(0, ge=0, le=100_000)
    """Mean steps until it turns into `remains`; 0 is for ever."""
    remains: str = "air"
    flammability: Chance = 0
    """The chance of catching fire, each step beside something that `ignites`."""
    burn_time: float = Field(0, ge=0, le=100_000)
    """Mean steps that it burns in place, giving off flames; with 0 it goes up in one flame."""
    ignites: bool = False
    fed_by_fuel: bool = False
    """Whether it stays young beside anything flammable."""


class Reaction(Data):
    between: tuple[str, str]
    """Two neighbours, each a material or a whole phase."""
    into: tuple[str, str]
    chance: Chance = 1


class Shape(Data):
    """Part of a scene. Later shapes are drawn over earlier ones."""

    material: str
    shape: Literal["box", "ball", "line", "polygon", "caves"] = "box"
    points: tuple[tuple[Place, Place], ...] = Field(((0, 0), (1, 1)), min_length=2, max_length=256)
    """(x, y): opposite corners of a box, a ball or caves; the bends of a line; the corners of a polygon."""
    depth: tuple[Place, Place] = (0, 1)
    width: float = Field(0.02, ge=0, le=1)
    """Of a line, as a share of the world's height."""
    scatter: Chance = 1
    """The share of the cells that are drawn."""
    over: str | None = None
    """Draw over this material only."""


class SandboxScene(Scene):
    size: tuple[Side, Side, Side] = (640, 360, 1)
    pace: float = Field(120, gt=0, le=10000)
    shapes: tuple[Shape, ...] = Field((), max_length=1000)


@functools.cache
def _standard() -> dict[str, Any]:
    return tomllib.loads((data_folder("presets") / "materials" / "standard.toml").read_text(encoding="utf-8"))


def _merged(standard: dict[str, Any], given: Any) -> Any:
    """Entries are added by name, or changed key by key. What is malformed is left for validation."""
    if not isinstance(given, dict):
        return given
    changed = {
        name: standard.get(name, {}) | entry if isinstance(entry, dict) else entry
        for name, entry in given.items()
    }
    return standard | changed


class SandboxRule(Rule):
    family: Literal["sandbox"] = "sandbox"
    scene: SandboxScene = SandboxScene()
    standard_materials: bool = True
    """Whether the tables add to the standard ones. A parsed rule has taken those in, so there it is false."""
    materials: dict[str, Material] = Field(max_length=EMBER)
    reactions: dict[str, Reaction] = Field({}, max_length=256)
    erosion: float = Field(0.12, ge=0, le=1, description="How readily flowing liquid carries grains along")
    reactivity: float = Field(1, ge=0, le=4, description="Scales the chance of every reaction, and of fire")

    settings: ClassVar[tuple[str, ...]] = ("erosion", "reactivity")

    @property
    def type_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*BUILT_IN, *self.materials]))

    @model_validator(mode="before")
    @classmethod
    def _take_in_standard(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("standard_materials", True) is not True:
            return data
        tables = {key: _merged(standard, data.get(key, {})) for key, standard in _standard().items()}
        return data | tables | {"standard_materials": False}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_built_in()
        for name, material in self.materials.items():
            if not re.fullmatch(r"\w[\w -]{0,39}", name) or name in (*PHASES, UNCHANGED, ERASER):
                raise RuleError(("materials", name), "a material cannot have this name; choose another")
            self._check_name(("materials", name, "remains"), material.remains)
            if material.flammability and "fire" not in self.materials:
                raise RuleError(("materials", name, "flammability"), "there is no material 'fire'; add it")
        for name, reaction in self.reactions.items():
            for side in range(2):
                self._check_name(("reactions", name, "between", side), reaction.between[side], *PHASES)
                self._check_name(("reactions", name, "into", side), reaction.into[side], UNCHANGED)
        for index, shape in enumerate(self.scene.shapes):
            self._check_name(("scene", "shapes", index, "material"), shape.material)
            self._check_name(("scene", "shapes", index, "over"), shape.over or "air")
        return self

    def _check_built_in(self) -> None:
        for name, phase in BUILT_IN.items():
            if name not in self.materials:
                raise RuleError(("materials",), f"every sandbox needs '{name}'; add it")
            if phase and self.materials[name].phase != phase:
                raise RuleError(("materials", name, "phase"), f"{name} is always a {phase}; remove this key")
            if phase and self.materials[name].lifetime:
                raise RuleError(("materials", name, "lifetime"), f"{name} does not age; use a reaction")
        if self.materials["air"].flammability:
            raise RuleError(("materials", "air", "flammability"), "air cannot burn; remove this key")
        if not self.density("air") < self.density("oil") < self.density("water"):
            raise RuleError(("materials", "oil", "density"), "oil must lie between air and water; change it")

    def _check_name(self, path: KeyPath, name: str, *also: str) -> None:
        if name not in (choices := [*self.materials, *also]):
            raise RuleError(path, f"unknown material '{name}'; {suggestion(name, choices)}")

    def density(self, name: str) -> float:
        material = self.materials[name]
        return material.density or {"gas": 0.8, "liquid": 1100.0}.get(material.phase, 1600.0)
