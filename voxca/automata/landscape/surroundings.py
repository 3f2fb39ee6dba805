"""How a growing tree feels its world: one more channel, which holds obstacles and gloom.

An obstacle stops a tip. Gloom rises with shade and near anything solid, and tips slide down its slope.
"""

import math

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_WEIGHT
from voxca.automata.landscape.land import BLOCK, Land
from voxca.automata.landscape.paged import Cells
from voxca.automata.landscape.senses import FULL, Daylight
from voxca.automata.landscape.traits import FREE, OPAQUE
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Size

OBSTACLE = 255
_PUSH = 4.0
_RISE = 0.03
"""Tips that slide together could be held for ever by the faintest push down. This outweighs it."""
_LEAST_GNARL = 0.001
"""A rule with no pull at all may count on its tips never sliding. This much tells it that they can."""
_HALVING = 28
"""The gloom that each halving of the light adds."""
_NEAR_SOLID = 40
"""The gloom in a block that is opaque."""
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
        steering.append(each)
    return rule.edited(
        channels=[*data["channels"], {"name": name, "hidden": True}],
        kernels=[*data["kernels"], *kernels],
        steering=steering,
    )


def surroundings(land: Land, light: Daylight, number: int, level: int, corners: Array) -> Array:
    """The channel's cells for a tree whose foot is at y = `level`, in the bricks with these low corners."""
    gloom = np.minimum(_GLOOM[light.light] + light.shade * _NEAR_SOLID // OPAQUE, OBSTACLE - 1)
    if level:  # the ground that it stands on does not push it
        gloom[: (level - 1) // BLOCK + 1 - light.corner[1]] = gloom[
            min((level - 1) // BLOCK + 1 - light.corner[1], len(gloom) - 1)
        ]
    cubes = _smoothed(gloom, corners // BLOCK - light.corner)
    _mark_obstacles(cubes, corners, land.codes.cells, land.owners.cells, land.traits, number, land.size)
    return cubes


@inline
def _between(cell: int) -> tuple[int, int]:
    """For a cell of a brick: the block before it, counted from the one before the brick; and how far past
    that block's middle it is, in eighths."""
    return (cell + BLOCK // 2) // BLOCK, 2 * ((cell + BLOCK // 2) % BLOCK) + 1


@serial
def _smoothed(gloom: Array, firsts: Array) -> Array:
    """Blends between the middles of blocks, an axis at a time. `firsts` are each brick's first block."""
    side = BRICK // BLOCK + 2
    cubes = np.zeros((len(firsts), BRICK, BRICK, BRICK), np.uint8)
    blocks = np.empty((side, side, side), np.int32)
    rows, planes = np.empty((side, side, BRICK), np.int32), np.empty((side, BRICK * BRICK), np.int32)
    height, depth, width = gloom.shape
    for n in range(len(firsts)):
        for z, y, x in np.ndindex(side, side, side):
            blocks[z, y, x] = gloom[
                min(max(firsts[n, 1] + y - 1, 0), height - 1),
                min(max(firsts[n, 2] + z - 1, 0), depth - 1),
                min(max(firsts[n, 0] + x - 1, 0), width - 1),
            ]
        if not blocks.any():
            continue
        for z, y, x in np.ndindex(side, side, BRICK):
            at, past = _between(x)
            rows[z, y, x] = blocks[z, y, at] * (8 - past) + blocks[z, y, at + 1] * past
        for z, y in np.ndindex(side, BRICK):
            at, past = _between(y)
            for x in range(BRICK):
                planes[z, BRICK * y + x] = rows[z, at, x] * (8 - past) + rows[z, at + 1, x] * past
        for z in range(BRICK):
            at, past = _between(z)
            plane, before, after = cubes[n, z].reshape(-1), planes[at], planes[at + 1]
            for cell in range(BRICK * BRICK):
                plane[cell] = (before[cell] * (8 - past) + after[cell] * past) >> 9
    return cubes


@serial
def _mark_obstacles(
    cubes: Array, corners: Array, codes: Cells, owners: Cells, traits: Array, number: int, size: Size
) -> None:
    for n in range(len(cubes)):
        x, y, z = corners[n]
        if not (0 <= x < size[0] and 0 <= y < size[1] and 0 <= z < size[2]):
            cubes[n] = OBSTACLE
            continue
        place = z // BRICK, y // BRICK, x // BRICK
        if codes[0][place] or owners[0][place]:
            cube = cubes[n].reshape(-1)
            matter, owned = codes[1][codes[0][place]].reshape(-1), owners[1][owners[0][place]].reshape(-1)
            for at in range(BRICK**3):
                if owned[at] != number and (owned[at] or not traits[matter[at]] & FREE):
                    cube[at] = OBSTACLE
        cubes[n, size[2] - z :] = cubes[n, :, size[1] - y :] = cubes[n, :, :, size[0] - x :] = OBSTACLE
