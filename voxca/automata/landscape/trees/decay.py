"""Dead wood loses whatever is furthest from the ground. A snag then falls, and a log rots away."""

import numpy as np

from voxca.automata.landscape import draws
from voxca.automata.landscape.clock import VISIT
from voxca.automata.landscape.matter.cells import CODE
from voxca.automata.landscape.matter.traits import BEARS, BURNT, FERTILE, WOOD
from voxca.automata.landscape.tree import Tree
from voxca.automata.landscape.trees import damage
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.trees.joining import structures_of
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array

_SNAG_VISITS = 4
"""For which a large snag stands. A smaller one has one for each _SNAG_WOOD."""
_SNAG_WOOD = 150
_SOUND_VISITS = 2
"""Before a log starts to rot."""
_MOUND = 3
"""The side of a patch of soil that a log leaves."""
_UNDER_AND_BESIDE = np.array([(0, -1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)])


def decay(forest: Forest, trees: list[Tree]) -> None:
    """At a visit to some snags and logs."""
    for tree, structure in zip(trees, structures_of(forest.land, trees), strict=True):
        wood, steps, visits = structure.cells, structure.steps, (forest.generation - tree.since) // VISIT
        if structure.timber < len(wood):
            forest.land.take(wood[~structure.wood])
            wood, steps = wood[structure.wood], steps[structure.wood]
        if not structure.timber:
            forest.forget(tree)
        elif not forest.rule.ageing or (tree.stage == "log" and visits < _SOUND_VISITS):
            continue
        elif tree.stage == "log":
            _rot(forest, tree, wood, steps, structure.cells[structure.roots, :3])
        elif visits > min(structure.timber // _SNAG_WOOD, _SNAG_VISITS):
            damage.fell(forest, tree)
        else:
            forest.land.take(wood[steps > steps.max() * 5 // 6])


def _rot(forest: Forest, tree: Tree, wood: Array, steps: Array, roots: Array) -> None:
    land, furthest = forest.land, steps.max()
    if furthest <= 1:
        land.take(wood)
        _leave_soil(forest, roots)
        forest.forget(tree)
        return
    kept = steps <= furthest * 2 // 3
    land.take(wood[~kept])
    land.put(
        wood[kept & (land.traits[wood[:, 3] & CODE] & (WOOD | BURNT) == WOOD)], forest.kind("rotten wood")
    )


def _leave_soil(forest: Forest, points: Array) -> None:
    """In hollows, and in a few low mounds. So the ground evens out, and does not pile up."""
    near = forest.land.traits_at((points[:, None] + _UNDER_AND_BESIDE).reshape(-1, 3)).reshape(-1, 5)
    lucks = hash_pair(hash_pair(forest.draw(draws.ROTTING), points[:, 0] // _MOUND), points[:, 2] // _MOUND)
    mounded, walled = hash_pair(lucks, points[:, 1]) % 4 == 0, (near[:, 1:] & BEARS != 0).sum(axis=1) >= 2
    forest.land.put(points[(near[:, 0] & FERTILE != 0) & (mounded | walled)], forest.kind("soil"))
