"""Grows trees: tells each plot its surroundings, steps it, and takes in what it proposes."""

from voxca.automata.landscape.clock import TURN
from voxca.automata.landscape.matter import senses
from voxca.automata.landscape.plots.grafting import graft
from voxca.automata.landscape.plots.nursery import Nursery
from voxca.automata.landscape.plots.surroundings import survey
from voxca.automata.landscape.tree import Tree
from voxca.automata.landscape.trees.damage import kill, settle
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.trees.joining import structures_of
from voxca.core.grid import BRICK, Box

_SURVEY_EVERY = 8
"""Generations of its rule after which a plot is told its surroundings again, while its tree spreads."""
_LOOK_AHEAD = 12
"""Cells round a tree that a tip may reach, or feel, in one turn."""
_DEEP_SHADE = 6
"""A seedling starves in less than its species' light divided by this."""
_STARVED = 5
"""Surveys in deep shade that kill it."""
_NOWHERE = Box((0, 0, 0), (0, 0, 0))


def grow(forest: Forest, dispatch: str) -> None:
    """The nurseries whose turn it is."""
    turn = forest.generation // TURN
    due = [each for each in forest.nurseries if (turn + each.plots.number) % each.plots.slowness == 0]
    if not due:
        return
    _survey(forest, _trees_in(forest, due))
    jobs = []
    for nursery in due:
        for number, changed in nursery.grow(TURN, dispatch) if nursery.plot_of else ():
            tree = forest.trees[number]
            kinds = forest.species_info[tree.species].kinds
            jobs.append((number, tree.foot, tree.bare, kinds, nursery.proposed_for(tree), changed))
    for job, box in zip(jobs, forest.land.claim(graft, jobs), strict=True):
        forest.trees[job[0]].include(box)

    grown = []
    for nursery, tree in _trees_in(forest, due):
        tree.grown += TURN
        steps = nursery.rule.scene.steps  # one that was held back may take up to twice as long
        if tree.grown >= min(max(steps, tree.widened_at + steps // 4), 2 * steps):
            grown.append(tree)
    stop_growing(forest, grown)


def stop_growing(forest: Forest, trees: list[Tree]) -> None:
    for tree, structure in zip(trees, structures_of(forest.land, trees), strict=True):
        forest.enter(tree, "grown")
        tree.leaves = len(structure.cells) - structure.timber
        settle(forest, tree, structure)


def _trees_in(forest: Forest, nurseries: list[Nursery]) -> list[tuple[Nursery, Tree]]:
    return [(each, forest.trees[number]) for each in nurseries for number in sorted(each.plot_of)]


def _survey(forest: Forest, trees: list[tuple[Nursery, Tree]]) -> None:
    """Tells each plot what is round its tree: all of that from time to time, and what it has grown near."""
    surveys, jobs = [], []
    for nursery, tree in trees:
        box = _within_reach(tree)
        again = tree.grown % _SURVEY_EVERY == 0 and tree.grown <= tree.widened_at + _SURVEY_EVERY
        if again or box != tree.surveyed:
            surveys.append((nursery, tree, again))
            jobs.append(
                (tree.number, tree.box, tree.foot[1], box, _NOWHERE if again else tree.surveyed or _NOWHERE)
            )
            tree.surveyed = box
    for (nursery, tree, again), (bricks, sketches, best) in zip(
        surveys, forest.land.each(survey, jobs), strict=True
    ):
        nursery.surround(tree, bricks, sketches)
        if again:
            starving = best * _DEEP_SHADE < forest.species_of(tree).light * senses.FULL
            tree.strain = (tree.strain + 1) * starving
            if tree.strain >= _STARVED:
                kill(forest, tree)


def _within_reach(tree: Tree) -> Box:
    """Whole bricks."""
    (x0, y0, z0), (x1, y1, z1) = tree.box
    far, bottom = _LOOK_AHEAD + BRICK - 1, max(y0 - _LOOK_AHEAD, tree.foot[1] - BRICK)
    low = x0 - _LOOK_AHEAD & -BRICK, bottom & -BRICK, z0 - _LOOK_AHEAD & -BRICK
    return Box(low, (x1 + far & -BRICK, y1 + far & -BRICK, z1 + far & -BRICK))
