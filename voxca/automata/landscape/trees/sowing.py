"""Where seeds sprout: in the opening scene, round their parents, and blown in from beyond the world."""

import bisect
import itertools
import warnings
from typing import NamedTuple

import numpy as np

from voxca.automata.landscape import draws
from voxca.automata.landscape.clock import TURN
from voxca.automata.landscape.matter.cells import (
    NO_CELLS,
    HostCells,
    is_free,
    surface_at,
    trait_of,
    word_at,
)
from voxca.automata.landscape.matter.senses import FULL, daylight, light_at, suits
from voxca.automata.landscape.matter.traits import FERTILE
from voxca.automata.landscape.scene import ACRE
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.tree import MAX_TREES, Tree
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.trees.planting import plant
from voxca.compute.hashing import hash_pair
from voxca.compute.jit import serial
from voxca.core.errors import VoxcaWarning
from voxca.core.grid import Array, Box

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


class _Seed(NamedTuple):
    species: Species
    x: int
    z: int


def open_scene(forest: Forest) -> None:
    """Sows the scene's opening trees, each where its habitat suits."""
    rule, (width, _, depth) = forest.rule, forest.land.size
    wanted = round(rule.scene.trees * width * depth / ACRE)
    shares = [each.share for each in rule.species]
    if wanted and not any(shares):
        warnings.warn(
            "the scene asks for trees, but no species has a share; add one", VoxcaWarning, stacklevel=2
        )
    for number in range(wanted * any(shares)):
        species = _chosen(rule.species, shares, number * _GOLDEN % 2**32)
        salt = forest.draw(draws.OPENING, number)
        for draw in range(_TRIES):
            if _sprout(forest, [_anywhere(forest, species, hash_pair(salt, draw))], hash_pair(salt, _TRIES)):
                break


def sow(forest: Forest, parents: list[Tree]) -> None:
    """The seeds of one turn."""
    _sprout(forest, _dropped(forest, parents) + _blown_in(forest))


def _dropped(forest: Forest, parents: list[Tree]) -> list[_Seed]:
    """The commoner a species is, the more of its seeds are lost, as they are to its pests."""
    seeds, salt, total = [], forest.draw(draws.DROPPING, forest.generation), forest.living.total() + _FEW
    for tree in parents:
        species, draw = forest.species_of(tree), hash_pair(salt, tree.number)
        for seed in range(
            draws.rounded(species.seeds * (1 - forest.living[species.name] / total) ** 2, draw)
        ):
            x, z = (
                hash_pair(draw, 2 * seed + n) % (2 * species.scatter + 1) - species.scatter for n in (0, 1)
            )
            seeds.append(_Seed(species, tree.foot[0] + x, tree.foot[2] + z))
    return seeds


def _blown_in(forest: Forest) -> list[_Seed]:
    """From beyond the world. So no species is lost for good."""
    (width, _, depth), species = forest.size, forest.rule.species
    salt = forest.draw(draws.BLOWING, forest.generation)
    weights = [each.seeds and each.seeds + _LEAST_SEEDS for each in species]
    count = draws.rounded(TURN * width * depth / ACRE / _BLOWN_IN, salt) * any(weights)
    seeds = (hash_pair(salt, seed) for seed in range(count))
    return [_anywhere(forest, _chosen(species, weights, draw), draw) for draw in seeds]


def _chosen(species: tuple[Species, ...], weights: list[float], draw: int) -> Species:
    ends = list(itertools.accumulate(weights))
    return species[bisect.bisect(ends, ends[-1] * draw / 2**32)]


def _margins(forest: Forest, species: Species) -> tuple[int, int]:
    """Along x and z: the border in which it is not sown, since the edge would cut its crown."""
    margin = round(_EDGE * forest.species_info[species.name].breadth)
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
    seeds = [seed for seed in seeds if _has_room(forest, seed)]
    dampness, sprouted = forest.rule.dampness, False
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
                draws.SIZING, forest.generation // _COHORT, forest.species_info[species.name].kinds[1].item()
            )
            plant(
                forest, species, foot, _sized(species, cohort if sizing is None else sizing), species.slowness
            )
            sprouted = True
    return sprouted


@serial
def _seedbed(
    cells: HostCells, x: int, z: int, soil: tuple[float, float, float], light: float, no_cells: Array
) -> int:
    """The y at which a seed would sprout in a column, or 0."""
    y = surface_at(cells, x, cells.size[1] - 1, z) + 1
    fertile = trait_of(cells, word_at(cells, x, y - 1, z)) & FERTILE != 0
    if not (fertile and is_free(cells, x, y, z) and suits(cells, (x, y, z), soil)):
        return 0
    around = daylight(cells, Box((x, y, z), (x + 1, y + 1, z + 1)), no_cells)
    return y if light_at(around, x, y, z) / FULL >= light else 0


def _sized(species: Species, draw: int) -> dict[str, float]:
    """Trees of one size share a nursery, so there are only a few sizes."""
    dial = species.rule.dials.get("height")
    if dial is None or not species.variety:
        return {}
    scale = 1 + species.variety * (2 * (draw % _SIZES) / (_SIZES - 1) - 1)
    return {"height": min(max(round(dial.value * scale, 2), dial.low), dial.high)}
