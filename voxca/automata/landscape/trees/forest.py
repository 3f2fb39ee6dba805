"""The table of a landscape's trees, and the nurseries of those that are growing."""

import functools
import itertools
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.matter.cells import cells_of
from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import WOOD
from voxca.automata.landscape.plots.nursery import Nursery, Plots
from voxca.automata.landscape.plots.sketches import SketchFiller
from voxca.automata.landscape.plots.surroundings import sensing
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.species import Species
from voxca.automata.landscape.tree import MAX_TREES, Stage, Tree
from voxca.automata.landscape.trees.falling import Fall
from voxca.compute.hashing import hash_pair
from voxca.compute.scope import Scope
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Point, Size

_PATCH = 32


class SpeciesInfo(NamedTuple):
    """What the trees of one species share."""

    species: Species
    kinds: Array
    """The matter's kind for each of its types."""
    breadth: int
    """Of a grown crown."""


class Forest:
    land: Land

    def __init__(self, scope: Scope, rule: LandscapeRule, size: Size, seed: int) -> None:
        """It can be given trees before it has land, so that a refused snapshot replaces no matter."""
        self.scope, self.rule, self.size, self.seed = scope, rule, size, seed
        self.generation = 0
        self.trees: dict[int, Tree] = {}
        self.living: Counter[str] = Counter()
        """The trees of each species."""
        self.nurseries: list[Nursery] = []
        self.nurseries_made = 0
        self.falls: list[Fall] = []
        self.highest_number = 0
        """No tree has a higher one."""
        self._lowest_free = 1
        """No lower number is free."""
        self._patches: dict[tuple[int, int], dict[int, Tree]] = {}
        """The trees and snags that stand in each square of the land."""
        self._rules: dict[tuple, GrowthRule] = {}
        """What a nursery steps, by species and dials. One takes milliseconds to make."""
        self._filler = SketchFiller(scope)
        self.set_rule(rule)

    def stand_on(self, land: Land) -> None:
        self.land = self.scope.own(land)

    def set_rule(self, rule: LandscapeRule) -> None:
        if rule.species[: len(self.rule.species)] != self.rule.species:
            self._rules = {}
        self.rule, self.species_info = rule, {}
        for number, species in enumerate(rule.species):
            scene, kinds = species.rule.scene, np.array(rule.species_kinds(number))
            self.species_info[species.name] = SpeciesInfo(species, kinds, (scene.extent or scene.size)[0])

    def draw(self, *keys: int) -> int:
        """32 random bits that follow from the seed and some numbers."""
        return functools.reduce(hash_pair, (key % 2**32 for key in keys), self.seed)

    def species_of(self, tree: Tree) -> Species:
        return self.species_info[tree.species].species

    def kind(self, material: str) -> int:
        return self.rule.type_names.index(material)

    def cells_of(self, tree: Tree) -> Array:
        return cells_of(self.land.cells, tree.number, tree.box)

    def has_room(self, species: Species, x: int, z: int, share: float) -> bool:
        """Whether no trunk is nearer to a place than a share of its breadth, or that of the species."""
        breadth = self.species_info[species.name].breadth
        reach = int(share * breadth)
        for across in range((x - reach) // _PATCH, (x + reach) // _PATCH + 1):
            for along in range((z - reach) // _PATCH, (z + reach) // _PATCH + 1):
                for other in self._patches.get((across, along), {}).values():
                    room = share * min(breadth, self.species_info[other.species].breadth)
                    if (other.foot[0] - x) ** 2 + (other.foot[2] - z) ** 2 < room**2:
                        return False
        return True

    def add(self, tree: Tree) -> None:
        self.trees[tree.number] = tree
        self.living[tree.species] += tree.alive
        self.highest_number = max(self.highest_number, tree.number)
        if tree.listed and tree.stage != "log":
            self._patches.setdefault(_patch_of(tree), {})[tree.number] = tree

    def plant(self, species: Species, foot: Point, dials: Mapping[str, float], slowness: int) -> Tree:
        """The foot is free. If it raises, nothing has changed."""
        if not (number := self.free_number()):
            raise VoxcaError(f"a landscape holds {MAX_TREES:,} trees at most; fell some")
        x, y, z = foot
        tree = Tree(
            number, species.name, foot, self.generation, Box(foot, (x + 1, y + 1, z + 1)), (x, y - 1, z)
        )
        turned = {name: float(value) for name, value in dials.items()}
        self._nursery_for(species.name, turned, slowness).add(tree)
        kinds = self.species_info[species.name].kinds[1:]
        self.land.give(np.array([foot]), kinds[np.argmax(self.land.traits[kinds] & WOOD)], number)
        self.add(tree)
        return tree

    def open_nursery(self, plots: Plots) -> Nursery:
        key = plots.species, *sorted(plots.dials.items())
        if key not in self._rules:
            self._rules[key] = sensing(self.species_info[plots.species].species.rule.with_dials(plots.dials))
        self.nurseries.append(
            Nursery(self.scope, self._filler, plots, self._rules[key], self.size, self.draw(plots.number))
        )
        return self.nurseries[-1]

    def _nursery_for(self, species: str, dials: dict[str, float], slowness: int) -> Nursery:
        for nursery in self.nurseries:
            plots = nursery.plots
            alike = (plots.species, plots.dials, plots.slowness) == (species, dials, slowness)
            if alike and 0 in plots.trees:
                return nursery
        nursery = self.open_nursery(Plots(self.nurseries_made, species, dials, slowness, []))
        self.nurseries_made += 1
        return nursery

    def nursery_of(self, tree: Tree) -> Nursery:
        return next(each for each in self.nurseries if tree.number in each.plot_of)

    def free_number(self) -> int:
        """The lowest, or 0 if there is none."""
        self._lowest_free = next(
            itertools.filterfalse(self.trees.__contains__, itertools.count(self._lowest_free))
        )
        return self._lowest_free if self._lowest_free <= MAX_TREES else 0

    def enter(self, tree: Tree, stage: Stage) -> None:
        if tree.stage == "growing":
            nursery = self.nursery_of(tree)
            nursery.remove(tree)
            if not nursery.plot_of:
                self.nurseries.remove(nursery)
                nursery.release()
        if stage == "log":
            self._patches.get(_patch_of(tree), {}).pop(tree.number, None)
        self.living[tree.species] -= tree.alive
        tree.stage, tree.since, tree.strain, tree.surveyed = stage, self.generation, 0, None
        self.living[tree.species] += tree.alive

    def forget(self, tree: Tree) -> None:
        """Its cells stay, as plain matter."""
        if tree.stage == "falling":
            self.falls = [each for each in self.falls if each.number != tree.number]
        self.enter(tree, "log")
        self.land.disown(self.cells_of(tree))
        self._lowest_free = min(self._lowest_free, tree.number)
        del self.trees[tree.number]


def _patch_of(tree: Tree) -> tuple[int, int]:
    return tree.foot[0] // _PATCH, tree.foot[2] // _PATCH
