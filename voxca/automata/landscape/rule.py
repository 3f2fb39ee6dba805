"""A landscape rule: the sandbox's materials, the species that live among them, and the scene."""

import functools
import itertools
import tomllib
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from voxca.automata.growth.channels import Channel
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.scene import LandscapeScene
from voxca.automata.landscape.species import MAX_SPECIES, Species
from voxca.automata.sandbox.rule import SandboxRule
from voxca.core.errors import VoxcaError, suggestion
from voxca.core.resources import data_folder
from voxca.core.rule import RuleError

_NEEDED = (
    "fire", "wood", "leaf", "soil", "grass", "burnt grass", "mud", "gravel", "char", "ash",
    "dead wood", "rotten wood", "snow cover", "tap", "drain", "bolt", "smoke",
)  # fmt: skip
_WETTING = 0.9
"""How much of its dryness fuel loses in a downpour."""
_MADE_OF = {"dead wood": "wood", "rotten wood": "wood", "burnt grass": "soil", "snow cover": "snow"}
"""The types that are not simply their own material."""
_BLOCKS = {"tap": "water", "drain": "gravel", "cinder": "air", "bolt": "air"}


@functools.cache
def _changes() -> dict[str, Any]:
    """What a landscape changes in the standard tables."""
    return tomllib.loads(
        (data_folder("presets") / "materials" / "landscape.toml").read_text(encoding="utf-8")
    )


