"""Gardens for the tests of trees, and measurements of them that use only the public fields."""

import numpy as np
from scipy import ndimage

import voxca

LAWN = 8
"""The y of a foot in the garden."""
TOUCHING = np.ones((3, 3, 3))


def garden(size, seed=1, backend="cpu", species=(), **settings):
    world = voxca.load("garden", size=size, seed=seed, backend=backend)
    if species or settings:
        listed = [
            {"name": each["source"], "rule": voxca.sources.read(each["source"]).plain()} | each
            for each in species
        ]
        world = voxca.World(world.rule.edited(species=listed, **settings), size, seed, backend)
    return world


def made_of(world, material):
    return np.array([each == material for each in world.materials])[world.types()]


def owners(world):
    return world.snapshot().fields["tree"].unpack()


def leaves_of(world, foot):
    """[n, (x, y, z)], from the foot of the tree that stands there."""
    trees = owners(world)
    return np.argwhere((trees == trees[foot[::-1]]) & made_of(world, "leaf"))[:, ::-1] - foot


def hanging(world):
    """The cells of wood and leaf that nothing solid joins to the floor."""
    fluid = [name for name, each in world.rule.matter.materials.items() if each.phase == "gas"]
    filled = ~np.isin(world.types(), [world.type_names.index(name) for name in fluid])
    pieces, _ = ndimage.label(filled, TOUCHING)
    return int((~np.isin(pieces, pieces[:, 0]) & (made_of(world, "wood") | made_of(world, "leaf"))).sum())


def state(world):
    """All that a save holds, in a form that compares."""
    snapshot, found = world.snapshot(), {}
    for name, field in snapshot.fields.items():
        bricks = field.occupied()
        blocks = field.blocks(bricks) if "/" in name else field.unpack()
        found[name] = (
            (bricks[blocks.any(axis=(1, 2, 3))].tobytes(), blocks[blocks.any(axis=(1, 2, 3))].tobytes())
            if "/" in name
            else blocks.tobytes()
        )
    return found | {"extras": snapshot.extras, "generation": snapshot.generation}


def differences(one, other):
    return [name for name in one.keys() | other.keys() if one.get(name) != other.get(name)]
