"""Lays out the opening map: a channel that winds from left to right, with its islands and rocks."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from voxca.automata.river.cells import CellKind
from voxca.automata.river.rule import Island, RiverScene
from voxca.compute.hashing import hash_pair
from voxca.core import noise
from voxca.core.grid import Array

FLOOR = 0.15
"""The terrain at the low end of the valley."""
_POINTS, _SAMPLES = 512, 48
"""Along the course, and along each side of the grid on which the valley floor is shaped."""
_ALONG = np.linspace(0, 1, _POINTS)
_TURN = 1.65
"""Radians by which a bend turns from the line of the valley."""
_BEND_ROOM = 3.5
"""Channel widths of map that a bend needs. With less the channel is narrowed, or its bends would merge."""
_VERGE = 0.05
"""The share of the map that a winding channel leaves dry at the top and at the bottom."""


class _Course(NamedTuple):
    """The middle of the channel, and half of its width, at each of `_ALONG`."""

    x: Array
    z: Array
    radius: Array

    def beside(self, across: float) -> tuple[Array, Array]:
        dx, dz = np.gradient(self.x), np.gradient(self.z)
        reach = across * self.radius / np.hypot(dx, dz)
        return self.x - dz * reach, self.z + dx * reach


def lay_out(scene: RiverScene, width: int, depth: int, seed: int) -> tuple[Array, Array]:
    """The cells and the terrain, both [z, x]."""
    shape = (depth, width)
    breadth = min(scene.width * depth, width / (_BEND_ROOM * scene.bends) if scene.bends else np.inf)
    islands = (*scene.islands, *_rocks(scene, seed))
    course = _course(scene, width, depth, breadth, seed)
    ragged = 0.4 * scene.ragged * breadth
    dry = _outside(shape, *course, ragged) + ragged * noise.fractal(shape, 0.9 * breadth, seed, 3) > 0
    rough = 0.5 * scene.ragged * breadth * noise.fractal(shape, 0.3 * breadth, seed + 1, 2)
    for island in islands:
        part, profile = _outline(island)
        x, z = course.beside(island.across)
        radius = profile * island.width * breadth / 2
        dry |= _outside(shape, x[part], z[part], radius, ragged) + rough * min(island.width, 0.2) < 0

    cells = np.where(dry, CellKind.BANK, CellKind.WATER).astype(np.uint8)
    edges = scene.edges
    for line, name in (
        (cells[:, 0], edges.left),
        (cells[:, -1], edges.right),
        (cells[0], edges.top),
        (cells[-1], edges.bottom),
    ):
        line[line == CellKind.WATER] = CellKind[name.upper()]
    return cells, FLOOR + scene.fall * (1 - _progress(course, width, depth))


def dye(scene: RiverScene, cells: Array) -> Array:
    wave = -np.cos(np.linspace(0, 2 * np.pi * scene.stripes, cells.shape[1]))
    return np.clip(4 * wave - 1, 0, 1) * (cells == CellKind.WATER)


def _progress(course: _Course, width: int, depth: int) -> Array:
    """How far along the channel each cell is, from 0 at the left edge to 1 at the right."""
    x, z = np.linspace(0, 1, _SAMPLES)[:, None], np.linspace(0, depth / width, _SAMPLES)[:, None, None]
    xs, zs = course.x[::4] / width, course.z[::4] / width
    nearness = ((x - xs) ** 2 + (z - zs) ** 2 + 1e-3) ** -4
    # Only the difference from an even slope is interpolated, so that a straight channel's slope is exact.
    detour = (nearness * (_ALONG[::4] - xs)).sum(axis=2) / nearness.sum(axis=2)
    enlarged = Image.fromarray(detour.astype(np.float32)).resize((width, depth), Image.Resampling.BICUBIC)
    even = np.linspace(0, 1, width, dtype=np.float32)
    return even + np.asarray(enlarged) * np.minimum(8 * np.minimum(even, 1 - even), 1)


def _uniform(seed: int, stream: int, count: int) -> Array:
    """From -1 to 1."""
    return hash_pair(hash_pair(seed, stream), np.arange(count)) / 2**31 - 1


def _course(scene: RiverScene, width: int, depth: int, breadth: float, seed: int) -> _Course:
    """A sine-generated curve, the shape of real meanders: its heading swings evenly along its length."""
    radius = np.full(_POINTS, breadth / 2)
    for island in scene.islands:
        spread = 0.5 * island.length + 0.025
        radius += (
            island.widens * island.width * breadth / 2 * np.exp(-(((_ALONG - island.along) / spread) ** 2))
        )

    side, hurry, swell, shift = _uniform(seed, 0, 4)
    phase = np.pi * scene.bends * (_ALONG + 0.04 * hurry * np.sin(2 * np.pi * _ALONG))
    turn = np.copysign(_TURN, side) * (1 + 0.08 * np.sin(2 * np.pi * _ALONG + np.pi * swell))
    # The ends run straight, so that they meet the edges of the map squarely.
    ease = np.clip(np.minimum(_ALONG, 1 - _ALONG) * 10 - 0.1, 0, 1) * min(scene.bends, 1)
    heading = turn * ease * np.cos(phase + 0.3 * shift)
    x, z = np.cumsum(np.cos(heading)), np.cumsum(np.sin(heading))
    scale = width / (x[-1] - x[0])
    z -= (z.min() + z.max()) / 2
    # Bends that do not fit the map are flattened. Stretching them would make their insides sharp.
    room = np.min(((0.5 - _VERGE) * depth - radius) / np.maximum(np.abs(z), 1e-9))
    return _Course((x - x[0]) * scale, depth / 2 + z * np.clip(room, 0, scale), np.maximum(radius, 0.75))


def _rocks(scene: RiverScene, seed: int) -> list[Island]:
    """Spread along the channel, on alternate sides, so that they never dam it."""
    rocks = []
    for index, (along, across, size) in enumerate(_uniform(seed, 1, 3 * scene.rocks).reshape(-1, 3)):
        rocks.append(
            Island(
                along=0.04 + 0.88 * (index + 0.5 + 0.3 * along) / scene.rocks,
                across=(-1) ** index * (0.25 + 0.2 * across),
                width=0.18 + 0.05 * size,
            )
        )
    return rocks


def _outline(island: Island) -> tuple[Array, Array]:
    """The points of the course that an island covers, and its width at each: a teardrop, blunt upstream."""
    count = max(round(island.length * _POINTS), 1)
    part = np.clip(round(island.along * (_POINTS - 1)) - count // 2 + np.arange(count), 0, _POINTS - 1)
    t = (np.arange(count) + 0.5) / count
    profile = np.sqrt(t) * (1 - t) + 0.1
    return part, profile / profile.max()


def _outside(shape: tuple[int, int], xs: Array, zs: Array, radii: Array, margin: float) -> Array:
    """Each cell's distance outside a chain of discs. It is infinite beyond the margin."""
    distance = np.full(shape, np.inf, np.float32)
    columns, rows = (np.arange(side, dtype=np.float32) + 0.5 for side in shape[::-1])
    # Discs an eighth of a radius apart leave a smooth edge, however long or narrow the map is.
    travelled = np.concatenate(([0], np.cumsum(np.hypot(np.diff(xs), np.diff(zs)))))
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / max(radii.min() / 8, 0.5)) + 2)
    for x, z, radius in zip(*(np.interp(stops, travelled, a).tolist() for a in (xs, zs, radii)), strict=True):
        reach = radius + margin + 1
        down, along = (slice(max(int(at - reach), 0), max(int(at + reach) + 1, 0)) for at in (z, x))
        disc = np.sqrt((columns[along] - x) ** 2 + (rows[down, None] - z) ** 2) - radius
        np.minimum(distance[down, along], disc, out=distance[down, along])
    return distance
