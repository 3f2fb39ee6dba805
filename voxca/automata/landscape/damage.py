"""What harms a tree: it loses cells, pieces break off and fall, it is felled, or it dies."""

import itertools
from dataclasses import replace

import numpy as np

from voxca.automata.landscape.falling import Fall
from voxca.automata.landscape.forest import Forest, Parts
from voxca.automata.landscape.joining import HELD, pieces_of
from voxca.automata.landscape.land import emptied
from voxca.automata.landscape.traits import BEARS, BURNT, LEAF, LIQUID, WOOD
from voxca.automata.landscape.tree import Tree, box_of
from voxca.automata.sandbox.exchange import ALIGHT, FALLEN
from voxca.core.grid import Array

_SMALLEST_BODY = 32
"""Cells of wood. A smaller piece crumbles."""
_LEAST_CROWN = 4
"""A tree dies when it has lost all but one in so many of its leaves."""
_CHARRED = 4
"""It dies too when one in so many cells of its wood is burnt."""
_STUMP = 2
_DOWN = np.array([0, -1, 0])


def kill(forest: Forest, tree: Tree) -> None:
    """It drops its leaves, and stands on as a snag."""
    forest.enter(tree, "snag")
    points, codes, _, wood = forest.parts(tree)
    forest.land.put(
        points[wood & (forest.land.traits[codes] & (WOOD | BURNT) == WOOD)], forest.kind("dead wood")
    )
    forest.land.take(points[~wood & (codes & ALIGHT == 0)])


def fell(forest: Forest, tree: Tree) -> None:
    """Cuts it through, a little above its foot."""
    points, _, _, wood = forest.parts(tree)
    forest.enter(tree, "log")
    forest.land.take(points[wood & (points[:, 1] == tree.foot[1] + _STUMP)])
    settle(forest, tree)


def count_losses(forest: Forest) -> None:
    """Finds the trees that have lost cells to the matter, or the ground that they stood on."""
    land = forest.land
    land.refresh()
    if not forest.unchecked or not forest.trees:
        return
    lost = land.lost(emptied(forest.unchecked))
    owners = land.owners.at(lost)
    land.disown(lost)
    anchors = np.array([tree.anchor for tree in forest.trees.values()])
    undermined = (anchors[:, 1] >= 0) & (land.traits_at(anchors) & (BEARS | LIQUID) == 0)
    for number in sorted({*owners.tolist(), *itertools.compress(forest.trees, undermined)}):
        if (tree := forest.trees.get(number)) and tree.stage != "falling":
            if tree.stage == "growing":
                forest.nursery_of(tree).erase(tree, lost[owners == number])
            settle(forest, tree, crumbles=True)


def roots_of(forest: Forest, tree: Tree, parts: Parts) -> Array:
    """Which cells rest on the ground. A log may rest on it anywhere, or float."""
    land, below = forest.land, parts.points + _DOWN
    bears = land.traits_at(below) & (BEARS | LIQUID if tree.stage == "log" else BEARS) != 0
    resting = parts.wood & ((below[:, 1] < 0) | (bears & (land.owners.at(below) == 0)))
    return resting if tree.stage == "log" and not tree.listed else resting & (below[:, 1] < tree.foot[1])


def settle(forest: Forest, tree: Tree, crumbles: bool = False, topples: bool = True) -> None:
    """Lets go of what its roots no longer hold. A small piece vanishes, unless it `crumbles`."""
    land, parts = forest.land, forest.parts(tree)
    points, codes, shed, wood = parts
    if not len(points):
        forest.forget(tree)
        return
    rooted = roots_of(forest, tree, parts)
    pieces, _ = pieces_of(points, wood, rooted)
    if tree.stage == "growing":
        forest.nursery_of(tree).erase(tree, points[pieces != HELD])
    sizes = np.bincount(pieces[wood], minlength=1)
    bodies = np.flatnonzero(sizes[1:] >= _SMALLEST_BODY) + 1 if topples else np.zeros(0, int)
    small = (pieces != HELD) & ~np.isin(pieces, bodies)
    crumbs = small & wood & crumbles
    land.take(points[small & ~crumbs])
    land.disown(points[crumbs])
    land.put(points[crumbs], codes[crumbs] | FALLEN)
    for piece in bodies:
        land.take(points[(pieces == piece) & shed])
        chosen = (pieces == piece) & ~shed
        _break_off(forest, tree, points[chosen], codes[chosen], wood[chosen])
    if not rooted.any():
        forest.forget(tree)
        return
    tree.anchor = tuple((points[rooted][np.count_nonzero(rooted) // 2] + _DOWN).tolist())
    leaves = np.count_nonzero(~wood & (pieces == HELD))
    charred = np.count_nonzero(land.traits[codes[wood]] & BURNT) * _CHARRED > np.count_nonzero(wood)
    if tree.alive and (charred or leaves * _LEAST_CROWN < tree.leaves):
        kill(forest, tree)


def _break_off(forest: Forest, tree: Tree, points: Array, codes: Array, wood: Array) -> None:
    if not (number := forest.free_number()):
        forest.land.take(points)
        return
    fall = Fall.of(number, points, codes, wood, forest.draw(forest.generation, number))
    box = box_of(points)
    forest.add(replace(tree, number=number, box=box, stage="falling", listed=False, surveyed=None))
    forest.land.owners.put(points, number)
    forest.falls.append(fall)


def move(forest: Forest, fall: Fall) -> None:
    """Draws the next frame of a fall."""
    land, tree = forest.land, forest.trees[fall.number]
    before = forest.parts(tree)
    fall.frame += 1
    points, codes = fall.placed(land.traits)
    land.refresh(box_of(points))
    own = before.points[land.traits[before.codes] & (WOOD | LEAF) != 0]
    land.take(own)
    land.disown(before.points)
    free = land.is_free(points)
    landed = fall.has_landed(land, points[land.traits[codes] & WOOD != 0])
    land.give(points[free], codes[free], tree.number)
    tree.box = box_of(points[free]) if free.any() else tree.box
    if landed:
        forest.falls.remove(fall)
        forest.enter(tree, "log")
        settle(forest, tree, topples=False)
