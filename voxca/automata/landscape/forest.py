"""A landscape's trees: planting them, growing them, and bringing down what has lost its hold."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape import senses
from voxca.automata.landscape.falling import Fall
from voxca.automata.landscape.grafting import graft
from voxca.automata.landscape.joining import HELD, pieces_of
from voxca.automata.landscape.land import Land, emptied
from voxca.automata.landscape.nursery import Beds, Nursery
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.surroundings import sensing, surroundings
from voxca.automata.landscape.traits import BEARS, BURNT, LEAF, LIQUID, WOOD
from voxca.automata.landscape.tree import MAX_TREES, Stage, Tree, box_of, widened
from voxca.automata.sandbox.exchange import ALIGHT, FALLEN
from voxca.compute.hashing import hash_pair
from voxca.compute.scope import Scope
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Point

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
_SMALLEST_BODY = 32
"""Cells of wood. A smaller piece crumbles."""
_LEAST_CROWN = 4
"""A tree dies when it has lost all but one in so many of its leaves."""
_CHARRED = 4
"""It dies too when one in so many cells of its wood is burnt."""
_STUMP = 2
_PATCH = 32
_DOWN = np.array([0, -1, 0])


class Parts(NamedTuple):
    """The cells of one tree."""

    points: Array
    codes: Array
    shed: Array
    """Which are leaves that have been shed for the winter."""
    wood: Array


class Forest:
    def __init__(self, scope: Scope, land: Land, rule: LandscapeRule, seed: int) -> None:
        self.scope, self.land, self.rule, self.seed = scope, land, rule, seed
        self.generation = 0
        self.trees: dict[int, Tree] = {}
        self.nurseries: list[Nursery] = []
        self.nurseries_made = 0
        self.falls: list[Fall] = []
        self._patches: dict[tuple[int, int], set[int]] = {}
        """The listed trees whose feet are in each square of the land."""
        self._unchecked = land.watch()
        self._rules: dict[tuple, GrowthRule] = {}
        """What a nursery steps, by species and dials. One takes milliseconds to make."""

    def prepare_for(self, rule: LandscapeRule) -> None:
        """Ends whatever cannot go on under another rule. The land's codes are still those of this one."""
        if rule.kinds[: len(self.rule.kinds)] != self.rule.kinds:
            while self.falls:
                self.move(self.falls[0])
        for tree in list(self.trees.values()):
            old, new = self.species_of(tree), rule.species_named(tree.species)
            if new is None or new.rule.type_names != old.rule.type_names:
                self.forget(tree)
            elif tree.stage == "growing" and new.rule != old.rule:
                self.stop_growing(tree)
        self._rules = {}

    def draw(self, *keys: int) -> int:
        """32 random bits that follow from the seed and some numbers."""
        return functools.reduce(hash_pair, (key % 2**32 for key in keys), self.seed)

    def species_of(self, tree: Tree) -> Species:
        species = self.rule.species_named(tree.species)
        assert species is not None
        return species

    def kinds_of(self, tree: Tree) -> Array:
        """The kind for each type of its species."""
        return np.array(
            self.rule.species_kinds([each.name for each in self.rule.species].index(tree.species))
        )

    def kind(self, material: str) -> int:
        return self.rule.type_names.index(material)

    def parts(self, tree: Tree) -> Parts:
        land = self.land
        land.refresh(widened(tree.box, 1))
        points = land.owners.find(tree.number, tree.box)
        codes, shed = land.codes.at(points), land.shed.at(points) != 0
        return Parts(points, codes, shed, ~shed & (land.traits[codes] & LEAF == 0))

    def standing_near(self, point: Point, distance: int) -> Iterator[Tree]:
        """The trees and snags whose feet may be within a distance of a point, seen from above."""
        x, _, z = point
        across, along = (range((at - distance) // _PATCH, (at + distance) // _PATCH + 1) for at in (x, z))
        return (
            tree
            for patch in itertools.product(across, along)
            for tree in map(self.trees.__getitem__, self._patches.get(patch, ()))
            if tree.stage != "log"
        )

    def add(self, tree: Tree) -> None:
        self.trees[tree.number] = tree
        if tree.listed:
            self._patches.setdefault(_patch_of(tree), set()).add(tree.number)

    # Growing

    def plant(self, species: Species, foot: Point, dials: Mapping[str, float], slowness: int) -> Tree:
        """The foot is free. If it raises, nothing has changed."""
        number, cell = self._free_number(), np.array([foot])
        if not number:
            raise VoxcaError(f"a landscape holds {MAX_TREES:,} trees at most; fell some")
        x, y, z = foot
        tree = Tree(number, species.name, foot, self.generation, box_of(cell), (x, y - 1, z))
        self._nursery_for(Beds(self.nurseries_made, species.name, dict(dials), slowness, [])).add(tree)
        kinds = self.kinds_of(tree)[1:]
        self.land.give(cell, kinds[np.argmax(self.land.traits[kinds] & WOOD)], number)
        self.add(tree)
        return tree

    def open_nursery(self, beds: Beds) -> Nursery:
        species = self.rule.species_named(beds.species)
        assert species is not None
        key = species.name, *sorted(beds.dials.items())
        if key not in self._rules:
            self._rules[key] = sensing(species.rule.with_dials(beds.dials))
        rule = self._rules[key]
        self.nurseries.append(Nursery(self.scope, beds, rule, self.draw(beds.number)))
        return self.nurseries[-1]

    def _nursery_for(self, wanted: Beds) -> Nursery:
        for nursery in self.nurseries:
            if 0 in nursery.beds.trees and replace(nursery.beds, number=wanted.number, trees=[]) == wanted:
                return nursery
        nursery = self.open_nursery(wanted)
        self.nurseries_made += 1
        return nursery

    def _nursery_of(self, tree: Tree) -> Nursery:
        return next(each for each in self.nurseries if tree.number in each.beds.trees)

    def _free_number(self) -> int:
        return next((n for n in range(1, MAX_TREES + 1) if n not in self.trees), 0)

    def due(self, generation: int) -> list[Nursery]:
        """The nurseries that grow in the round that ends at a generation."""
        return [n for n in self.nurseries if (generation // ROUND + n.beds.number) % n.beds.slowness == 0]

    def grow(self, nursery: Nursery, dispatch: str) -> None:
        for number in filter(None, list(nursery.beds.trees)):
            self._survey(nursery, self.trees[number])
        if nursery not in self.nurseries:  # its last tree has starved
            return
        for number, changed in nursery.grow(ROUND, dispatch).items():
            tree = self.trees[number]
            if len(changed):
                self._graft(nursery, tree, changed)
            tree.grown += ROUND
            steps = nursery.rule.scene.steps  # one that was held back may take up to twice as long
            if tree.grown >= min(max(steps, tree.widened_at + steps // 4), 2 * steps):
                self.stop_growing(tree)

    def stop_growing(self, tree: Tree) -> None:
        self.enter(tree, "grown")
        tree.leaves = int(np.count_nonzero(~self.parts(tree).wood))
        self.settle(tree)

    def _survey(self, nursery: Nursery, tree: Tree) -> None:
        """Tells a plot what is round its tree: all of that from time to time, and what it has grown near."""
        low, high = np.array(widened(tree.box, _LOOK_AHEAD))
        low[1] = max(low[1], tree.foot[1] - BRICK)
        box = box_of(np.array([low // BRICK * BRICK, (high - 1) // BRICK * BRICK + BRICK - 1]))
        again = tree.grown % _SURVEY_EVERY == 0 and tree.grown <= tree.widened_at + _SURVEY_EVERY
        if box == tree.surveyed and not again:
            return
        corners = (
            np.mgrid[tuple(slice(*ends, BRICK) for ends in zip(*box, strict=True))].reshape(3, -1).T.copy()
        )
        if tree.surveyed and not again:
            corners = corners[((corners < tree.surveyed.low) | (corners >= tree.surveyed.high)).any(axis=1)]
        parts = self.parts(tree)
        light = senses.daylight(self.land, box, parts.points[~parts.shed])
        nursery.surround(tree, corners, surroundings(self.land, light, tree.number, tree.foot[1], corners))
        tree.surveyed = box
        if again:
            best = light.at(parts.points).max(initial=0)
            starving = best * _DEEP_SHADE < self.species_of(tree).light * senses.FULL
            tree.strain = (tree.strain + 1) * bool(starving)
            if tree.strain >= _STARVED:
                self.kill(tree)

    def _graft(self, nursery: Nursery, tree: Tree, changed: Array) -> None:
        land, kinds = self.land, self.kinds_of(tree)
        parts = (land.traits[kinds] & (WOOD | LEAF)).astype(np.int64)
        points, types = graft(land, tree, nursery, changed, parts)
        land.take(points[types == 0])
        if tree.bare:
            leaf = parts[types] == LEAF
            land.shed.put(points[types != 0], (types * leaf)[types != 0])
            kinds = kinds * (parts != LEAF)
        land.give(points[types != 0], kinds[types[types != 0]], tree.number)
        tree.include(points)

    # Dying

    def enter(self, tree: Tree, stage: Stage) -> None:
        if tree.stage == "growing":
            nursery = self._nursery_of(tree)
            nursery.remove(tree)
            if not any(nursery.beds.trees):
                self.nurseries.remove(nursery)
                nursery.release()
        tree.stage, tree.since, tree.strain, tree.surveyed = stage, self.generation, 0, None

    def forget(self, tree: Tree) -> None:
        """Its cells stay, as plain matter."""
        self.enter(tree, "log")
        self.land.disown(self.parts(tree).points)
        self.falls = [each for each in self.falls if each.number != tree.number]
        self._patches.get(_patch_of(tree), set()).discard(tree.number)
        del self.trees[tree.number]

    def kill(self, tree: Tree) -> None:
        """It drops its leaves, and stands on as a snag."""
        self.enter(tree, "snag")
        points, codes, _, wood = self.parts(tree)
        self.land.put(
            points[wood & (self.land.traits[codes] & (WOOD | BURNT) == WOOD)], self.kind("dead wood")
        )
        self.land.take(points[~wood & (codes & ALIGHT == 0)])

    def fell(self, tree: Tree) -> None:
        """Cuts it through, a little above its foot."""
        points, _, _, wood = self.parts(tree)
        self.enter(tree, "log")
        self.land.take(points[wood & (points[:, 1] == tree.foot[1] + _STUMP)])
        self.settle(tree)

    def count_losses(self) -> None:
        """Finds the trees that have lost cells to the matter, or the ground that they stood on."""
        land = self.land
        land.refresh()
        if not self._unchecked or not self.trees:
            return
        lost = land.lost(emptied(self._unchecked))
        owners = land.owners.at(lost)
        land.disown(lost)
        anchors = np.array([tree.anchor for tree in self.trees.values()])
        undermined = (anchors[:, 1] >= 0) & (land.traits_at(anchors) & (BEARS | LIQUID) == 0)
        for number in sorted({*owners.tolist(), *itertools.compress(self.trees, undermined)}):
            if (tree := self.trees.get(number)) and tree.stage != "falling":
                if tree.stage == "growing":
                    self._nursery_of(tree).erase(tree, lost[owners == number])
                self.settle(tree, crumbles=True)

    def rooted(self, tree: Tree, parts: Parts) -> Array:
        """Which cells rest on the ground. A log may rest on it anywhere, or float."""
        land, below = self.land, parts.points + _DOWN
        bears = land.traits_at(below) & (BEARS | LIQUID if tree.stage == "log" else BEARS) != 0
        resting = parts.wood & ((below[:, 1] < 0) | (bears & (land.owners.at(below) == 0)))
        return resting if tree.stage == "log" and not tree.listed else resting & (below[:, 1] < tree.foot[1])

    def settle(self, tree: Tree, crumbles: bool = False, topples: bool = True) -> None:
        """Lets go of what its roots no longer hold. A small piece vanishes, unless it `crumbles`."""
        land, parts = self.land, self.parts(tree)
        points, codes, shed, wood = parts
        if not len(points):
            self.forget(tree)
            return
        rooted = self.rooted(tree, parts)
        pieces, _ = pieces_of(points, wood, rooted)
        if tree.stage == "growing":
            self._nursery_of(tree).erase(tree, points[pieces != HELD])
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
            self._break_off(tree, points[chosen], codes[chosen], wood[chosen])
        if not rooted.any():
            self.forget(tree)
            return
        tree.anchor = tuple((points[rooted][np.count_nonzero(rooted) // 2] + _DOWN).tolist())
        leaves = np.count_nonzero(~wood & (pieces == HELD))
        charred = np.count_nonzero(land.traits[codes[wood]] & BURNT) * _CHARRED > np.count_nonzero(wood)
        if tree.alive and (charred or leaves * _LEAST_CROWN < tree.leaves):
            self.kill(tree)

    # Falling

    def _break_off(self, tree: Tree, points: Array, codes: Array, wood: Array) -> None:
        if not (number := self._free_number()):
            self.land.take(points)
            return
        fall = Fall.of(number, points, codes, wood, self.draw(self.generation, number))
        box = box_of(points)
        self.add(replace(tree, number=number, box=box, stage="falling", listed=False, surveyed=None))
        self.land.owners.put(points, number)
        self.falls.append(fall)

    def move(self, fall: Fall) -> None:
        """Draws the next frame of a fall."""
        land, tree = self.land, self.trees[fall.number]
        before = self.parts(tree)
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
            self.falls.remove(fall)
            self.enter(tree, "log")
            self.settle(tree, topples=False)


def _patch_of(tree: Tree) -> tuple[int, int]:
    return tree.foot[0] // _PATCH, tree.foot[2] // _PATCH
