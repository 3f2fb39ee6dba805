"""Where new trees start: in the opening scene, round their parents, and from seeds that blow in."""

import bisect
import itertools
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.cells import (
    NO_CELLS,
    Cells,
    is_free,
    over_ground,
    surface_at,
    trait_of,
    word_at,
)
from voxca.automata.landscape.clock import ROUND
from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.scene import cell_at
from voxca.automata.landscape.seasons import SUMMER_DIAL, is_winter
from voxca.automata.landscape.senses import FULL, daylight, light_at, suits
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.traits import FERTILE, LIQUID
from voxca.automata.landscape.tree import MAX_TREES, Tree
from voxca.compute.hashing import hash_pair
from voxca.compute.jit import serial
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Array, Box, Point, size_text

_ACRE = 256 * 256
"""The land for which a scene counts its trees."""
_TRIES = 48
"""Places that are tried for each opening tree."""
_BLOWN_IN = 24
"""Generations from one seed that blows into an acre to the next."""
_LEAST_SEEDS = 0.3
"""Added to the `seeds` of each species, for its share of those."""
_GOLDEN = 2654435769
"""Its multiples, modulo 2**32, spread evenly. So each species gets its share of even a few trees."""
_SPROUTING_LIGHT = 0.25
"""A seed needs this much more light than its tree lives on."""
_ROOM, _EDGE = 0.5, 0.5
"""No seed sprouts nearer to a trunk, or to the edge of the world, than this share of a crown's width."""
_FEW = 8
"""Trees. Among about so few, no species is common."""
_SIZES = 3
_COHORT = 1024
"""Generations in which the seeds of a species all grow to one size. So few nurseries are open at a time."""
_OPENING, _BLOWING, _DROPPING, _SIZING = range(1, 5)


class _Seed(NamedTuple):
    species: Species
    x: int
    z: int


def foot_at(forest: Forest, x: int, z: int, top: int | None = None) -> Point:
    """The cell on the surface there, if a tree can be planted in it."""
    land = forest.land
    if not land.holds(np.array([(x, top or 0, z)])).all():
        place = (x, z) if top is None else (x, top, z)
        raise VoxcaError(f"{place} is outside this {size_text(land.size)} world; plant further in")
    y = int(land.surface(np.array([(x, z)]), top)[0])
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
    rule, (width, _, depth) = forest.rule, forest.land.size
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

    wanted = round(rule.scene.trees * width * depth / _ACRE)
    shares = [each.share for each in rule.species]
    if wanted and not any(shares):
        warnings.warn(
            "the scene asks for trees, but no species has a share; add one", VoxcaWarning, stacklevel=2
        )
    for number in range(wanted * any(shares)):
        species = _chosen(rule.species, shares, number * _GOLDEN % 2**32)
        salt = forest.draw(_OPENING, number)
        for draw in range(_TRIES):
            if _sprout(forest, [_anywhere(forest, species, hash_pair(salt, draw))], hash_pair(salt, _TRIES)):
                break


def sow(forest: Forest, parents: list[Tree]) -> None:
    """The seeds of one turn."""
    _sprout(forest, _dropped(forest, parents) + _blown_in(forest))


def _dropped(forest: Forest, parents: list[Tree]) -> list[_Seed]:
    """The commoner a species is, the more of its seeds are lost, as they are to its pests."""
    seeds, salt, total = [], forest.draw(_DROPPING, forest.generation), forest.living.total() + _FEW
    for tree in parents:
        species, draw = forest.species_of(tree), hash_pair(salt, tree.number)
        for seed in range(_rounded(species.seeds * (1 - forest.living[species.name] / total) ** 2, draw)):
            x, z = (
                hash_pair(draw, 2 * seed + n) % (2 * species.scatter + 1) - species.scatter for n in (0, 1)
            )
            seeds.append(_Seed(species, tree.foot[0] + x, tree.foot[2] + z))
    return seeds


