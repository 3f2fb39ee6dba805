"""Draws a scene's shapes, and caves, at any size."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from voxca.automata.life.evolve import evolve
from voxca.automata.sandbox.rule import SandboxRule, SceneShape
from voxca.compute.hashing import hash_pair
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Size, ceil_div

_ROWS = 4 * BRICK
_CAVE_STONE = 0.45
_CAVE_SPAN = {True: 72, False: 28}
"""Cells of noise across a flat world's height, and a deep one's, so that caves grow with the world."""


def draw(rule: SandboxRule, size: Size, seed: int) -> Bricks:
    """The type of each cell. It is worked out a tile at a time, so that no array spans the world."""
    width, height, depth = size
    paint = painter(rule, size, seed)

    def tile(bottom: int, front: int) -> Array:
        types = np.zeros((min(BRICK, depth - front), min(_ROWS, height - bottom), width), np.uint8)
        paint(types, bottom, front)
        return types

    corners = itertools.product(range(0, height, _ROWS), range(0, depth if rule.scene.shapes else 0, BRICK))
    return Bricks.of_tiles(size[::-1], np.uint8(0), (((0, y, z), tile(y, z)) for y, z in corners))


def painter(rule: SandboxRule, size: Size, seed: int) -> Callable[[Array, int, int], None]:
    """What draws the shapes over some cells as wide as the world, given their lowest y and z."""
    width, _, depth = size
    shapes = [(shape, hash_pair(seed, index)) for index, shape in enumerate(rule.scene.shapes)]
    outlines = [caves(size, salt) if shape.shape == "caves" else None for shape, salt in shapes]

    def paint(types: Array, bottom: int, front: int) -> None:
        layers, rows = front + np.arange(types.shape[0]), bottom + np.arange(types.shape[1])
        for (shape, salt), outline in zip(shapes, outlines, strict=True):
            deep = _depth_offsets(shape, depth)[layers]
            if deep.min() > 1 or not (inside := _inside(shape, size, rows, deep)).any():
                continue
            if outline is not None:
                inside = inside & outline[np.ix_(layers, rows)]
            if shape.scatter < 1:
                inside = inside & _scatter(layers, rows, width, shape.scatter, salt)
            if shape.over is not None:
                inside = inside & (np.array(rule.kinds) == shape.over)[types]
            np.copyto(types, rule.type_names.index(shape.material), where=inside)

    return paint


def caves(size: Size, seed: int) -> Array:
    """Where the stone is: coarse noise, smoothed by birth and death limits each time it is enlarged."""
    flat = size[2] == 1
    zoom = 2 ** max(round(math.log2(size[1] / _CAVE_SPAN[flat])), 0)
    survive, birth = (range(4, 9), range(5, 9)) if flat else (range(13, 27), range(14, 27))
    depth, height, width = (ceil_div(side, zoom) for side in size[::-1])
    stone = _scatter(np.arange(depth), np.arange(height), width, _CAVE_STONE, seed)
    stone = evolve(stone, range(survive[0] - 1, survive.stop), birth, 2, True)  # thickens the rock
    stone = evolve(stone, survive, birth, 3, True)
    while zoom > 1:
        zoom //= 2
        for axis, side in enumerate(size[::-1]):
            stone = stone.take(np.arange(ceil_div(side, zoom)) // 2, axis)
        depth, height, width = stone.shape
        stone ^= _scatter(np.arange(depth), np.arange(height), width, 0.12, hash_pair(seed, zoom))
        stone = evolve(stone, survive, birth, 3, True)
    return stone


def _scatter(layers: Array, rows: Array, width: int, share: float, seed: int) -> Array:
    places = rows[:, None] * width + np.arange(width)
    return np.stack([hash_pair(hash_pair(seed, z), places) < share * 2**32 for z in layers.tolist()])


def _depth_offsets(shape: SceneShape, depth: int) -> Array:
    """[z, 1, 1]. A flat world is the cut through the middle."""
    if depth == 1:
        return np.full((1, 1, 1), 0 if min(shape.depth) <= 0.5 <= max(shape.depth) else 2)
    return _offset(np.arange(depth)[:, None, None] + 0.5, min(shape.depth) * depth, max(shape.depth) * depth)


def _inside(shape: SceneShape, size: Size, rows: Array, deep: Array) -> Array:
    """A mask that broadcasts to [z, y, x]."""
    width, height, _ = size
    y, x = rows[:, None] + 0.5, np.arange(width) + 0.5
    points = np.array(shape.points) * (width, height)
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    across, up = _offset(x, left, right), _offset(y, bottom, top)
    if shape.shape == "ball":
        return across**2 + up**2 <= 1 - deep**2
    if shape.shape == "line":
        outline = _near_line(x, y, points, max(shape.width * height / 2, 0.75))
    elif shape.shape == "polygon":
        outline = _in_polygon(x, y, points)
    else:
        outline = (across <= 1) & (up <= 1)
    return outline & (deep <= 1)


def _offset(centres: Array, low: float, high: float) -> Array:
    """0 midway and 1 at either end. Nothing is thinner than a cell, so that a small world's walls hold."""
    return abs(centres - (low + high) / 2) / max((high - low) / 2, 0.5)


def _near_line(x: Array, y: Array, points: Array, radius: float) -> Array:
    near = np.zeros(np.broadcast_shapes(x.shape, y.shape), bool)
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        dx, dy = x1 - x0, y1 - y0
        along = np.clip(((x - x0) * dx + (y - y0) * dy) / max(dx * dx + dy * dy, 1e-9), 0, 1)
        near |= (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2 <= radius**2
    return near


def _in_polygon(x: Array, y: Array, points: Array) -> Array:
    inside = np.zeros(np.broadcast_shapes(x.shape, y.shape), bool)
    for (x0, y0), (x1, y1) in itertools.pairwise([*points, points[0]]):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
