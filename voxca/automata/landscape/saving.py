"""A forest's part of a snapshot: its table of trees as extras, and a field for each nursery."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from voxca.automata.landscape.falling import Fall
from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.nursery import Beds
from voxca.automata.landscape.tree import Count, Tree
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.rule import MAX_SIDE

NURSERIES = "nurseries/"
"""The fields whose names start so have grids of their own."""


@dataclass
class _Stored:
    trees: list[Tree]
    nurseries: list[Beds]
    nurseries_made: Count
    falls: list[Fall]


_STORED = TypeAdapter(_Stored)


def extras_of(forest: Forest) -> dict[str, Any]:
    beds = [each.beds for each in forest.nurseries]
    stored = _Stored(list(forest.trees.values()), beds, forest.nurseries_made, forest.falls)
    return _STORED.dump_python(stored, mode="json")


def fields_of(forest: Forest) -> dict[str, Bricks]:
    return {f"{NURSERIES}{each.beds.number}": each.stored() for each in forest.nurseries}


def restore(forest: Forest, extras: Any, fields: Mapping[str, Bricks]) -> None:
    """Fills a new forest. What it is given may come from a damaged file."""
    try:
        stored = _STORED.validate_python(extras)
    except ValidationError as error:
        raise _damaged(f"its table of trees, at {'.'.join(map(str, error.errors()[0]['loc']))}") from None
    for tree in stored.trees:
        forest.add(tree)
    forest.nurseries_made, forest.falls = stored.nurseries_made, stored.falls
    _check_trees(forest, stored)
    for beds in stored.nurseries:
        forest.open_nursery(beds).restore(fields.get(f"{NURSERIES}{beds.number}"))
    in_plots = [number for beds in stored.nurseries for number in beds.trees if number]
    if sorted(in_plots) != sorted(tree.number for tree in stored.trees if tree.stage == "growing"):
        raise _damaged("its growing trees")


def _check_trees(forest: Forest, stored: _Stored) -> None:
    land = forest.land
    for tree in stored.trees:
        inside = tree.box.clipped(land.size) == tree.box and all(tree.box.size)
        near = np.abs([tree.foot, tree.anchor, *(tree.surveyed or ())]).max() < 2 * MAX_SIDE
        if forest.rule.species_named(tree.species) is None or not inside or not near:
            raise _damaged(f"tree {tree.number}")
    for beds in stored.nurseries:
        growing = (forest.trees.get(number) for number in beds.trees if number)
        if not any(beds.trees) or not all(tree and tree.species == beds.species for tree in growing):
            raise _damaged(f"nursery {beds.number}")
    if sorted(fall.number for fall in stored.falls) != sorted(
        tree.number for tree in stored.trees if tree.stage == "falling"
    ):
        raise _damaged("its falling trees")
    for fall in stored.falls:
        try:
            codes = fall.cells[:, 3]
        except (ValueError, zlib.error):
            raise _damaged("its falling trees") from None
        if not len(codes) or codes.min() < 0 or codes.max() >= len(land.traits):
            raise _damaged("its falling trees")


def _damaged(part: str) -> VoxcaError:
    return VoxcaError(f"the stored landscape is damaged in {part}; use another copy")
