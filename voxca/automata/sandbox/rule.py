"""A sandbox rule: its materials, their reactions, and the scene that it opens on."""

import functools
import re
import tomllib
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from voxca.automata.sandbox.cell import MAX_MATERIALS
from voxca.core.errors import suggestion
from voxca.core.look import Texture
from voxca.core.resources import data_folder
from voxca.core.rule import Colour, Data, KeyPath, Rule, RuleError, Scene, Side

PHASES = ("solid", "powder", "liquid", "gas")
BUILT_IN = {"air": "gas", "stone": None, "sand": None, "water": "liquid", "oil": "liquid"}
"""The materials that every table starts with, and the phase of those that cannot have another."""
FIRST_NUMBERED = (*BUILT_IN, "fire", "smoke", "steam", "jet_fuel", "greek_fire", "acid", "wood", "leaf")
"""A rule's own materials are numbered straight after these, and before the other standard ones."""
UNCHANGED = "same"
ERASER = "erase"
_RESERVED = ("solid", "powder", "liquid", UNCHANGED, ERASER)

Chance = Annotated[float, Field(ge=0, le=1)]
Celsius = Annotated[float, Field(ge=-273, le=3500)]
Place = Annotated[float, Field(ge=-10, le=10)]
"""A share of the world's width, height or depth."""


class Change(Data):
    """What a material turns into past a temperature."""

    to: Celsius
    into: str


class Material(Data):
    phase: Literal["solid", "powder", "liquid", "gas"] = Field(description="How it moves")
    colour: Colour
    description: str = ""
    shaded: Colour | None = Field(None, description="In old age or, for a liquid that does not age, at depth")
    texture: Texture = "grain"
    roughness: Chance = Field(0.1, description="The strength of the texture")
    glow: Chance = Field(0, description="How far it keeps its colour in shadow")
    transparency: Chance | None = Field(None, description="In 3D; left out, it is usual for the phase")
    translucency: Chance = Field(0, description="How much sunlight shines through it")
    emission: float = Field(0, ge=0, le=20, description="The light that it sheds in 3D")

    density: float | None = Field(None, gt=0, description="In kg/m^3; left out, it is usual for the phase")
    viscosity: Chance = Field(0, description="From 0, like water, to 1, like tar")
    falls: bool = Field(False, description="Whether, under `collapse`, it falls when it has lost the ground")
    lifetime: float = Field(
        0, ge=0, le=100_000, description="Mean steps until it is `remains`; 0 is for ever"
    )
    remains: str = "air"

    flammability: Chance = Field(0, description="The chance of catching fire, each step beside a flame")
    burn_time: float = Field(0, ge=0, le=100_000, description="Mean steps that it burns in place")
    residue: str = Field("air", description="What may be left when it has burnt in place")
    residue_chance: Chance = Field(0, description="The chance that it leaves its residue")
    explodes: bool = Field(False, description="Whether it goes up in a blast, which throws what is near")
    ignites: bool = Field(False, description="Whether it lights what is flammable, and stays hot")
    fed_by_fuel: bool = Field(False, description="Whether it stays young beside anything flammable")

    temperature: Celsius | None = Field(None, description="When new; left out, that of the air")
    conductivity: Chance = Field(0.1, description="How readily heat passes through it")
    flash_point: Celsius | None = Field(
        None, description="The temperature at which it catches fire by itself"
    )
    heated: Change | None = None
    cooled: Change | None = None


class Tone(Data):
    """Another look for a solid or a powder. Its cells are that material in every other way."""

    material: str
    colour: Colour
    texture: Texture = "grain"
    roughness: Chance = 0.1


class Reaction(Data):
    between: tuple[str, str]
    """Two neighbours, each a material or a whole phase."""
    into: tuple[str, str]
    chance: Chance = 1
    spares: tuple[str, ...] = Field((), max_length=MAX_MATERIALS)
    """Materials that a phase in `between` leaves out."""


class SceneShape(Data):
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
    shapes: tuple[SceneShape, ...] = Field((), max_length=1000)


@functools.cache
def _standard() -> dict[str, Any]:
    return tomllib.loads((data_folder("presets") / "materials" / "standard.toml").read_text(encoding="utf-8"))