def _blown_in(forest: Forest) -> list[_Seed]:
    """From beyond the world. So no species is lost for good."""
    (width, _, depth), species, salt = (
        forest.size,
        forest.rule.species,
        forest.draw(_BLOWING, forest.generation),
    )
    weights = [each.seeds and each.seeds + _LEAST_SEEDS for each in species]
    count = _rounded(ROUND * width * depth / _ACRE / _BLOWN_IN, salt) * any(weights)
    draws = (hash_pair(salt, seed) for seed in range(count))
    return [_anywhere(forest, _chosen(species, weights, draw), draw) for draw in draws]


def _rounded(mean: float, draw: int) -> int:
    return int(mean + draw / 2**32)


def _chosen(species: tuple[Species, ...], weights: list[float], draw: int) -> Species:
    ends = list(itertools.accumulate(weights))
    return species[bisect.bisect(ends, ends[-1] * draw / 2**32)]


def _margins(forest: Forest, species: Species) -> tuple[int, int]:
    """Along x and z: the border in which it is not sown, since the edge would cut its crown."""
    margin = round(_EDGE * forest.kin[species.name].breadth)
    return min(margin, forest.size[0] // 4), min(margin, forest.size[2] // 4)


def _anywhere(forest: Forest, species: Species, draw: int) -> _Seed:
    (width, _, depth), (left, front) = forest.size, _margins(forest, species)
    return _Seed(
        species,
        left + hash_pair(draw, 0) % (width - 2 * left),
        front + hash_pair(draw, 1) % (depth - 2 * front),
    )


def _has_room(forest: Forest, seed: _Seed) -> bool:
    (width, _, depth), (left, front) = forest.size, _margins(forest, seed.species)
    inside = left <= seed.x < width - left and front <= seed.z < depth - front
    return inside and len(forest.trees) < MAX_TREES and forest.has_room(*seed, _ROOM)


def _sprout(forest: Forest, seeds: list[_Seed], sizing: int | None = None) -> bool:
    """Whether any does. Unless a draw is given for `sizing` them, each takes the size of its cohort."""
    seeds, dampness, sprouted = (
        [seed for seed in seeds if _has_room(forest, seed)],
        forest.rule.dampness,
        False,
    )
    jobs = [
        (
            x,
            z,
            (float(species.moisture[0]), float(species.moisture[1]), float(dampness)),
            min(species.light + _SPROUTING_LIGHT, 0.95),
            NO_CELLS,
        )
        for species, x, z in seeds
    ]
    for seed, y in zip(seeds, forest.land.each(_seedbed, jobs, 4), strict=True):
        species, foot = seed.species, (seed.x, y, seed.z)
        if y and (not sprouted or (_has_room(forest, seed) and forest.land.is_free(np.array([foot]))[0])):
            cohort = forest.draw(
                _SIZING, forest.generation // _COHORT, forest.kin[species.name].kinds[1].item()
            )
            plant(
                forest, species, foot, _sized(species, cohort if sizing is None else sizing), species.slowness
            )
            sprouted = True
    return sprouted


@serial
def _seedbed(
    cells: Cells, x: int, z: int, soil: tuple[float, float, float], light: float, nothing: Array
) -> int:
    """The y at which a seed would sprout in a column, or 0."""
    y = surface_at(cells, x, over_ground(cells, x, cells.size[1] - 1, z), z) + 1
    fertile = trait_of(cells, word_at(cells, x, y - 1, z)) & FERTILE != 0
    if not (fertile and is_free(cells, x, y, z) and suits(cells, (x, y, z), soil)):
        return 0
    around = daylight(cells, Box((x, y, z), (x + 1, y + 1, z + 1)), nothing)
    return y if light_at(around, x, y, z) / FULL >= light else 0


def _sized(species: Species, draw: int) -> dict[str, float]:
    """Trees of one size share a nursery, so there are only a few sizes."""
    dial = species.rule.dials.get("height")
    if dial is None or not species.variety:
        return {}
    scale = 1 + species.variety * (2 * (draw % _SIZES) / (_SIZES - 1) - 1)
    return {"height": min(max(round(dial.value * scale, 2), dial.low), dial.high)}
