"""Small landscapes for the tests of scenes, terrain, cover and fire."""

import numpy as np

import voxca
from voxca.automata.landscape.terrain import opening
from voxca.automata.registry import parse_rule

STILL = {"seeding": False, "ageing": False, "seasons": False}


def rule_of(scene=None, **keys):
    """A bare lawn whose surface is at y = 4, but for the keys that are given."""
    scene = {"size": (64, 48, 64), "ground": 4, "relief": 0} | (scene or {})
    return parse_rule({"family": "landscape", "scene": scene} | STILL | keys)


def world_of(size, scene=None, seed=1, backend="cpu", **keys):
    return voxca.World(rule_of({"size": size} | (scene or {}), **keys), seed=seed, backend=backend)


def drawn(rule, size=None, seed=1):
    """The name of each cell's material, [z, y, x]."""
    return np.array(rule.kinds)[opening.draw(rule, size or rule.scene.size, seed).unpack()]


def cells(world, *names):
    return np.isin(world.types(), [world.type_names.index(name) for name in names])


def heights(names):
    """Of the ground, [z, x]."""
    return ((names != "air") & (names != "water")).sum(axis=1)
