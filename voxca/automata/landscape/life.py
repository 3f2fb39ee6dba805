"""A tree's life, from one visit to the next: how it fares, when it dies, and how it rots away."""

from collections import Counter

import numpy as np

from voxca.automata.landscape import damage, senses, sowing
from voxca.automata.landscape.forest import Forest, Parts
from voxca.automata.landscape.joining import pieces_of
from voxca.automata.landscape.seasons import is_winter
from voxca.automata.landscape.traits import BEARS, BURNT, FERTILE, FREE, WATER, WOOD
from voxca.automata.landscape.tree import Tree
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array

TENDING = 32
"""Generations from one look at the whole landscape to the next."""
VISIT = 256
"""Generations from one visit to a tree to the next. Each tending visits its share of them."""
_FATAL_STRAIN = 4
_SOIL_SLACK = 0.1
"""A tree lives in soil this much drier or wetter than a seed needs."""
_VISITS_A_CHECK = 4
"""Of the light and the soil of a tree that thrives."""
_COVERED = 8
"""A leaf with another tree's over it counts for so much less. So a tree needs its own piece of sky."""
_LEAF_LIGHT = 0.5
"""A leaf dies in less than this share of the light that its species lives on."""
_SNAG_VISITS = 4
"""For which a large snag stands. A smaller one has one for each _SNAG_WOOD."""
_SNAG_WOOD = 150
_SOUND_VISITS = 2
"""Before a log starts to rot."""
_MOUND = 3
"""The side of a patch of soil that a log leaves."""
_LIFE, _ROTTING = 11, 12
_BESIDE = np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])
_RAYS = np.array(
    [[(n * x, 0, n * z) for n in range(1, 40)] for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]
)


