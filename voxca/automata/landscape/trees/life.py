"""A tree's life, from one visit to the next: how it fares, and when it dies."""

import numpy as np

from voxca.automata.landscape import draws
from voxca.automata.landscape.clock import TURN, VISIT
from voxca.automata.landscape.matter import senses
from voxca.automata.landscape.matter.cells import (
    BLOCK,
    CODE,
    OWNED_AT,
    OWNER_AT,
    SHED,
    SHED_AT,
    HostCells,
    cells_of,
    is_wood,
    put_row,
    sum_at,
    trait_of,
    word_at,
)
from voxca.automata.landscape.matter.senses import daylight, light_at, suits
from voxca.automata.landscape.matter.traits import FREE, WATER
from voxca.automata.landscape.seasons import is_winter
from voxca.automata.landscape.tree import Tree
from voxca.automata.landscape.trees import damage, decay, sowing
from voxca.automata.landscape.trees.forest import Forest
from voxca.compute.jit import inline, serial
from voxca.core.grid import Array, Box, Point

_TURNS = VISIT // TURN
_FATAL_STRAIN = 4
_SOIL_SLACK = 0.1
"""A tree lives in soil this much drier or wetter than a seed needs."""
_VISITS_A_CHECK = 4
"""Of the light and the soil of a tree that thrives."""
_COVERED = 8
"""A leaf with another tree's over it counts for so much less. So a tree needs its own piece of sky."""
_LEAF_LIGHT = 0.5
"""A leaf dies in less than this share of the light that its species lives on."""
_WIDEST_FOOT = 40


