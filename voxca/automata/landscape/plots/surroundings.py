"""How a growing tree feels its world: one more channel, which holds obstacles and gloom.

An obstacle stops a tip. Gloom rises with shade and near anything solid, and tips slide down its slope.
"""

import math
from typing import Any

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_WEIGHT
from voxca.automata.landscape.matter.cells import (
    BLOCK,
    OWNER_AT,
    PAGE,
    HostCells,
    brick_at,
    cells_of,
    int64,
    is_inside,
    put_row,
    trait_of,
)
from voxca.automata.landscape.matter.senses import FULL, Daylight, daylight, light_at, shade_of, timber_of
from voxca.automata.landscape.matter.traits import FREE, OPAQUE
from voxca.automata.landscape.plots.sketches import OBSTACLE, OBSTACLES_AT, SIDE, SKETCH
from voxca.compute.jit import inline, serial
from voxca.compute.store.layout import CONSTANT_PAGES
from voxca.core.grid import BRICK, Array, Box, Point, Size

_PUSH = 14.0
_RISE = 0.03
"""Tips that slide together could be held for ever by the faintest push down. This outweighs it."""
_LEAST_GNARL = 0.001
"""A rule with no pull at all may count on its tips never sliding. This much tells it that they can."""
_STRETCH, _GLOOMY = 0.5, 12
"""The share of its drain that a tip is spared, and the least gloom in which it is."""
_HALVING = 28
"""The gloom that each halving of the light adds."""
_NEAR_SOLID = 20
"""The gloom in a block that is opaque."""
_NEAR_CROWN = 112
"""The same for a crown, which is felt from further away. Two that stand side by side part by this."""
_FULL_BLOCK = 24
"""Cells of another tree with which a block counts in full."""
_CROWN_REACH = 4
"""Blocks, on its own level."""
_EDGE = np.array([20, 8, 2, 0])
"""The gloom at the side of the world, and in each block further in."""
_WHOLE_ROW = (1 << BRICK) - 1
_GLOOM = np.array([round(_HALVING * math.log2((FULL + 1) / (light + 1))) for light in range(FULL + 1)])


def sensing(rule: GrowthRule) -> GrowthRule:
    """The rule with the channel, which is its last."""
    if "gnarl" in rule.dials and rule.dials["gnarl"].value == 0 and rule.dials["gnarl"].high >= _LEAST_GNARL:
        rule = rule.with_dials({"gnarl": _LEAST_GNARL})
    data, name = rule.plain(), "surroundings"
    while name in rule.channel_names or any(each.name == name for each in rule.channels):
        name = f"_{name}"
    passes = [{"pass": axis} for axis in "xyz"] if rule.separable else [{}]
    kernels = [{"write": name, "read": name, "taps": [{}]} | each for each in passes]
    steering = []
    for each in data.get("steering", ()):
        if not set(each["channels"]) & set(rule.type_names):  # what is seen does not give way
            x, y, z = each.get("pull", (0, 0, 0))
            pull = [x, _RISE if each.get("together") and y == 0 else y, z]
            each = each | {"pull": pull, "avoid": name, "push": _PUSH}
            stop = [{"weight": -MAX_WEIGHT, "when": [OBSTACLE, OBSTACLE]}]
            kernels += [{"write": tip, "read": name, "taps": stop} | passes[-1] for tip in each["channels"]]
            if not each.get("together"):
                kernels += [_stretching(rule, tip, name) | passes[-1] for tip in each["channels"]]
        steering.append(each)
    return rule.edited(
        channels=[*data["channels"], {"name": name, "hidden": True}],
        kernels=[*data["kernels"], *kernels],
        steering=steering,
    )


def _stretching(rule: GrowthRule, tip: str, name: str) -> dict[str, Any]:
    """In the gloom a shoot stretches: a tip that sums its terms gets back some of what its bias drains."""
    channel = next(each for each in rule.channels if tip == each.name or tip in each.names)
    drain = -max(channel.bias) if channel.keep == "sum" else 0
    tap = {"weight": 0, "add": int(_STRETCH * max(drain, 0)), "when": [_GLOOMY, OBSTACLE - 1]}
    return {"write": tip, "read": name, "taps": [tap]}


