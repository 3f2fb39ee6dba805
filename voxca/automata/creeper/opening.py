"""The opening map: terraces, emitters in the hollows with a pool round each, and a squad on high ground."""

import math

import numpy as np

from voxca.automata.creeper.pieces import Emitter, Pieces, Spot, Unit, nearest_on_map, piece_radius
from voxca.automata.creeper.rule import CreeperScene
from voxca.automata.creeper.words import FULL, terrace_height
from voxca.core import noise
from voxca.core.grid import Array, Size

_SITES = 24
"""Places along each side that are considered for a piece."""
_POOL = 0.12
"""The radius of an emitter's pool, as a share of the map's side."""


def opening(scene: CreeperScene, size: Size, seed: int) -> tuple[Array, Array, Pieces]:
    """The terrain and the fluid, both [z, x], and what stands on them."""
    width, height, depth = size
    hills = noise.fractal((depth, width), max(width, depth) / scene.hills, seed, octaves=5, gain=0.42)
    hills -= hills.min()
    hills /= max(hills.max(), np.float32(1e-6))
    step = terrace_height(height)
    terraces = min(scene.terraces, max(height // step - 1, 1))
    terrain = (np.minimum((hills * terraces).astype(np.uint8), terraces - 1) + 1) * step

    base, *sources = _sites(hills, scene.emitters)
    fluid = np.zeros(terrain.shape, np.int32)
    for cell in sources:
        _add_pool(fluid, terrain, cell, int(_POOL * max(width, depth)) + 1, 2 * step)
    units = [Unit(cell) for cell in formation(base, scene.units, size)]
    return terrain, fluid, Pieces(units, [Emitter(cell) for cell in sources])


def formation(centre: Spot, count: int, size: Size) -> list[Spot]:
    """Places for `count` units, in rows about a cell."""
    columns = math.isqrt(max(count - 1, 0)) + 1
    rows, gap = math.ceil(count / columns), 3.5 * piece_radius(size)
    offsets = ((n % columns - (columns - 1) / 2, n // columns - (rows - 1) / 2) for n in range(count))
    return [
        nearest_on_map((centre[0] + round(x * gap), centre[1] + round(z * gap)), size) for x, z in offsets
    ]


def _sites(hills: Array, emitters: int) -> list[Spot]:
    """A high place near the middle, then low places that are far from it and from each other."""
    v, u = np.mgrid[2 : _SITES - 1, 2 : _SITES - 1].reshape(2, -1)
    x, z = u * hills.shape[1] // _SITES, v * hills.shape[0] // _SITES
    height = hills[z, x]

    def distance(from_u: int, from_v: int) -> Array:
        return np.sqrt((u - from_u) ** 2 + (v - from_v) ** 2) / _SITES

    chosen = [np.argmax(height - 1.3 * distance(_SITES // 2, _SITES // 2))]
    room = np.full(len(u), 0.3)  # more room than this is no better
    for _ in range(emitters):
        room = np.minimum(room, distance(u[chosen[-1]], v[chosen[-1]]))
        chosen.append(np.argmax(np.where(room > 0, 4 * room - height, -np.inf)))
    return [(int(x[site]), int(z[site])) for site in chosen]


def _add_pool(fluid: Array, terrain: Array, centre: Spot, radius: int, depth: int) -> None:
    """A mound of fluid, less what higher ground takes up."""
    x, z = centre
    near = np.s_[
        max(z - radius, 0) : min(z + radius, len(fluid)), max(x - radius, 0) : min(x + radius, fluid.shape[1])
    ]
    zs, xs = np.ogrid[near]
    nearness = np.maximum(1 - np.sqrt((xs - x) ** 2 + (zs - z) ** 2) / radius, 0)
    rise = np.maximum(terrain[near], terrain[z, x]) - terrain[z, x]
    fluid[near] = np.maximum(fluid[near], ((depth * nearness * nearness - rise) * FULL).astype(np.int32))
