"""Small worlds for the sandbox's tests."""

import numpy as np

from voxca.formats import toml_rule
from voxca.world import World

NAMES = (
    "air", "stone", "sand", "water", "oil", "fire", "smoke", "steam", "jet_fuel",
    "greek_fire", "acid", "wood", "leaf", "lava", "ice", "snow", "glass", "metal", "salt",
    "gunpowder", "gas", "ash", "char", "soil", "plant", "tap", "drain",
)  # fmt: skip
AIR, STONE, SAND, WATER, OIL, FIRE, SMOKE, STEAM, JET_FUEL, GREEK_FIRE, ACID, WOOD, LEAF = range(13)
LAVA, ICE, SNOW, GLASS, METAL, SALT, GUNPOWDER, GAS, ASH, CHAR, SOIL, PLANT, TAP, DRAIN = range(13, 27)


def rule_of(text=""):
    return toml_rule.parse(f'family = "sandbox"\n{text}')


def empty(width, height, depth=1):
    return np.zeros((depth, height, width), np.uint8)


def world_of(types, backend="cpu", text="", seed=1):
    world = World(rule_of(text), types.shape[::-1], seed, backend)
    world.set_types(types)
    return world


def after(steps, types, **options):
    world = world_of(types, **options)
    world.step(steps)
    return world


def rested(world, most):
    """Steps until it is at rest, which must take at most so many steps."""
    end = world.generation + most
    while not world.simulation.status() and world.generation < end:
        world.step(32)
    assert world.simulation.status() == "at rest"
    return world


def random_types(size, weights, seed=0):
    """`weights` maps a type to its share."""
    shares = np.array(list(weights.values())) / sum(weights.values())
    return np.random.default_rng(seed).choice(list(weights), size[::-1], p=shares).astype(np.uint8)


def everything(size, seed=0):
    return random_types(size, dict(enumerate([60, 4, 12, 30, 10] + [1] * 22)), seed)


def cubes(array):
    """[z, y, x] to [brick, z, y, x]."""
    padded = np.pad(array, [(0, -side % 16) for side in array.shape])
    z, y, x = (side // 16 for side in padded.shape)
    return padded.reshape(z, 16, y, 16, x, 16).transpose(0, 2, 4, 1, 3, 5).reshape(-1, 16, 16, 16)


def water_heights(world):
    return (world.types() == WATER).sum(axis=1)


def mean_place(world, kind):
    """(x, y, z)"""
    return np.argwhere(world.types() == kind).mean(axis=0)[::-1]


def assert_same(fields, others):
    assert fields.keys() == others.keys()
    for name, array in fields.items():
        assert np.array_equal(array, others[name]), name
