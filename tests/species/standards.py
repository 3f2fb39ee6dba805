"""Measures a grown tree with SciPy and scikit-image, which share no code with voxca."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

import voxca

SPECIES = ["live-oak", "maple", "cherry", "scots-pine", "redwood", "poplar", "acacia", "baobab"]


class Tree(NamedTuple):
    height: int
    width: int
    clearance: int
    """Empty cells between the tree and the nearest side or the top of the grid."""
    foot: int
    sections: list[int]
    """The cells of wood in each layer, from the floor up."""
    ends: int
    leaves: int
    pieces: int
    """Of wood, joined by faces."""
    bare_flesh: float


def grown(name, seed=None, steps=1000, size=None):
    world = voxca.load(name, seed=seed, size=size, backend="cpu")
    world.step(steps)
    return world


def cells(world, *names):
    return np.isin(world.types(), [world.type_names.index(name) for name in names])


def is_at_rest(world):
    before = world.fields()
    world.step(1)
    return all(np.array_equal(before[name], field) for name, field in world.fields().items())


def measure(world):
    types = world.types()
    (zs, ys, xs), *_ = ndimage.find_objects((types > 0).astype(np.uint8))
    depth, height, width = types.shape
    near = np.pad(types[zs, : ys.stop, xs], [(1, 1), (0, 1), (1, 1)])
    flesh, leaf, bark = (near == world.type_names.index(name) for name in ("flesh", "leaf", "bark"))
    wood = flesh | bark
    skeleton = skeletonize(wood)
    around = ndimage.convolve(skeleton.astype(np.uint8), np.ones((3, 3, 3), np.uint8), mode="constant")
    return Tree(
        height=ys.stop,
        width=min(xs.stop - xs.start, zs.stop - zs.start),
        clearance=min(xs.start, zs.start, width - xs.stop, depth - zs.stop, height - ys.stop),
        foot=min(wood[:, 0].sum(axis=0).max(), wood[:, 0].sum(axis=1).max()),
        sections=wood.sum(axis=(0, 2)).tolist(),
        ends=(skeleton & (around == 2)).sum(),
        leaves=leaf.sum(),
        pieces=ndimage.label(wood)[1],
        bare_flesh=(flesh & ~ndimage.binary_erosion(wood, border_value=1)).sum() / flesh.sum(),
    )


def mature(name, seed=None, **dials):
    world = voxca.load(name, seed=seed, backend="cpu", dials=dials)
    world.grow()
    return world


def made_of(world, material, types=None):
    return (np.array(world.materials) == material)[world.types() if types is None else types]


def ends_of(world):
    """How many branches end, in the skeleton of the wood."""
    skeleton = skeletonize(made_of(world, "wood", world.types(world.bounds())))
    cells = np.argwhere(skeleton)
    return np.count_nonzero(KDTree(cells).query_ball_point(cells, 1.8, return_length=True) == 2)