def _merged(standard: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Entries are added by name, or changed key by key. What is malformed is left for validation."""
    changed = {
        name: standard.get(name, {}) | entry if isinstance(entry, dict) else entry
        for name, entry in given.items()
    }
    return standard | changed


def _with_standard(materials: dict[str, Any], reactions: dict[str, Any]) -> dict[str, Any]:
    """A rule's tables with the standard ones taken in.

    Past FIRST_NUMBERED, a material that a rule defines whole is its own, even under a standard name: it takes
    none of that one's keys or reactions. So adding to the standard table never changes a rule's materials.
    """
    own = [
        name
        for name, entry in materials.items()
        if name not in FIRST_NUMBERED and isinstance(entry, dict) and {"phase", "colour"} <= entry.keys()
    ]
    standard = {name: entry for name, entry in _standard()["materials"].items() if name not in own}
    merged = _merged(standard, materials)
    kept = {
        name: entry
        for name, entry in _standard()["reactions"].items()
        if not {*entry["between"], *entry["into"]} & {*own}
    }
    return {
        "materials": {name: merged[name] for name in (*FIRST_NUMBERED, *own, *merged)},
        "reactions": _merged(kept, reactions),
    }


class SandboxRule(Rule):
    family: Literal["sandbox"] = "sandbox"
    scene: SandboxScene = SandboxScene()
    standard_materials: bool = True
    """Whether the tables add to the standard ones. A parsed rule has taken those in, so there it is false."""
    materials: dict[str, Material] = Field(max_length=MAX_MATERIALS)
    reactions: dict[str, Reaction] = Field({}, max_length=256)
    tones: tuple[Tone, ...] = Field((), max_length=MAX_MATERIALS)
    erosion: float = Field(0.12, ge=0, le=1, description="How readily flowing liquid carries grains along")
    reactivity: float = Field(1, ge=0, le=4, description="Scales the chance of every reaction, and of fire")
    wind: float = Field(0, ge=0, le=2, description="Cells a step that gases drift")
    wind_direction: float = Field(0, ge=0, le=360, description="Degrees: 0 blows along x, and 90 along z")
    sky: Literal["closed", "open"] = Field("closed", description="Whether gases leave at the top")
    collapse: bool = Field(False, description="Whether wood and leaf fall when they have lost the ground")
    air_temperature: float = Field(20, ge=-100, le=200, description="In degrees Celsius")

    settings: ClassVar[tuple[str, ...]] = (
        "erosion", "reactivity", "wind", "wind_direction", "sky", "collapse", "air_temperature",
    )  # fmt: skip

    @property
    def type_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*BUILT_IN, *self.materials]))

    @property
    def kinds(self) -> tuple[str, ...]:
        """The material of each kind of cell: the types, and then the tones."""
        return (*self.type_names, *(tone.material for tone in self.tones))

    def with_material(self, name: str, **changes: Any) -> Self:
        """A validated copy with some keys of one material replaced. None restores a key's default."""
        materials = self.plain()["materials"]
        entry = {
            key: value for key, value in (materials.get(name, {}) | changes).items() if value is not None
        }
        return self.edited(materials=materials | {name: entry})

    def only_adds_to(self, other: Self) -> bool:
        """Whether it is the other rule but for more materials or more tones at the ends of those tables."""
        materials = dict(list(self.materials.items())[: len(other.materials)])
        return (
            self.model_copy(update={"materials": materials, "tones": self.tones[: len(other.tones)]}) == other
        )

    @model_validator(mode="before")
    @classmethod
    def _take_in_standard(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("standard_materials", True) is not True:
            return data
        materials, reactions = data.get("materials", {}), data.get("reactions", {})
        if not isinstance(materials, dict) or not isinstance(reactions, dict):
            return {"materials": _standard()["materials"]} | data  # validation names the fault
        return data | _with_standard(materials, reactions) | {"standard_materials": False}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_built_in()
        for name, material in self.materials.items():
            if not re.fullmatch(r"\w[\w -]{0,39}", name) or name in _RESERVED:
                raise RuleError(("materials", name), "a material cannot have this name; choose another")
            self._check_name(("materials", name, "remains"), material.remains)
            self._check_name(("materials", name, "residue"), material.residue)
            for key, change in (("heated", material.heated), ("cooled", material.cooled)):
                self._check_name(("materials", name, key, "into"), change.into if change else "air")
            for key in ("flammability", "flash_point"):
                if (
                    getattr(material, key) != Material.model_fields[key].default
                    and "fire" not in self.materials
                ):
                    raise RuleError(("materials", name, key), "there is no material 'fire'; add it")
        for name, reaction in self.reactions.items():
            for side in range(2):
                self._check_name(("reactions", name, "between", side), reaction.between[side], *PHASES)
                self._check_name(("reactions", name, "into", side), reaction.into[side], UNCHANGED)
            for index, spared in enumerate(reaction.spares):
                self._check_name(("reactions", name, "spares", index), spared)
        for index, tone in enumerate(self.tones):
            self._check_name(("tones", index, "material"), tone.material)
            if self.materials[tone.material].phase not in ("solid", "powder"):
                raise RuleError(("tones", index, "material"), "only a solid or a powder has tones; remove it")
        if len(self.kinds) > MAX_MATERIALS:
            raise RuleError(("tones",), f"materials and tones are {MAX_MATERIALS} at most; remove some")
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
