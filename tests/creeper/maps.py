"""Small maps for the creeper's tests."""

import numpy as np

import voxca
from voxca.automata.creeper.rule import CreeperRule


def empty_map(width, depth, backend="cpu", height=16, **settings):
    """Flat and dry, with no pieces."""
    rule = CreeperRule.parse({"scene": {"terraces": 1, "emitters": 0, "units": 0}, **settings})
    return voxca.World(rule, (width, height, depth), backend=backend)


def set_map(world, **fields):
    world.set_fields({name: np.asarray(array)[:, None] for name, array in fields.items()})


def fluid(world):
    return world.fields()["creeper"][:, 0]


def terrain(world):
    return world.fields()["terrain"][:, 0]


def pieces(world):
    return world.simulation.extras()


def click(world, tool, x, z, radius=0):
    world.paint(tool, (x, 0, z), radius=radius)


def send(world, start, goal):
    click(world, "unit", *start)
    click(world, "command", *start)
    click(world, "command", *goal)
