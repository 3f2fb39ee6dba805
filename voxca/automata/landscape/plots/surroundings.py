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
    BLOCKS,
    OWNER_AT,
    PAGE,
    HostCells,
    brick_at,
    cells_of,
    int64,
    is_inside,
    put_row,
    spread_out,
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
    _find_gloom(cells.size, light, level, np.empty((2, depth, width), np.int32), gloom)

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
                    obstacles = _mark_obstacles(cells, number, (x, y, z), sketches[varied, OBSTACLES_AT:])
                    if obstacles < PAGE:
                        base = -1 if slopes or obstacles else int(sketches[varied, 0])
                count = put_row(bricks, count, x, y, z, CONSTANT_PAGES + varied if base < 0 else base)
                varied += base < 0
    return bricks[:count], sketches[:varied], best


@inline
def _find_gloom(size: Size, daylight: Daylight, level: int, planes: Array, gloom: Array) -> None:
    (left, bottom, front), light, sums = daylight
    height, depth, width = gloom.shape
    lowest, darkest = min((level - 1) // BLOCK + 1 - bottom, height - 1), planes[1]
    # More light slants in low under a roof than just beneath it, but a tip must not be drawn down to that.
    darkest.fill(0)
    for y in range(height - 1, lowest - 1, -1):
        _blur_crowns(sums[y], planes[0], gloom[y])
        for z in range(depth):
            along = _EDGE[min(front + z, (size[2] - 1) // BLOCK - front - z, len(_EDGE) - 1)]
            for x in range(width):
                across = _EDGE[min(left + x, (size[0] - 1) // BLOCK - left - x, len(_EDGE) - 1)]
                shade = shade_of(sums[y, z, x])
                if shade < OPAQUE:
                    dark = darkest[z, x] = max(darkest[z, x], _GLOOM[light[y, z, x]])
                elif y and shade_of(sums[y - 1, z, x]) < OPAQUE:
                    dark = max(darkest[z, x], _GLOOM[light[y - 1, z, x]])
                else:
                    dark = darkest[z, x]
                near = (shade * _NEAR_SOLID + gloom[y, z, x] * _NEAR_CROWN) // OPAQUE
                gloom[y, z, x] = min(dark + near + across + along, OBSTACLE - 1)
    for y in range(lowest):  # the ground that it stands on does not push it
        for z in range(depth):
            for x in range(width):
                gloom[y, z, x] = gloom[lowest, z, x]


@inline
def _blur_crowns(sums: Array, across: Array, blurred: Array) -> None:
    """A mean, over one level, of how full of timber the blocks are. Past an end, the last block stands in."""
    depth, width = sums.shape
    across.fill(0)
    for z in range(depth):
        for x in range(-_CROWN_REACH, width + _CROWN_REACH):
            timber = timber_of(sums[z, min(max(x, 0), width - 1)])
            if timber:
                crown = min(timber * OPAQUE // _FULL_BLOCK, OPAQUE)
                for to in range(max(x - _CROWN_REACH, 0), min(x + _CROWN_REACH + 1, width)):
                    across[z, to] += crown * (_CROWN_REACH + 1 - abs(to - x))
    for z in range(depth):
        row = blurred[z]
        row.fill(0)
        for away in range(-_CROWN_REACH, _CROWN_REACH + 1):
            other, weight = across[min(max(z + away, 0), depth - 1)], _CROWN_REACH + 1 - abs(away)
            for x in range(width):
                row[x] += weight * other[x]
        for x in range(width):
            row[x] //= (_CROWN_REACH + 1) ** 4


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
def _mark_obstacles(cells: HostCells, number: int, corner: Point, bits: Array) -> int:
    """Returns how many there are. Past the world's edge, a page holds air."""
    (x, y, z), (width, height, depth), count = corner, cells.size, 0
    bits.fill(0)
    if max(x - width, y - height, z - depth) > -BRICK:
        for at in range(PAGE):
            if not is_inside(cells.size, x + (at & 15), y + (at >> 4 & 15), z + (at >> 8)):
                bits[at >> 3] |= 1 << (at & 7)
                count += 1
    page = int64(cells.table[brick_at(cells.size, x, y, z)])
    words = cells.words[page * PAGE :]
    for block in range(BLOCKS):
        first = spread_out(block) << np.uint64(2)
        for cell in range(BLOCK**3 if cells.sums[page * BLOCKS + block] else 0):
            place = int64(first + spread_out(cell))
            owner = words[place] >> OWNER_AT
            blocked = (owner != number) & ((owner != 0) | (trait_of(cells, words[place]) & FREE == 0))
            bits[place >> 3] |= blocked << (place & 7)
            count += blocked
    return count
