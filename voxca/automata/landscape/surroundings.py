"""How a growing tree feels its world: one more channel, which holds obstacles and gloom.

An obstacle stops a tip. Gloom rises with shade and near anything solid, and tips slide down its slope.
"""

import functools
import math
from typing import Any

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_WEIGHT
from voxca.automata.landscape.land import BLOCK, Land
from voxca.automata.landscape.paged import Pages
from voxca.automata.landscape.senses import FULL, Daylight
from voxca.automata.landscape.traits import FREE, OPAQUE
from voxca.compute.jit import inline, serial
from voxca.compute.store.cubes import CUBE
from voxca.core.grid import BRICK, Array, Size

OBSTACLE = 255
_SIDE = BRICK // BLOCK + 2
"""The blocks of a brick along one axis, and one more at each end."""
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


def surroundings(land: Land, light: Daylight, number: int, level: int, corners: Array) -> Array:
    """The channel's cells for a tree whose foot is at y = `level`, in the bricks with these low corners."""
    gloom, solid = _GLOOM[light.light], light.shade == OPAQUE
    # More light slants in low under a roof than just beneath it, but a tip must not be drawn down to that.
    gloom = np.maximum.accumulate((gloom * ~solid)[::-1])[::-1]
    gloom[1:] = np.where(solid[1:], gloom[:-1], gloom[1:])
    crowns = np.minimum(light.timber * OPAQUE // _FULL_BLOCK, OPAQUE)
    near = light.shade * _NEAR_SOLID + _blurred(crowns) * _NEAR_CROWN
    gloom = np.minimum(gloom + near // OPAQUE + _edges(land, light), OBSTACLE - 1)
    above = min((level - 1) // BLOCK + 1 - light.corner[1], len(gloom) - 1)
    gloom[:above] = gloom[above]  # the ground that it stands on does not push it
    cubes = np.zeros((len(corners), BRICK**3), np.uint8)
    rows, planes = np.empty((_SIDE * _SIDE, BRICK), np.int32), np.empty((_SIDE, BRICK**2), np.int32)
    _blend(gloom, corners // BLOCK - light.corner, rows, planes, cubes)
    _mark_obstacles(cubes, corners, land.codes.cells, land.owners.cells, land.traits, number, land.size)
    return cubes.reshape(-1, *CUBE)


def _edges(land: Land, light: Daylight) -> Array:
    """[z, x]: gloom that turns tips back from the sides of the world, which would cut them off."""
    _, depth, width = light.light.shape
    x, z = (light.corner[axis] + np.arange(count) for axis, count in ((0, width), (2, depth)))
    inward = [np.minimum(at, (side - 1) // BLOCK - at) for at, side in ((x, land.size[0]), (z, land.size[2]))]
    return _EDGE.take(inward[0], mode="clip") + _EDGE.take(inward[1], mode="clip")[:, None]


def _blurred(values: Array) -> Array:
    """A mean over the blocks on the same level, up to four away. Floats hold these sums exactly."""
    _, depth, width = values.shape
    return (_weights(depth) @ values.astype(np.float32) @ _weights(width).T).astype(np.int32) // 5**4


@functools.cache
def _weights(count: int) -> Array:
    """[to, from], along one axis. Past an end, the last block stands in."""
    weights, rows = np.zeros((count, count), np.float32), np.arange(count)
    for away in range(-4, 5):
        weights[rows, (rows + away).clip(0, count - 1)] += 5 - abs(away)
    return weights


@inline
def _between(cell: int) -> tuple[int, int]:
    """For a cell of a brick: the block before it, counted from the one before the brick; and how far past
    that block's middle it is, in eighths."""
    return (cell + BLOCK // 2) // BLOCK, 2 * ((cell + BLOCK // 2) % BLOCK) + 1


@serial
def _blend(gloom: Array, firsts: Array, rows: Array, planes: Array, cubes: Array) -> None:
    """Blends between the middles of blocks: along x into rows, along y into planes, and along z."""
    height, depth, width = gloom.shape
    for n in range(len(firsts)):
        any_gloom = 0
        for row in range(_SIDE * _SIDE):
            y = min(max(firsts[n, 1] + row % _SIDE - 1, 0), height - 1)
            z = min(max(firsts[n, 2] + row // _SIDE - 1, 0), depth - 1)
            for x in range(BRICK):
                at, past = _between(x)
                before = gloom[y, z, min(max(firsts[n, 0] + at - 1, 0), width - 1)]
                after = gloom[y, z, min(max(firsts[n, 0] + at, 0), width - 1)]
                rows[row, x] = before * (8 - past) + after * past
                any_gloom |= before | after
        if any_gloom:
            for line in range(_SIDE * BRICK):
                at, past = _between(line % BRICK)
                row, plane = line // BRICK * _SIDE + at, planes[line // BRICK, line % BRICK * BRICK :]
                for x in range(BRICK):
                    plane[x] = rows[row, x] * (8 - past) + rows[row + 1, x] * past
            for z in range(BRICK):
                at, past = _between(z)
                cube, near, far = cubes[n, z * BRICK**2 :], planes[at], planes[at + 1]
                for cell in range(BRICK**2):
                    cube[cell] = (near[cell] * (8 - past) + far[cell] * past) >> 9


@serial
def _mark_obstacles(
    cubes: Array, corners: Array, codes: Pages, owners: Pages, traits: Array, number: int, size: Size
) -> None:
    for n in range(len(cubes)):
        x, y, z, cube = corners[n, 0], corners[n, 1], corners[n, 2], cubes[n]
        if min(x, y, z) < 0 or max(x - size[0], y - size[1], z - size[2]) > -BRICK:
            for at in range(BRICK**3):
                past = max(x + (at & 15) - size[0], y + (at >> 4 & 15) - size[1], z + (at >> 8) - size[2])
                if min(x, y, z) < 0 or past >= 0:
                    cube[at] = OBSTACLE
        if 0 <= x < size[0] and 0 <= y < size[1] and 0 <= z < size[2]:
            matter, owned = codes[0][z >> 4, y >> 4, x >> 4], owners[0][z >> 4, y >> 4, x >> 4]
            for at in range(BRICK**3 if matter or owned else 0):
                owner = owners[1][owned, at]
                if owner != number and (owner or not traits[codes[1][matter, at]] & FREE):
                    cube[at] = OBSTACLE