class LandscapeRule(SandboxRule):
    family: Literal["landscape"] = "landscape"  # type: ignore[assignment]
    scene: LandscapeScene = LandscapeScene()
    species: tuple[Species, ...] = Field((), max_length=MAX_SPECIES)
    sky: Literal["closed", "open"] = Field("open", description="Whether gases leave at the top")
    collapse: Literal[False] = False
    """The landscape itself brings down what has lost the ground."""

    seeding: bool = Field(True, description="Whether trees sow new ones")
    ageing: bool = Field(True, description="Whether trees grow old and die")
    seasons: bool = Field(True, description="Whether the year brings blossom, autumn and snow")
    year: int = Field(4096, ge=256, le=65536, description="Generations in a year")
    rain: float = Field(0, ge=0, le=1, description="From a dry sky to a downpour")
    lightning: float = Field(0, ge=0, le=100, description="Strikes in 10,000 generations, for each 256x256")
    dampness: float = Field(0.3, ge=0, le=1, description="The moisture of soil far from any water")

    settings: ClassVar[tuple[str, ...]] = (
        "seeding", "ageing", "seasons", "year", "rain", "lightning", "dampness",
        "wind", "wind_direction", "reactivity", "erosion", "air_temperature", "sky",
    )  # fmt: skip

    # Species

    def species_named(self, name: str) -> Species | None:
        return next((each for each in self.species if each.name == name), None)

    def with_species(self, name: str, rule: GrowthRule, dials: dict[str, float] | None = None) -> Self:
        """Adds a species that grows only where it is planted."""
        if len(self.species) == MAX_SPECIES:
            raise VoxcaError(f"a landscape holds {MAX_SPECIES} species at most; plant one that it has")
        added = {"name": name, "rule": rule.plain(), "dials": dials or {}, "share": 0, "seeds": 0}
        return self.edited(species=[*self.species, added])

    def species_kinds(self, number: int) -> tuple[int, ...]:
        """The matter's kind for each type of a species."""
        species = self.species[number]
        names = (f"{species.name} {name}" for name in species.rule.type_names[1:])
        return (0, *map(self.type_names.index, names))

    # Matter

    @functools.cached_property
    def _grown(self) -> dict[str, Channel]:
        """The channel of each type that a species adds."""
        return {
            f"{species.name} {channel.name}": channel
            for species in self.species
            for channel in species.rule.visible[1:]
        }

    def _copied(self, channel: Channel) -> str:
        """The material that a channel behaves as. Only a solid can be part of a tree."""
        material = self.materials.get(channel.made_of)
        return channel.made_of if material and material.phase == "solid" else "wood"

    @functools.cached_property
    def type_names(self) -> tuple[str, ...]:
        return (*super().type_names, *self._grown)

    @functools.cached_property
    def type_materials(self) -> tuple[str, ...]:
        made_of = _MADE_OF | {name: self._copied(channel) for name, channel in self._grown.items()}
        return tuple(made_of.get(name, name) for name in self.type_names)

    @property
    def blocks(self) -> tuple[str | None, ...]:
        """For each type, its Minecraft block, unless its material is to decide."""
        return tuple(
            self._grown[name].block if name in self._grown else _BLOCKS.get(name) for name in self.type_names
        )

    @functools.cached_property
    def matter(self) -> SandboxRule:
        """The rule of the sandbox that holds every cell. It has the same types and kinds as this one."""
        grown = {
            name: self.materials[self._copied(channel)].model_copy(
                update={key: getattr(channel.look, key) for key in ("colour", "texture", "roughness")}
            )
            for name, channel in self._grown.items()
        }
        dryness = (1 - _WETTING * self.rain) ** 2
        materials = {
            name: each.model_copy(update={"flammability": each.flammability * dryness})
            for name, each in (self.materials | grown).items()
        }
        shared = {key: getattr(self, key) for key in SandboxRule.model_fields.keys() - {"family", "scene"}}
        scene = {key: getattr(self.scene, key) for key in ("size", "seed", "steps", "pace", "shapes")}
        return SandboxRule.parse(
            shared | {"scene": scene, "materials": materials, "reactions": self._reactions()}
        )

    def _reactions(self) -> dict[str, Any]:
        """A reaction of wood or leaf is also one of each species' wood or leaf."""

        def alike(material: str) -> list[str]:
            return [material, *(name for name, each in self._grown.items() if self._copied(each) == material)]

        reactions: dict[str, Any] = {}
        for name, reaction in self.reactions.items():
            spares = [each for spared in reaction.spares for each in alike(spared)]
            for between in itertools.product(*map(alike, reaction.between)):
                sides = zip(reaction.between, between, reaction.into, strict=True)
                into = [new if result == old else result for old, new, result in sides]
                key = name if between == reaction.between else f"{name}: {', '.join(between)}"
                reactions[key] = vars(reaction) | {"between": between, "into": into, "spares": spares}
        return reactions

    # Validation

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        """A rule that has not yet taken in the standard tables takes in the landscape's with them."""
        if data.get("standard_materials", True) is True:
            tables = {key: _over(_changes()[key], data.get(key, {})) for key in ("materials", "reactions")}
            data = data | tables | {"tones": _with_grass(data)}
        rule = super().parse(data)
        rule._check_landscape()
        return rule

    def _check_landscape(self) -> None:
        for name in _NEEDED:
            if name not in self.materials:
                raise RuleError(("materials",), f"every landscape needs '{name}'; add it")
        names = [species.name for species in self.species]
        taken = set(self.materials)
        for number, species in enumerate(self.species):
            types = {f"{species.name} {name}" for name in species.rule.type_names[1:]}
            if species.name in names[:number] or types & taken:
                raise RuleError(
                    ("species", number, "name"), f"'{species.name}' is taken; give it another name"
                )
            if len(longest := max(types, key=len)) > 40:
                raise RuleError(
                    ("species", number, "name"), f"'{longest}' is too long; give it a shorter name"
                )
            taken |= types
        for number, planting in enumerate(self.scene.plantings):
            path = ("scene", "plantings", number)
            if (planted := self.species_named(planting.species)) is None:
                remedy = suggestion(planting.species, names) if names else "list it under [[species]]"
                raise RuleError((*path, "species"), f"unknown species {planting.species!r:.40}; {remedy}")
            try:
                planted.rule.with_dials(planting.dials)
            except VoxcaError as error:
                raise RuleError((*path, "dials"), str(error)) from None
        _ = self.matter


def _over(table: dict[str, Any], given: Any) -> Any:
    """Entries are added by name, or changed key by key. What is malformed is left for validation."""
    if not isinstance(given, dict):
        return given
    return table | {
        name: table.get(name, {}) | entry if isinstance(entry, dict) else entry
        for name, entry in given.items()
    }


def _with_grass(data: dict[str, Any]) -> Any:
    """A rule's tones, and the usual ones of grass unless it colours its own."""
    tones, materials = data.get("tones", []), data.get("materials")
    grass = materials.get("grass") if isinstance(materials, dict) else None
    if not isinstance(tones, list) or (isinstance(grass, dict) and "colour" in grass):
        return tones
    has_own = any(isinstance(tone, dict) and tone.get("material") == "grass" for tone in tones)
    return tones if has_own else [*tones, *_changes()["tones"]]
