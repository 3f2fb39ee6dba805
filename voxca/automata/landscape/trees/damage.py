"""What harms a tree: it loses cells, pieces break off and fall, it is felled, or it dies."""

import itertools
from dataclasses import replace

import numpy as np

from voxca.automata.landscape.matter.cells import CODE, OWNER_AT, SHED
from voxca.automata.landscape.matter.ledger import LOST
from voxca.automata.landscape.matter.traits import BEARS, BURNT, LEAF, LIQUID, WOOD
from voxca.automata.landscape.tree import Tree, box_of
from voxca.automata.landscape.trees.falling import Fall, next_frame
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.trees.joining import HELD, Structure, structures_of
from voxca.automata.sandbox.codes import ALIGHT, FALLEN
from voxca.core.grid import Array

_SMALLEST_BODY = 32
"""Cells of wood. A smaller piece crumbles."""
_LEAST_CROWN = 4
"""A tree dies when it has lost all but one in so many of its leaves."""
_CHARRED = 4
"""It dies too when one in so many cells of its wood is burnt."""
_STUMP = 2


def kill(forest: Forest, tree: Tree) -> None:
    """It stands on as a snag. Its leaves drop at once or, if it is alight, are left to the fire."""
    forest.enter(tree, "snag")
    cells, land = forest.cells_of(tree), forest.land
    words = cells[:, 3]
    traits = np.where(words & SHED, LEAF, land.traits[words & CODE])
    land.put(cells.compress(traits & (WOOD | BURNT) == WOOD, axis=0), forest.kind("dead wood"))
    dropped = words & SHED if (words & ALIGHT).any() else traits & LEAF
    land.take(cells.compress(dropped != 0, axis=0))


def fell(forest: Forest, tree: Tree) -> None:
    """Cuts it through, a little above its foot."""
    forest.enter(tree, "log")
    cells = forest.cells_of(tree)
    cut = cells[cells[:, 1] == tree.foot[1] + _STUMP]
    forest.land.take(cut[(cut[:, 3] & SHED == 0) & (forest.land.traits[cut[:, 3] & CODE] & LEAF == 0)])
    settle_all(forest, [tree])


def count_losses(forest: Forest) -> None:
    """Finds the trees that have lost cells to the matter."""
    if not forest.land.is_marked(LOST):
        return
    lost = forest.land.marked_cells(LOST)
    forest.land.disown(lost)
    owners, harmed = lost[:, 3] >> OWNER_AT, []
    for number in np.unique(owners).tolist():
        if (tree := forest.trees.get(number)) and tree.stage != "falling":
            harmed.append(tree)
            if tree.stage == "growing":
                forest.nursery_of(tree).erase(tree, lost[owners == number, :3])
    settle_all(forest, harmed, crumbles=True)


def check_ground(forest: Forest) -> None:
    """Finds the trees that have lost the ground that they stood on."""
    if not (trees := list(forest.trees.values())):
        return
    numbers = itertools.chain.from_iterable([tree.anchor for tree in trees])
    anchors = np.fromiter(numbers, np.int64).reshape(-1, 3)
    undermined = (anchors[:, 1] >= 0) & (forest.land.traits_at(anchors) & (BEARS | LIQUID) == 0)
    found = [trees[row] for row in np.flatnonzero(undermined) if trees[row].stage != "falling"]
    settle_all(forest, sorted(found, key=lambda tree: tree.number), crumbles=True)


def settle_all(forest: Forest, trees: list[Tree], crumbles: bool = False, topples: bool = True) -> None:
    for tree, structure in zip(trees, structures_of(forest.land, trees), strict=True):
        settle(forest, tree, structure, crumbles, topples)


def settle(
    forest: Forest, tree: Tree, structure: Structure, crumbles: bool = False, topples: bool = True
) -> None:
    """Lets go of what its roots no longer hold. A small piece vanishes, unless it `crumbles`."""
    if structure.loose:
        rows = np.flatnonzero(structure.pieces != HELD)
        _let_go(
            forest,
            tree,
            structure.cells[rows],
            structure.wood[rows],
            structure.pieces[rows],
            crumbles,
            topples,
        )
    if not len(structure.roots):
        forest.forget(tree)
        return
    x, y, z, _ = structure.cells[structure.roots[len(structure.roots) // 2]].tolist()
    tree.anchor = x, y - 1, z
    if tree.alive and (
        structure.burnt * _CHARRED > structure.timber or structure.leaves * _LEAST_CROWN < tree.leaves
    ):
        kill(forest, tree)


def _let_go(
    forest: Forest, tree: Tree, cells: Array, wood: Array, pieces: Array, crumbles: bool, topples: bool
) -> None:
    land = forest.land
    if tree.stage == "growing":
        forest.nursery_of(tree).erase(tree, cells[:, :3])
    if not wood.any():
        land.take(cells)
        return
    large = np.append(np.bincount(pieces[wood]) >= _SMALLEST_BODY, False) & topples
    bodily = large[pieces] & (cells[:, 3] & SHED == 0)
    crumbs = ~bodily & wood & crumbles
    land.take(cells[~bodily & ~crumbs])
    land.give(cells[crumbs], cells[crumbs, 3] & CODE | FALLEN, 0)
    for piece in np.flatnonzero(large):
        chosen = bodily & (pieces == piece)
        _break_off(forest, tree, cells[chosen], wood[chosen])


def _break_off(forest: Forest, tree: Tree, cells: Array, wood: Array) -> None:
    if not (number := forest.free_number()):
        forest.land.take(cells)
        return
    points, codes = cells[:, :3], cells[:, 3] & CODE
    forest.falls.append(Fall.of(number, points, codes, wood, forest.draw(forest.generation, number)))
    forest.add(replace(tree, number=number, box=box_of(points), stage="falling", listed=False, surveyed=None))
    forest.land.give(points, codes, number)


def move_falls(forest: Forest) -> None:
    """Draws the next frame of each."""
    if not forest.falls:
        return
    trees = [forest.trees[fall.number] for fall in forest.falls]
    landed = np.zeros((len(trees), 1), bool)
    jobs = [
        (tree.number, tree.box, fall.cells, *fall.advance(), lands)
        for tree, fall, lands in zip(trees, forest.falls, landed, strict=True)
    ]
    for tree, box in zip(trees, forest.land.claim(next_frame, jobs, 4), strict=True):
        tree.box = box or tree.box
    forest.falls = list(itertools.compress(forest.falls, ~landed))
    for tree in (logs := list(itertools.compress(trees, landed))):
        forest.enter(tree, "log")
    settle_all(forest, logs, topples=False)