def tend(forest: Forest) -> None:
    """Visits the trees whose turn it is."""
    rule, now = forest.rule, forest.generation
    numbers, winter = range(-now // TURN % _TURNS, forest.highest_number + 1, _TURNS), is_winter(rule, now)
    living, dead = [], []
    for tree in filter(None, map(forest.trees.get, numbers)):
        if not tree.alive:
            dead += [tree] * (tree.stage != "falling" and now >= tree.since + VISIT)
        elif _survives(forest, tree):
            living.append(tree)
        else:
            damage.kill(forest, tree)
    _check(
        forest, [tree for tree in living if tree.stage == "grown" and not tree.bare and _is_due(tree, now)]
    )
    _change_leaves(
        forest, [t for t in living if t.alive and t.bare != (winter and forest.species_of(t).deciduous)]
    )
    decay.decay(forest, dead)
    if rule.seeding and not winter:
        sowing.sow(forest, [tree for tree in living if tree.stage == "grown" and not tree.strain])


def _survives(forest: Forest, tree: Tree) -> bool:
    """Floods, and old age."""
    species, age = forest.species_of(tree), forest.generation - tree.born
    tree.flooded = tree.flooded + VISIT if _stands_in_water(forest.land.cells, tree.number, tree.foot) else 0
    old = forest.rule.ageing and age > species.life // 2
    if old and age > species.life * (512 + forest.draw(draws.LIFE, tree.born, tree.number) % 1024) // 1024:
        return False
    return tree.flooded <= species.floods


def _is_due(tree: Tree, now: int) -> bool:
    routine = (now // VISIT + tree.number // _TURNS) % _VISITS_A_CHECK == 0
    return routine or tree.strain > 0 or now < tree.since + VISIT


def _check(forest: Forest, trees: list[Tree]) -> None:
    """Whether each crown, seen from above, gets enough light, and its soil suits it. Leaves that others shade
    too deeply are lost for good. A tree's own shade is its rule's affair."""
    jobs, thinned = [], []
    for tree in trees:
        species = forest.species_of(tree)
        soil = (
            species.moisture[0] - _SOIL_SLACK,
            species.moisture[1] + _SOIL_SLACK,
            float(forest.rule.dampness),
        )
        jobs.append((tree.number, tree.box, tree.foot, species.light * senses.FULL * _LEAF_LIGHT, soil))
    for tree, (caught, columns, starved, suited) in zip(trees, forest.land.each(_measure, jobs), strict=True):
        tree.spread = max(tree.spread, columns)
        thrives = suited and caught >= forest.species_of(tree).light * senses.FULL * tree.spread
        tree.strain = max(tree.strain - 1, 0) if thrives else tree.strain + 1
        if tree.strain >= _FATAL_STRAIN:
            damage.kill(forest, tree)
        elif len(starved):
            forest.land.take(starved)
            thinned.append(tree)
    damage.settle_all(forest, thinned)


def _change_leaves(forest: Forest, trees: list[Tree]) -> None:
    """Each sheds its leaves, or puts them out again."""
    jobs = [(tree.number, tree.box, forest.species_info[tree.species].kinds, tree.bare) for tree in trees]
    thinned = []
    for tree, (leaves, blocked) in zip(trees, forest.land.each(_changed_leaves, jobs, 4), strict=True):
        forest.land.set(leaves)
        tree.bare = not tree.bare
        thinned += [tree] * blocked
    damage.settle_all(forest, thinned)


@serial
def _stands_in_water(cells: HostCells, number: int, foot: Point) -> bool:
    """Whether there is more water than air at the ends of its foot, in eight directions."""
    balance = 0
    for way in range(9):
        for away in range(1, _WIDEST_FOOT):
            word = word_at(cells, foot[0] + away * (way % 3 - 1), foot[1], foot[2] + away * (way // 3 - 1))
            if word >> OWNER_AT != number:
                balance += (trait_of(cells, word) & WATER != 0) - (trait_of(cells, word) & FREE != 0)
                break
    return balance > 0


@serial
def _measure(
    cells: HostCells, number: int, box: Box, foot: Point, least: float, soil: tuple[float, float, float]
) -> tuple[int, int, Array, bool]:
    """The light on a tree's top cells, and their number; its leaves that get less than the `least`; and
    whether its soil suits it."""
    parts, (x0, _, z0), (x1, _, z1) = cells_of(cells, number, box), box.low, box.high
    light, tops, starved = daylight(cells, box, parts), np.zeros((z1 - z0, x1 - x0), np.int64), 0
    for n in range(len(parts)):
        x, y, z, word = parts[n, 0], parts[n, 1], parts[n, 2], parts[n, 3]
        tops[z - z0, x - x0] = max(tops[z - z0, x - x0], y + 1)
        if not is_wood(cells, word) and light_at(light, x, y, z) < least:
            starved = put_row(parts, starved, x, y, z, word)
    ceiling = min(BLOCK * (light[0][1] + len(light[1])), cells.size[1])
    lit = covered = columns = 0
    for z in range(z0, z1):
        for x in range(x0, x1):
            top = tops[z - z0, x - x0]
            if top:
                columns += 1
                if _is_covered(cells, x, top, ceiling, z):
                    covered += light_at(light, x, top - 1, z)
                else:
                    lit += light_at(light, x, top - 1, z)
    return lit + covered // _COVERED, columns, parts[:starved], suits(cells, foot, soil)


@inline
def _is_covered(cells: HostCells, x: int, y: int, ceiling: int, z: int) -> bool:
    """Whether a tree has any cell of a column from y up."""
    while y < ceiling:
        if not sum_at(cells, x, y, z) >> OWNED_AT & 255:
            y |= BLOCK - 1
        elif word_at(cells, x, y, z) >> OWNER_AT:
            return True
        y += 1
    return False


@serial
def _changed_leaves(cells: HostCells, number: int, box: Box, kinds: Array, bare: bool) -> tuple[Array, bool]:
    """A tree's leaves, once they are shed or have come back; and whether something took the place of any."""
    parts, count, blocked = cells_of(cells, number, box), 0, False
    for n in range(len(parts)):
        word = new = parts[n, 3]
        if bare and word & SHED:
            free = trait_of(cells, word) & FREE != 0
            new = (
                kinds[min((word & SHED) >> SHED_AT, len(kinds) - 1)] | number << OWNER_AT
                if free
                else word & CODE
            )
            blocked |= not free
        elif not bare and not is_wood(cells, word):
            for kind in range(1, len(kinds)):
                new = kind << SHED_AT | number << OWNER_AT if kinds[kind] == word & (CODE | SHED) else new
        if new != word:
            count = put_row(parts, count, parts[n, 0], parts[n, 1], parts[n, 2], new)
    return parts[:count], blocked
