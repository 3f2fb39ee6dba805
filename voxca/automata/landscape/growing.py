"""Grows trees: tells each plot its surroundings, steps it, and takes in what it proposes."""

import numpy as np

from voxca.automata.landscape import senses
from voxca.automata.landscape.damage import kill, settle
from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.grafting import graft
from voxca.automata.landscape.nursery import Nursery
from voxca.automata.landscape.surroundings import surroundings
from voxca.automata.landscape.traits import LEAF, WOOD
from voxca.automata.landscape.tree import Tree, box_of, padded
from voxca.core.grid import BRICK, Array

ROUND = 4
"""Generations. In each round a nursery that is due takes as many of its own, and what is falling moves."""
_SURVEY_EVERY = 8
"""Generations of its rule after which a plot is told its surroundings again, while its tree spreads."""
_LOOK_AHEAD = 12
"""Cells round a tree that a tip may reach, or feel, in one round."""
_DEEP_SHADE = 6
"""A seedling starves in less than its species' light divided by this."""
_STARVED = 5
"""Surveys in deep shade that kill it."""


def due(forest: Forest, generation: int) -> list[Nursery]:
    """The nurseries that grow in the round that ends at a generation."""
    return [n for n in forest.nurseries if (generation // ROUND + n.plots.number) % n.plots.slowness == 0]


def grow(forest: Forest, nursery: Nursery, dispatch: str) -> None:
    for number in filter(None, list(nursery.plots.trees)):
        _survey(forest, nursery, forest.trees[number])
    if nursery not in forest.nurseries:  # its last tree has starved
        return
    for number, changed in nursery.grow(ROUND, dispatch).items():
        tree = forest.trees[number]
        if len(changed):
            _graft(forest, nursery, tree, changed)
        tree.grown += ROUND
        steps = nursery.rule.scene.steps  # one that was held back may take up to twice as long
        if tree.grown >= min(max(steps, tree.widened_at + steps // 4), 2 * steps):
            stop_growing(forest, tree)


def stop_growing(forest: Forest, tree: Tree) -> None:
    forest.enter(tree, "grown")
    tree.leaves = int(np.count_nonzero(~forest.parts(tree).wood))
    settle(forest, tree)


def _survey(forest: Forest, nursery: Nursery, tree: Tree) -> None:
    """Tells a plot what is round its tree: all of that from time to time, and what it has grown near."""
    low, high = np.array(padded(tree.box, _LOOK_AHEAD))
    low[1] = max(low[1], tree.foot[1] - BRICK)
    box = box_of(np.array([low // BRICK * BRICK, (high - 1) // BRICK * BRICK + BRICK - 1]))
    again = tree.grown % _SURVEY_EVERY == 0 and tree.grown <= tree.widened_at + _SURVEY_EVERY
    if box == tree.surveyed and not again:
        return
    corners = np.mgrid[tuple(slice(*ends, BRICK) for ends in zip(*box, strict=True))].reshape(3, -1).T.copy()
    if tree.surveyed and not again:
        corners = corners[((corners < tree.surveyed.low) | (corners >= tree.surveyed.high)).any(axis=1)]
    parts = forest.parts(tree)
    light = senses.daylight(forest.land, box, parts.points[~parts.shed])
    nursery.surround(tree, corners, surroundings(forest.land, light, tree.number, tree.foot[1], corners))
    tree.surveyed = box
    if again:
        best = light.at(parts.points).max(initial=0)
        starving = best * _DEEP_SHADE < forest.species_of(tree).light * senses.FULL
        tree.strain = (tree.strain + 1) * bool(starving)
        if tree.strain >= _STARVED:
            kill(forest, tree)


def _graft(forest: Forest, nursery: Nursery, tree: Tree, changed: Array) -> None:
    land, kinds = forest.land, forest.kinds_of(tree)
    parts = (land.traits[kinds] & (WOOD | LEAF)).astype(np.int64)
    points, types = graft(land, tree, nursery, changed, parts)
    land.take(points[types == 0])
    if tree.bare:
        leaf = parts[types] == LEAF
        land.shed.put(points[types != 0], (types * leaf)[types != 0])
        kinds = kinds * (parts != LEAF)
    land.give(points[types != 0], kinds[types[types != 0]], tree.number)
    tree.include(points)
