"""Searches the rules near a growth rule for ones worth offering."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from voxca.automata.growth.mutation import mutated
from voxca.automata.growth.rule import GrowthRule
from voxca.core.grid import Array, Size
from voxca.world import World

OFFERS = 6
_TRIES = 60
_LARGEST_SIDE, _MOST_STEPS, _STRIDE = 128, 1500, 10
_FEWEST_CELLS = 20
_FULL = 0.25
"""The share of the grid at which a rule counts as filling it."""
_FACTOR = 4
"""How many times larger or smaller than its parent a tree may be."""
_DIFFERENT = 0.3
"""The cells that must differ from the parent's, as a share of its size."""


def mutants(rule: GrowthRule, size: Size, seed: int, rng: np.random.Generator) -> Iterator[World | None]:
    """Worlds on `cpu` that have come to rest, each unlike the parent and the others.

    It gives None every few steps, so that the caller can stop or do something else.
    """
    single = rule.scene.extent is not None and rule.scene.layout != "scatter"
    small = rule.scene.size if single else tuple(min(side, _LARGEST_SIDE) for side in size)
    fewest, most = _FEWEST_CELLS, _FULL * math.prod(small)
    seen: list[Array] = []
    parent = World(rule, small, seed, "cpu")
    if (yield from _comes_to_rest(parent, most)):
        seen.append(_solid(parent))
        fewest, most = max(fewest, _cells(parent) // _FACTOR), min(most, _cells(parent) * _FACTOR)
    wanted = len(seen) + OFFERS
    for _ in range(_TRIES):
        world = World(mutated(rule, rng), small, seed, "cpu")
        if (yield from _comes_to_rest(world, most)) and (cells := _cells(world)) >= fewest:
            solid = _solid(world)
            if all(len(np.setxor1d(solid, other, assume_unique=True)) > _DIFFERENT * cells for other in seen):
                seen.append(solid)
                yield world
        if len(seen) == wanted:
            break


def _comes_to_rest(world: World, most_cells: float) -> Generator[None, None, bool]:
    """Steps until nothing changes, for at most twice as long as the scene should take."""
    while world.generation < min(2 * world.rule.scene.steps, _MOST_STEPS):
        world.step(_STRIDE)
        yield None
        if _cells(world) > most_cells:
            return False
        if not world.simulation.awake:  # type: ignore[attr-defined]
            return True
    return False


def _solid(world: World) -> Array:
    return np.flatnonzero(world.types())


def _cells(world: World) -> int:
    return math.prod(world.size) - int(world.totals()[world.type_names[0]])