@serial
def survey(
    cells: HostCells, number: int, own: Box, level: int, box: Box, skipped: Box
) -> tuple[Array, Array, int]:
    """The channel, in the bricks of a box, for a tree in its `own` box with its foot at y = `level`.

    Returns each brick's low corner and its base, as the store's editing has it; the sketches of those
    that vary; and the best light on the tree.
    """
    parts = cells_of(cells, number, own)
    light, best = daylight(cells, box, parts), 0
    for n in range(len(parts)):
        best = max(best, light_at(light, parts[n, 0], parts[n, 1], parts[n, 2]))
    height, depth, width = light[1].shape
    gloom = np.empty((height, depth, width), np.int32)
    _find_gloom(cells.size, light, level, box, np.empty((1 + depth, width), np.int32), gloom)

    (x0, y0, z0), (x1, y1, z1), (left, bottom, front) = box.low, box.high, skipped.low
    sides = skipped.high[0] - left, skipped.high[1] - bottom, skipped.high[2] - front
    most, count, varied = (x1 - x0) * (y1 - y0) * (z1 - z0) // PAGE, 0, 0
    bricks, sketches = np.empty((most, 4), np.int64), np.empty((most, SKETCH), np.uint8)
    for z in range(z0, z1, BRICK):
        for y in range(y0, y1, BRICK):
            for x in range(x0, x1, BRICK):
                if is_inside(sides, x - left, y - bottom, z - front):
                    continue
                base = OBSTACLE
                if is_inside(cells.size, x, y, z):
                    first = x // BLOCK - light[0][0], y // BLOCK - light[0][1], z // BLOCK - light[0][2]
                    slopes = _sample(gloom, first, sketches[varied])
                    some, every = _mark_obstacles(cells, number, (x, y, z), sketches[varied, OBSTACLES_AT:])
                    if not every:
                        base = -1 if slopes or some else int(sketches[varied, 0])
                count = put_row(bricks, count, x, y, z, CONSTANT_PAGES + varied if base < 0 else base)
                varied += base < 0
    return bricks[:count], sketches[:varied], best


