"""A forest's part of a snapshot: its table of trees as extras, and a field for each nursery."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from voxca.automata.landscape.matter.traits import CODES
from voxca.automata.landscape.plots.nursery import Plots
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.tree import Count, Tree, box_of
from voxca.automata.landscape.trees.falling import Fall
from voxca.automata.landscape.trees.forest import Forest
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Size
from voxca.core.rule import MAX_SIDE

NURSERIES = "nurseries/"
"""The fields whose names start so have grids of their own."""


@dataclass
class StoredForest:
    """The table of trees, with all else that is not an array."""

    trees: list[Tree]
    nurseries: list[Plots]
    nurseries_made: Count
    falls: list[Fall]

    @classmethod
    def of(cls, forest: Forest) -> "StoredForest":
        """It shares the forest's own records."""
        plots = [each.plots for each in forest.nurseries]
        return cls(list(forest.trees.values()), plots, forest.nurseries_made, forest.falls)

    @classmethod
    def parse(cls, data: Any, rule: LandscapeRule, size: Size) -> "StoredForest":
        """From what `plain` gave, which may come from a damaged file."""
        try:
            stored = _ADAPTER.validate_python(data)
        except ValidationError as error:
            raise _damaged(".".join(map(str, ("forest", *error.errors()[0]["loc"])))) from None
        stored._check_trees(rule, size)
        stored._check_nurseries()
        stored._check_falls()
        return stored

    def plain(self) -> dict[str, Any]:
        return _ADAPTER.dump_python(self, mode="json")

    def fill(self, forest: Forest, fields: Mapping[str, Bricks]) -> None:
        """Puts its trees into a new forest."""
        for tree in self.trees:
            forest.add(tree)
        forest.nurseries_made, forest.falls = self.nurseries_made, self.falls
        for plots in self.nurseries:
            forest.open_nursery(plots).restore(fields.get(f"{NURSERIES}{plots.number}"))

    def _check_trees(self, rule: LandscapeRule, size: Size) -> None:
        for tree in self.trees:
            sound = tree.box.clipped(size) == tree.box and all(tree.box.size)
            sound &= tree.stage != "growing" or tree.box.union(box_of(np.array([tree.foot]))) == tree.box
            places = (*tree.foot, *tree.anchor, *itertools.chain(*tree.surveyed or ()))
            if not sound or max(map(abs, places)) > 2 * MAX_SIDE or not rule.species_named(tree.species):
                raise _damaged(f"tree {tree.number}")

    def _check_nurseries(self) -> None:
        planted = [(number, plots.species) for plots in self.nurseries for number in plots.trees if number]
        growing = [(tree.number, tree.species) for tree in self.trees if tree.stage == "growing"]
        if sorted(planted) != sorted(growing) or not all(any(plots.trees) for plots in self.nurseries):
            raise _damaged("its growing trees")

    def _check_falls(self) -> None:
        falling = [tree.number for tree in self.trees if tree.stage == "falling"]
        if sorted(fall.number for fall in self.falls) != sorted(falling):
            raise _damaged("its falling trees")
        for fall in self.falls:
            try:
                codes = fall.cells[:, 3]
            except ValueError:
                raise _damaged("its falling trees") from None
            if not len(codes) or codes.min() < 0 or codes.max() >= CODES:
                raise _damaged("its falling trees")


_ADAPTER = TypeAdapter(StoredForest)


def fields_of(forest: Forest) -> dict[str, Bricks]:
    return {f"{NURSERIES}{each.plots.number}": each.stored() for each in forest.nurseries}


def _damaged(part: str) -> VoxcaError:
    return VoxcaError(f"the stored landscape is damaged in {part}; use another copy")
