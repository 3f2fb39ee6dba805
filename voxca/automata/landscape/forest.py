"""The table of a landscape's trees, and the nurseries of those that are growing."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.falling import Fall
from voxca.automata.landscape.land import Land
from voxca.automata.landscape.nursery import Nursery, Plots
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.surroundings import sensing
from voxca.automata.landscape.traits import LEAF, WOOD
from voxca.automata.landscape.tree import MAX_TREES, Stage, Tree, box_of, padded
from voxca.compute.hashing import hash_pair
from voxca.compute.scope import Scope
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Point

_PATCH = 32


class Parts(NamedTuple):
    """The cells of one tree."""

    points: Array
    codes: Array
    shed: Array
    """Which are leaves that have been shed for the winter."""
    wood: Array


class Forest:
    land: Land
    unchecked: set[int]
    """The bricks in which trees may have lost cells."""

    def __init__(self, scope: Scope, rule: LandscapeRule, seed: int) -> None:
        """It can be given trees before it has land, so that a refused snapshot replaces no matter."""
        self.scope, self.rule, self.seed = scope, rule, seed
        self.generation = 0
        self.trees: dict[int, Tree] = {}
        self.nurseries: list[Nursery] = []
        self.nurseries_made = 0
        self.falls: list[Fall] = []
        self._patches: dict[tuple[int, int], set[int]] = {}
        """The listed trees whose feet are in each square of the land."""
        self._rules: dict[tuple, GrowthRule] = {}
        """What a nursery steps, by species and dials. One takes milliseconds to make."""

    def stand_on(self, land: Land) -> None:
        self.land, self.unchecked = self.scope.own(land), land.watch()

    def set_rule(self, rule: LandscapeRule) -> None:
        if rule.species[: len(self.rule.species)] != self.rule.species:
            self._rules = {}
        self.rule = rule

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
        land.refresh(padded(tree.box, 1))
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

    def plant(self, species: Species, foot: Point, dials: Mapping[str, float], slowness: int) -> Tree:
        """The foot is free. If it raises, nothing has changed."""
        number, cell = self.free_number(), np.array([foot])
        if not number:
            raise VoxcaError(f"a landscape holds {MAX_TREES:,} trees at most; fell some")
        x, y, z = foot
        tree = Tree(number, species.name, foot, self.generation, box_of(cell), (x, y - 1, z))
        turned = {name: float(value) for name, value in dials.items()}
        self._nursery_for(Plots(self.nurseries_made, species.name, turned, slowness, [])).add(tree)
        kinds = self.kinds_of(tree)[1:]
        self.land.give(cell, kinds[np.argmax(self.land.traits[kinds] & WOOD)], number)
        self.add(tree)
        return tree

    def open_nursery(self, plots: Plots) -> Nursery:
        species = self.rule.species_named(plots.species)
        assert species is not None
        key = species.name, *sorted(plots.dials.items())
        if key not in self._rules:
            self._rules[key] = sensing(species.rule.with_dials(plots.dials))
        rule = self._rules[key]
        self.nurseries.append(Nursery(self.scope, plots, rule, self.draw(plots.number)))
        return self.nurseries[-1]

    def _nursery_for(self, wanted: Plots) -> Nursery:
        for nursery in self.nurseries:
            if 0 in nursery.plots.trees and replace(nursery.plots, number=wanted.number, trees=[]) == wanted:
                return nursery
        nursery = self.open_nursery(wanted)
        self.nurseries_made += 1
        return nursery

    def nursery_of(self, tree: Tree) -> Nursery:
        return next(each for each in self.nurseries if tree.number in each.plots.trees)

    def free_number(self) -> int:
        return next((n for n in range(1, MAX_TREES + 1) if n not in self.trees), 0)

    def enter(self, tree: Tree, stage: Stage) -> None:
        if tree.stage == "growing":
            nursery = self.nursery_of(tree)
            nursery.remove(tree)
            if not any(nursery.plots.trees):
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


def _patch_of(tree: Tree) -> tuple[int, int]:
    return tree.foot[0] // _PATCH, tree.foot[2] // _PATCH
