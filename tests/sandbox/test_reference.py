import numpy as np
import pytest

from tests.sandbox.reference import Reference
from tests.sandbox.scenes import (
    AIR,
    FIRE,
    GUNPOWDER,
    OIL,
    SAND,
    STONE,
    WATER,
    empty,
    everything,
    random_types,
    world_of,
)
from voxca.automata.sandbox.cell import FULL

SETTINGS = 'wind = 0.5\nwind_direction = 40\nsky = "open"\ncollapse = true\nerosion = 0.6'


def tank():
    """A dam of water under oil, with a pipe and a bed of sand."""
    types = empty(54, 32)
    types[:, :24, :26], types[:, 24:30, :26], types[:, :3, 40:] = WATER, OIL, SAND
    types[:, 4, 10:38] = STONE
    return types


def well():
    """Deep water with a step in its surface."""
    types = empty(9, 110)
    types[:, :90], types[:, 90:105, :4] = WATER, WATER
    return types


SCENES = {
    "everything, flat": lambda: everything((37, 21, 1)),
    "everything, deep": lambda: everything((4, 18, 18), seed=1),
    "a tank": tank,
    "a well": well,
    "a blast": lambda: random_types((35, 22, 1), {AIR: 9, SAND: 3, WATER: 3, GUNPOWDER: 1, FIRE: 0.1}),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_step_is_that_of_the_plain_reference(scene):
    types = SCENES[scene]()
    world = world_of(types, text=SETTINGS, seed=2**32 - 3)
    reference = Reference(world.rule, types, world.seed)
    for step in range(34):
        world.step()
        reference.step()
        if step % 8 == 1:
            found = world.fields()
            for name, expected in reference.fields().items():
                assert np.array_equal(found[name], expected), (name, step)
    assert world.escaped() == {name: mass / FULL for name, mass in reference.rules.escaped.items()}
