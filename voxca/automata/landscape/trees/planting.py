"""Puts a tree where the user, or a scene, says."""

import itertools
import warnings
from collections.abc import Mapping

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.matter.traits import LIQUID
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.scene import cell_at
from voxca.automata.landscape.seasons import SUMMER_DIAL, is_winter
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.tree import Tree
from voxca.automata.landscape.trees.forest import Forest
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Point, size_text


def foot_at(forest: Forest, x: int, z: int, top: int | None = None) -> Point:
    """The cell on the surface there, if a tree can be planted in it."""
    land = forest.land
    if not land.holds(np.array([(x, top or 0, z)])).all():
        place = (x, z) if top is None else (x, top, z)
        raise VoxcaError(f"{place} is outside this {size_text(land.size)} world; plant further in")
    y = int(land.surface(np.array([(x, z)]), top)[0, 1])
    if land.traits_at(np.array([(x, y, z)]))[0] & LIQUID:
        raise VoxcaError(f"the ground at {(x, z)} is under water; plant on dry land")
    if not land.is_free(np.array([(x, y + 1, z)]))[0]:
        raise VoxcaError(f"there is no room for a tree at {(x, y + 1, z)}; plant beside what is there")
    return x, y + 1, z


def species_for(
    rule: LandscapeRule, name: str, source: GrowthRule | None, dials: Mapping[str, float]
) -> tuple[LandscapeRule, Species]:
    """The species that a planting belongs to, and the landscape's rule, to which that may have been added.

    A species has one set of colours. So a tree whose dials, or whose file, would give it others starts a
    species of its own, such as "maple 2".
    """
    named = rule.species_named(name)
    base = named.rule if named and (source is None or named.data == source.plain()) else source
    assert base is not None
    recoloured = base.with_dials(dials).palette != base.palette
    colouring = {
        dial: value
        for dial, value in dials.items()
        if recoloured
        and not (dial == "season" and rule.seasons)
        and base.with_dials({dial: value}).palette != base.palette
    }
    data = named.data if named and base is named.rule else base.plain()
    wanted = base.with_dials(colouring).palette
    names = (name if number == 1 else f"{name[:21]} {number}" for number in itertools.count(1))
    while species := rule.species_named(free := next(names)):
        if species.data == data and species.rule.palette == wanted:
            return rule, species
    turned = (named.dials if named and base is named.rule else {}) | colouring
    rule = rule.with_species(free, GrowthRule.parse(data), turned)
    return rule, rule.species[-1]


def plant(forest: Forest, species: Species, foot: Point, dials: Mapping[str, float], slowness: int) -> Tree:
    if forest.rule.seasons and "season" in species.rule.dials:
        dial = species.rule.dials["season"]
        dials = {**dials, "season": min(max(SUMMER_DIAL, dial.low), dial.high)}
    tree = forest.plant(species, foot, dials, slowness)
    tree.bare = species.deciduous and is_winter(forest.rule, forest.generation)
    return tree


def open_scene(forest: Forest) -> None:
    """Plants the scene's `plantings`."""
    rule = forest.rule
    for number, planting in enumerate(rule.scene.plantings, 1):
        species = rule.species_named(planting.species)
        assert species is not None
        try:
            foot = foot_at(forest, *cell_at(planting.at, forest.land.size))
        except VoxcaError as error:
            if (forest.land.size, forest.seed) == (rule.scene.size, rule.scene.seed):
                raise VoxcaError(f"scene.plantings[{number}]: {error}") from None
            cause = f"with this size and seed, planting {number} is left out: {str(error).partition(';')[0]}"
            warnings.warn(cause, VoxcaWarning, stacklevel=2)
            continue
        plant(forest, species, foot, planting.dials, 1)
