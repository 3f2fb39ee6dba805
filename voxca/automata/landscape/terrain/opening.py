"""Draws a landscape's opening land, a tile at a time, so that the cost follows its surface."""

import itertools
import operator
from collections.abc import Iterator

import numpy as np

from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.terrain import hills, props
from voxca.automata.landscape.terrain.columns import Columns, highest_round
from voxca.automata.landscape.terrain.grass import grass_on
from voxca.automata.sandbox.cell import STONE, WATER
from voxca.automata.sandbox.scene import painter
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Box, Point, Size, ceil_div

_TILE = 4 * BRICK
_STEEP = 3
"""Ground that drops so far from one column to the next is bare rock."""


def draw(rule: LandscapeRule, size: Size, seed: int) -> Bricks:
    """The matter's kind in each cell."""
    land = hills.shaped(rule, size, seed)
    rock = _dress(rule, land, seed)
    tap = np.full((1, 1, 1), rule.type_names.index("tap"), np.uint8)
    placed = [*props.placed(rule, land, size), *((at, tap) for at in land.taps)]
    pieces = [(_box_of(at, cells).clipped(size), at, cells) for at, cells in placed]
    paint, soil = painter(rule.matter, size, seed), np.uint8(rule.type_names.index("soil"))
    floors = np.zeros((ceil_div(size[2], BRICK), 1, ceil_div(size[0], BRICK)), int)

    def tile(area: Box, shaped: bool) -> tuple[Point, Array]:
        (x0, _, z0), (x1, _, z1) = area
        heights, levels, tops, stone = (
            each[z0:z1, None, x0:x1] for each in (land.heights, land.levels, land.tops, rock)
        )
        boxes = [piece for piece in pieces if _meet(piece[0], area)]
        low = min([int(stone.min()), *(box.low[1] for box, _, _ in boxes)])
        high = max([int(heights.max()), int(levels.max()), *(box.high[1] for box, _, _ in boxes)])
        low, high = (0, size[1]) if shaped else (low // BRICK * BRICK, ceil_div(high, BRICK) * BRICK)
        floors[z0 // BRICK : ceil_div(z1, BRICK), :, x0 // BRICK : ceil_div(x1, BRICK)] = low // BRICK

        y = np.arange(low, min(high, size[1]), dtype=np.int32)[:, None]
        kinds = (y < levels) * np.uint8(WATER)
        for kind, below in ((tops, heights), (soil, heights - 1), (np.uint8(STONE), stone)):
            np.copyto(kinds, kind, where=y < below)
        if shaped:
            paint(kinds, low, z0)
        for _, at, cells in boxes:
            _stamp(kinds, np.subtract(at, (x0, low, z0)), cells)
        return (x0, low, z0), kinds

    cells = Bricks.of_tiles(size[::-1], np.uint8(0), itertools.starmap(tile, _areas(rule, size)))
    cells.fill.reshape(cells.grid)[np.arange(cells.grid[1])[:, None] < floors] = STONE
    return cells


def _dress(rule: LandscapeRule, land: Columns, seed: int) -> Array:
    """Gives every column its top. Returns the height of the rock, over which soil thins with the slope."""
    kind, heights, soil = rule.type_names.index, land.heights, rule.scene.soil
    drop = heights + highest_round(-heights)
    bare = (drop >= _STEEP) | (land.tops == STONE) | (soil == 0)
    shore = heights <= highest_round(np.where(land.levels > heights, land.levels, 0))
    choices = {
        "stone": bare,
        "mud": land.levels > heights + 2,
        "gravel": shore,
    }
    tops = np.select(
        list(choices.values()),
        list(map(np.uint8, map(kind, choices))),
        grass_on(rule, seed, heights),
    )
    land.tops = np.where(land.tops > 0, land.tops, tops)
    return (heights - np.where(bare, 1, (soil - drop // 2).clip(1))).clip(0)


def _areas(rule: LandscapeRule, size: Size) -> Iterator[tuple[Box, bool]]:
    """Tiles that cover the world, and whether shapes reach each. Those that they do are as wide as it."""
    width, height, depth = size
    spans = [(min(shape.depth) * depth - 1, max(shape.depth) * depth + 1) for shape in rule.scene.shapes]
    for front in range(0, depth, _TILE):
        shaped = any(start < front + _TILE and front < end for start, end in spans)
        across, along = (width, BRICK) if shaped else (_TILE, _TILE)
        for z, x in itertools.product(
            range(front, min(front + _TILE, depth), along), range(0, width, across)
        ):
            yield Box((x, 0, z), (x + across, height, z + along)).clipped(size), shaped


def _box_of(at: Point, cells: Array) -> Box:
    depth, height, width = cells.shape
    return Box(at, (at[0] + width, at[1] + height, at[2] + depth))


def _meet(one: Box, other: Box) -> bool:
    return all(map(operator.lt, map(max, one.low, other.low), map(min, one.high, other.high)))


def _stamp(kinds: Array, at: Array, cells: Array) -> None:
    """Writes the cells that are not air, as far as they lie within `kinds`."""
    low, high = at[::-1].clip(0, kinds.shape), (at[::-1] + cells.shape).clip(0, kinds.shape)
    part = cells[tuple(map(slice, low - at[::-1], high - at[::-1]))]
    np.copyto(kinds[tuple(map(slice, low, high))], part, where=part > 0)