def tend(forest: Forest) -> None:
    rule, turn = forest.rule, forest.generation // TENDING
    sows = rule.seeding and not is_winter(rule, forest.generation)
    living = census(forest)
    for number in sorted(n for n in forest.trees if (n + turn) % (VISIT // TENDING) == 0):
        tree = forest.trees[number]
        if tree.alive:
            _live(forest, tree)
            if sows and tree.stage == "grown" and not tree.strain:
                sowing.drop_seeds(forest, tree, living)
        elif tree.stage != "falling" and forest.generation >= tree.since + VISIT:
            _decay(forest, tree)
    if sows:
        sowing.blow_in(forest, TENDING)


def census(forest: Forest) -> Counter[str]:
    return Counter(tree.species for tree in forest.trees.values() if tree.alive)


def _live(forest: Forest, tree: Tree) -> None:
    species, now = forest.species_of(tree), forest.generation
    tree.flooded = tree.flooded + VISIT if _stands_in_water(forest, tree) else 0
    lifespan = species.life * (512 + forest.draw(_LIFE, tree.born, tree.number) % 1024) // 1024
    if tree.flooded > species.floods or (forest.rule.ageing and now - tree.born > lifespan):
        damage.kill(forest, tree)
        return

    due = tree.strain or now < tree.since + VISIT or (now // VISIT + tree.born) % _VISITS_A_CHECK == 0
    if due and tree.stage == "grown" and not tree.bare:
        thrives = _has_light(forest, tree) and sowing.suits(forest, species, tree.foot, _SOIL_SLACK)
        tree.strain = max(tree.strain - 1, 0) if thrives else tree.strain + 1
        if tree.alive and tree.strain >= _FATAL_STRAIN:
            damage.kill(forest, tree)
    if tree.alive and tree.bare != (species.deciduous and is_winter(forest.rule, now)):
        (_leaf_out if tree.bare else _shed)(forest, tree)


def _stands_in_water(forest: Forest, tree: Tree) -> bool:
    """Whether there is more water than air at the ends of its foot, in eight directions."""
    land = forest.land
    rays = (tree.foot + _RAYS).reshape(-1, 3)
    outside = (land.owners.at(rays) != tree.number).reshape(_RAYS.shape[:2])
    round_it = land.traits_at(rays).reshape(outside.shape)[np.arange(len(outside)), outside.argmax(axis=1)]
    return bool(np.count_nonzero(round_it & WATER) > np.count_nonzero(round_it & FREE))


def _has_light(forest: Forest, tree: Tree) -> bool:
    """Whether its crown, seen from above, gets enough. Leaves that others shade too deeply are lost for good.

    Its own shade is its rule's affair.
    """
    land, parts, needed = forest.land, forest.parts(tree), forest.species_of(tree).light * senses.FULL
    light = senses.daylight(land, tree.box, parts.points)
    tops, covered = land.tops_of(tree.number, tree.box)
    tree.spread = max(tree.spread, len(tops))
    caught = int(light.at(tops[~covered]).sum() + light.at(tops[covered]).sum() // _COVERED)
    if (starved := ~parts.wood & (light.at(parts.points) < needed * _LEAF_LIGHT)).any():
        land.take(parts.points[starved])
        damage.settle(forest, tree)
    return caught >= needed * tree.spread


def _shed(forest: Forest, tree: Tree) -> None:
    land, parts, types = forest.land, forest.parts(tree), np.zeros(len(forest.land.traits), np.uint8)
    kinds = forest.kinds_of(tree)
    types[kinds] = np.arange(len(kinds))
    leaves = ~parts.wood & (types[parts.codes] != 0)
    land.shed.put(parts.points[leaves], types[parts.codes[leaves]])
    land.put(parts.points[leaves], 0)
    tree.bare = True


def _leaf_out(forest: Forest, tree: Tree) -> None:
    land, parts = forest.land, forest.parts(tree)
    points, free = parts.points[parts.shed], land.traits[parts.codes[parts.shed]] & FREE != 0
    land.put(points[free], forest.kinds_of(tree).take(land.shed.at(points[free]), mode="clip"))
    land.shed.put(points, 0)
    tree.bare = False
    if not free.all():
        land.disown(points[~free])
        damage.settle(forest, tree)


def _decay(forest: Forest, tree: Tree) -> None:
    """Dead wood loses whatever is furthest from the ground. A snag then falls, and a log rots away."""
    parts, visits = forest.parts(tree), (forest.generation - tree.since) // VISIT
    forest.land.take(parts.points[~parts.wood])
    wood = Parts(*(each[parts.wood] for each in parts))
    if not len(wood.points):
        forest.forget(tree)
    elif not forest.rule.ageing:
        return
    elif tree.stage == "log":
        if visits >= _SOUND_VISITS:
            _rot(forest, tree, wood)
    elif visits > min(len(wood.points) // _SNAG_WOOD, _SNAG_VISITS):
        damage.fell(forest, tree)
    else:
        _, steps = pieces_of(wood.points, wood.wood, damage.roots_of(forest, tree, wood))
        forest.land.take(wood.points[steps > steps.max() * 5 // 6])


def _rot(forest: Forest, tree: Tree, wood: Parts) -> None:
    land, rooted, rotten = forest.land, damage.roots_of(forest, tree, wood), forest.kind("rotten wood")
    _, steps = pieces_of(wood.points, wood.wood, rooted)
    if steps.max() <= 1:
        land.take(wood.points)
        _leave_soil(forest, wood.points[rooted])
        forest.forget(tree)
        return
    kept = steps <= steps.max() * 2 // 3
    sound = (land.traits[wood.codes] & (WOOD | BURNT) == WOOD) & (wood.codes != rotten)
    land.take(wood.points[~kept])
    land.put(wood.points[kept & sound], rotten)


def _leave_soil(forest: Forest, points: Array) -> None:
    """In hollows, and in a few low mounds. So the ground evens out, and does not pile up."""
    land = forest.land
    points = points[land.traits_at(points - (0, 1, 0)) & FERTILE != 0]
    walled = (land.traits_at((points[:, None] + _BESIDE).reshape(-1, 3)) & BEARS != 0).reshape(-1, 4)
    draws = hash_pair(hash_pair(forest.draw(_ROTTING), points[:, 0] // _MOUND), points[:, 2] // _MOUND)
    mounded = hash_pair(draws, points[:, 1]) % 4 == 0
    land.put(points[mounded | (walled.sum(axis=1) >= 2)], forest.kind("soil"))