@inline
def _find_gloom(size: Size, daylight: Daylight, level: int, box: Box, scratch: Array, gloom: Array) -> None:
    """Only in the blocks of a box, and those next to them."""
    (left, bottom, front), light, sums = daylight
    height, depth, width = gloom.shape
    x0, x1 = max(box.low[0] // BLOCK - 1 - left, 0), min(box.high[0] // BLOCK + 1 - left, width)
    z0, z1 = max(box.low[2] // BLOCK - 1 - front, 0), min(box.high[2] // BLOCK + 1 - front, depth)
    lowest, darkest = min((level - 1) // BLOCK + 1 - bottom, height - 1), scratch[1:]
    # More light slants in low under a roof than just beneath it, but a tip must not be drawn down to that.
    darkest.fill(0)
    for y in range(height - 1, lowest - 1, -1):
        _blur_crowns(sums[y], z0, z1, scratch[0], gloom[y])
        for z in range(z0, z1):
            along = _edge_gloom(front + z, size[2])
            row, darks, lights, totals = gloom[y, z], darkest[z], light[y, z], sums[y, z]
            for block in range(x0, x1):
                x, across = np.uint64(block), _edge_gloom(left + block, size[0])
                shade, dark = shade_of(totals[x]), darks[x]
                if shade < OPAQUE:
                    dark = darks[x] = max(dark, _GLOOM[np.uint64(lights[x])])
                elif y and shade_of(sums[y - 1, z, x]) < OPAQUE:
                    dark = max(dark, _GLOOM[light[y - 1, z, x]])
                near = (shade * _NEAR_SOLID + row[x] * _NEAR_CROWN) // OPAQUE
                row[x] = min(dark + near + across + along, OBSTACLE - 1)
    for y in range(lowest):  # the ground that it stands on does not push it
        for z in range(z0, z1):
            for block in range(x0, x1):
                gloom[y, z, block] = gloom[lowest, z, block]


@inline
def _edge_gloom(block: int, side: int) -> int:
    return _EDGE[np.uint64(min(block, (side - 1) // BLOCK - block, len(_EDGE) - 1))]


@inline
def _blur_crowns(sums: Array, first: int, last: int, row: Array, blurred: Array) -> None:
    """A mean, over one level, of how full of timber the blocks are. It is found from the `first` z up to the
    `last`. Past an end, the last block stands in."""
    depth, width = sums.shape
    blurred.fill(0)
    anywhere = False
    for z in range(first - _CROWN_REACH, last + _CROWN_REACH):
        totals, found = sums[min(max(z, 0), depth - 1)], 0
        for x in range(width):
            found |= timber_of(totals[x])
        if not found:
            continue
        anywhere = True
        row.fill(0)
        for x in range(-_CROWN_REACH, width + _CROWN_REACH):
            timber = timber_of(totals[np.uint64(min(max(x, 0), width - 1))])
            if timber:
                crown = min(timber * OPAQUE // _FULL_BLOCK, OPAQUE)
                for to in range(max(x - _CROWN_REACH, 0), min(x + _CROWN_REACH + 1, width)):
                    row[np.uint64(to)] += crown * (_CROWN_REACH + 1 - abs(to - x))
        for to in range(max(z - _CROWN_REACH, first), min(z + _CROWN_REACH + 1, last)):
            other, weight = blurred[to], np.int32(_CROWN_REACH + 1 - abs(to - z))
            for x in range(width):
                other[x] += weight * row[x]
    for z in range(first, last if anywhere else first):
        for x in range(width):
            blurred[z, x] = np.uint32(blurred[z, x]) // np.uint32((_CROWN_REACH + 1) ** 4)


@inline
def _sample(gloom: Array, first: Point, sketch: Array) -> bool:
    """The blocks of a brick, and those round it. Returns whether they differ."""
    (height, depth, width), differ = gloom.shape, False
    for row in range(SIDE * SIDE):
        y = min(max(first[1] + row % SIDE - 1, 0), height - 1)
        blocks = gloom[y, min(max(first[2] + row // SIDE - 1, 0), depth - 1)]
        for x in range(SIDE):
            sketch[row * SIDE + x] = blocks[np.uint64(min(max(first[0] + x - 1, 0), width - 1))]
            differ |= sketch[row * SIDE + x] != sketch[0]
    return differ


@inline
def _mark_obstacles(cells: HostCells, number: int, corner: Point, bits: Array) -> tuple[bool, bool]:
    """Returns whether any cell of a brick is one, and whether all are. Those past the world's edge are."""
    (x, y, z), (width, height, depth) = corner, cells.size
    page, some, every = int64(cells.table[brick_at(cells.size, x, y, z)]), 0, _WHOLE_ROW
    beyond = _WHOLE_ROW << min(width - x, BRICK) & _WHOLE_ROW
    for row in range(BRICK * BRICK):
        mask = beyond if y + row % BRICK < height and z + row // BRICK < depth else _WHOLE_ROW
        if page:
            mask |= _obstacles_in(cells, number, np.uint64(page * PAGE + row * BRICK))
        bits[2 * row], bits[2 * row + 1] = mask & 255, mask >> 8
        some, every = some | mask, every & mask
    return some != 0, every == _WHOLE_ROW


@inline
def _obstacles_in(cells: HostCells, number: int, first: np.uint64) -> int:
    """A bit for each cell of a row. Most rows are all alike, and need one look."""
    mask = differs = 0
    for at in range(BRICK):
        differs |= cells.words[first + np.uint64(at)] ^ cells.words[first]
    for at in range(BRICK if differs else 1):
        word = int64(cells.words[first + np.uint64(at)])
        owner = word >> OWNER_AT
        mask |= ((owner != number) & ((owner != 0) | (trait_of(cells, word) & FREE == 0))) << at
    return mask if differs else mask * _WHOLE_ROW
