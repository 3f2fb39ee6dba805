"""Small rivers, and measurements that use only their public fields."""

import numpy as np

import voxca
from voxca.automata.river.cells import CellKind
from voxca.sources import read_preset


def river(preset="river", size=(96, 60), backend="cpu", seed=1, scene=None, **settings):
    rule = read_preset(preset)
    rule = rule.edited(**settings, scene=rule.plain()["scene"] | (scene or {}))
    return voxca.World(rule, size, seed, backend)


def pool(size, backend="cpu", **settings):
    """Still water from edge to edge."""
    edges = dict.fromkeys(("left", "right", "top", "bottom"), "water")
    return river(
        "cavity", size, backend, scene={"edges": edges, "stripes": 0}, **{"viscosity": 0.01} | settings
    )


def maps(world):
    return {name: array[:, 0] for name, array in world.fields().items()}


def set_maps(world, **arrays):
    world.set_fields({name: array[:, None] for name, array in arrays.items()})


def divergence(fields):
    """The water that leaves each cell in a step."""
    u, v = fields["u"].astype(float), fields["v"].astype(float)
    return np.diff(u, axis=1, append=0) + np.diff(v, axis=0, append=0)


def flow_from(fields, cell):
    return divergence(fields)[fields["cells"] == cell].sum()


def assert_banks_are_tight(fields):
    solid = np.pad(np.isin(fields["cells"], (CellKind.BANK, CellKind.SLIDER)), 1, constant_values=True)
    inside = solid[1:-1, 1:-1]
    assert not fields["u"][inside | solid[1:-1, :-2]].any()
    assert not fields["v"][inside | solid[:-2, 1:-1]].any()
    assert not fields["dye"][inside].any()
