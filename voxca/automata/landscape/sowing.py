"""Where new trees start: in the opening scene, round their parents, and from seeds that blow in."""

import bisect
import itertools
import warnings
from collections import Counter
from collections.abc import Mapping

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape import senses
from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.scene import cell_at
from voxca.automata.landscape.seasons import SUMMER_DIAL, is_winter
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.traits import FERTILE, LIQUID
from voxca.automata.landscape.tree import MAX_TREES, Tree, box_of
from voxca.compute.hashing import hash_pair
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Box, Point, size_text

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
_OPENING, _BLOWING, _DROPPING = range(1, 4)


def foot_at(forest: Forest, x: int, z: int, top: int | None = None) -> Point:
    """The cell on the surface there, if a tree can be planted in it."""
    land = forest.land
    if not land.holds(np.array([(x, top or 0, z)])).all():
        place = (x, z) if top is None else (x, top, z)
        raise VoxcaError(f"{place} is outside this {size_text(land.size)} world; plant further in")
    land.refresh(Box((x, 0, z), (x + 1, land.size[1], z + 1)))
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
    base.with_dials(dials)
    colouring = {
        dial: value
        for dial, value in dials.items()
        if not (dial == "season" and rule.seasons) and base.with_dials({dial: value}).palette != base.palette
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
        any(_sprout_anywhere(forest, species, forest.draw(_OPENING, number, n)) for n in range(_TRIES))


def blow_in(forest: Forest, generations: int) -> None:
    """Sows the seeds that come from beyond the world in some generations. So no species is lost for good."""
    (width, _, depth), species = forest.land.size, forest.rule.species
    weights = [each.seeds and each.seeds + _LEAST_SEEDS for each in species]
    mean = generations * width * depth / _ACRE / _BLOWN_IN
    for seed in range(_rounded(mean, forest.draw(_BLOWING, forest.generation)) * any(weights)):
        draw = forest.draw(_BLOWING, forest.generation, seed)
        _sprout_anywhere(forest, _chosen(species, weights, draw), draw)


def drop_seeds(forest: Forest, tree: Tree, living: Counter[str]) -> None:
    """The commoner a species is, the more of its seeds are lost, as they are to its pests."""
    species, keys = forest.species_of(tree), (_DROPPING, forest.generation, tree.number)
    rarity = 1 - living[species.name] / (living.total() + _FEW)
    for seed in range(_rounded(species.seeds * rarity**2, forest.draw(*keys))):
        draws = [forest.draw(*keys, seed, n) for n in range(3)]
        x, z = (tree.foot[2 * n] + draws[n] % (2 * species.scatter + 1) - species.scatter for n in range(2))
        _sprout(forest, species, x, z, draws[2])


def suits(forest: Forest, species: Species, foot: Point, slack: float = 0) -> bool:
    """Whether the soil there is neither too dry nor too wet."""
    driest, wettest = species.moisture
    if driest <= slack and wettest >= 1 - slack:
        return True
    moisture = senses.moisture(forest.land, np.array([foot]), forest.rule.dampness)[0] / senses.FULL
    return bool(driest - slack <= moisture <= wettest + slack)


def _rounded(mean: float, draw: int) -> int:
    return int(mean + draw / 2**32)


def _chosen(species: tuple[Species, ...], weights: list[float], draw: int) -> Species:
    ends = list(itertools.accumulate(weights))
    return species[bisect.bisect(ends, ends[-1] * draw / 2**32)]


def _margins(forest: Forest, species: Species) -> list[int]:
    """Along x and z: the border in which it is not sown, since the edge would cut its crown."""
    return [min(round(_EDGE * _breadth(species)), side // 4) for side in forest.land.size[::2]]


def _sprout_anywhere(forest: Forest, species: Species, draw: int) -> bool:
    sides = zip(forest.land.size[::2], _margins(forest, species), strict=True)
    x, z = (margin + hash_pair(draw, n) % (side - 2 * margin) for n, (side, margin) in enumerate(sides))
    return _sprout(forest, species, x, z, hash_pair(draw, 2))


def _sprout(forest: Forest, species: Species, x: int, z: int, draw: int) -> bool:
    land = forest.land
    sides = zip((x, z), land.size[::2], _margins(forest, species), strict=True)
    if len(forest.trees) == MAX_TREES or not all(margin <= at < side - margin for at, side, margin in sides):
        return False
    for other in forest.standing_near((x, 0, z), round(_ROOM * _breadth(species))):
        room = _ROOM * min(_breadth(species), _breadth(forest.species_of(other)))
        if (other.foot[0] - x) ** 2 + (other.foot[2] - z) ** 2 < room**2:
            return False
    try:
        foot = foot_at(forest, x, z)
    except VoxcaError:
        return False
    cell = np.array([foot])
    if not land.traits_at(cell - (0, 1, 0))[0] & FERTILE:
        return False
    if not suits(forest, species, foot):
        return False
    light = senses.daylight(land, box_of(cell)).at(cell)[0] / senses.FULL
    if light < min(species.light + _SPROUTING_LIGHT, 0.95):
        return False
    plant(forest, species, foot, _sized(species, draw), species.slowness)
    return True


def _breadth(species: Species) -> int:
    scene = species.rule.scene
    return (scene.extent or scene.size)[0]


def _sized(species: Species, draw: int) -> dict[str, float]:
    """Trees of one size share a nursery, so there are only a few sizes."""
    dial = species.rule.dials.get("height")
    if dial is None or not species.variety:
        return {}
    scale = 1 + species.variety * (2 * (draw % _SIZES) / (_SIZES - 1) - 1)
    return {"height": min(max(round(dial.value * scale, 2), dial.low), dial.high)}
