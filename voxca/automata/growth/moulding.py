"""Rewrites a tree's rule so that it grows inside a shape, and fills it.

One more channel holds the shape. Its walls stop every other channel and push the tips away. The species
branches as it would, sized to the shape; leaves then creep on into what is left.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from voxca.automata.growth.cpu.pieces import pieces_of
from voxca.automata.growth.mould import CHANNEL, CREEP, MAX_SIDE, WALL, Mould
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_CHANNELS, MAX_WEIGHT
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, size_text

_PUSH = 0.6
"""Beside a wall this outweighs any lean."""
_RISE = 0.03
"""Tips that slide together could be held for ever by the faintest push down. This outweighs it."""
_FACES = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]]
_OVERSHOOT = 1.15
"""The crown is aimed a little past the shape, so that it presses against it."""
_STOUT = 0.6
"""A shape whose mean width is this share of its height has room for a trunk of the usual girth."""
_THINNEST = 0.3
"""A slender shape may need wood that is this share of the least girth."""
_STEPS_A_CELL = 2
"""Of creeping leaves."""


def moulded(rule: GrowthRule, shape: Array, kept: Collection[str]) -> GrowthRule:
    """`shape` is booleans [z, y, x]. The dials of size are fitted to it, but for those `kept`."""
    _check(rule, shape)
    pieces, furthest = pieces_of(shape)
    mould, size = Mould.of(shape, _feet(pieces)), list(shape.shape[::-1])
    rule = _fitted(rule, shape, kept)
    data = rule.plain()
    if rule.scene.mould is None:
        data |= _with_walls(rule, data)
    steps = rule.scene.steps + _STEPS_A_CELL * furthest
    data["scene"] |= {"size": size, "extent": size, "steps": steps, "mould": mould.model_dump(mode="json")}
    return rule.edited(**data)


def _check(rule: GrowthRule, shape: Array) -> None:
    if rule.separable or "leaf" not in rule.type_materials:
        raise VoxcaError("only a tree with leaves can grow inside a shape; choose one, such as maple")
    if rule.scene.mould is None and (
        CHANNEL in rule.channel_names or len(rule.channel_names) == MAX_CHANNELS
    ):
        raise VoxcaError(
            f"a shape needs one more channel, called '{CHANNEL}'; remove or rename one of the rule's"
        )
    if max(shape.shape) > MAX_SIDE:
        raise VoxcaError(f"the shape is {size_text(shape.shape[::-1])}; keep each side within {MAX_SIDE}")
    if not shape.any():
        raise VoxcaError("the shape is empty, so nothing can grow inside it; choose another")


def _feet(pieces: Array) -> list[list[int]]:
    """In the lowest layer of each piece, the cell (x, y, z) that is most nearly under its middle."""
    z, y, x = np.nonzero(pieces)
    piece = pieces[z, y, x] - 1
    counts = np.bincount(piece)
    astray = np.sum([(along - (np.bincount(piece, along) / counts)[piece]) ** 2 for along in (x, z)], axis=0)
    first = np.lexsort((astray, y, piece))[np.cumsum(counts) - counts]
    return np.stack([x[first], y[first], z[first]], axis=1).tolist()


def _fitted(rule: GrowthRule, shape: Array, kept: Collection[str]) -> GrowthRule:
    def turned(rule: GrowthRule, name: str, value: float) -> GrowthRule:
        dial = rule.dials.get(name)
        if dial is None or name in kept:
            return rule
        return rule.with_dials({name: round(min(max(value, dial.low), dial.high), 2)})

    depth, height, width = (np.ptp(np.flatnonzero(shape.any(axes))) + 1 for axes in ((1, 2), (0, 2), (0, 1)))
    rule = turned(rule, "height", float(height))
    if "spread" in rule.dials and rule.scene.extent and rule.scene.mould is None:
        wanted = _OVERSHOOT * float(max(width, depth)) / rule.scene.extent[0]
        rule = turned(rule, "spread", rule.dials["spread"].value * wanted)
    if "girth" in rule.dials and "girth" not in kept:  # so that wood does not take up a slender shape
        dials = rule.plain()["dials"]
        dials["girth"]["low"] *= _THINNEST if rule.scene.mould is None else 1
        rule = rule.edited(dials=dials)
        rule = turned(rule, "girth", min(float(np.count_nonzero(shape) / height) ** 0.5 / height / _STOUT, 1))
    return rule


def _with_walls(rule: GrowthRule, data: dict[str, Any]) -> dict[str, Any]:
    leaf = next(channel.name for channel in rule.visible[1:] if channel.made_of == "leaf")
    # A tree that cannot be made bare may meet a wall before it has a leaf, so its wood starts the creep too.
    starts = [leaf] if "foliage" in rule.dials else rule.type_names[1:]
    walls = [
        _kernel(each.name, CHANNEL, {"weight": -MAX_WEIGHT, "when": [WALL, WALL]}) for each in rule.channels
    ]
    # What is visible must not slide, since it might slide into a wall.
    steered = [each for each in data.get("steering", ()) if not set(each["channels"]) & set(rule.type_names)]
    creep = [
        *(_kernel(CHANNEL, name, {"to": _FACES, "weight": 0, "add": CREEP}) for name in starts),
        _kernel(CHANNEL, CHANNEL, {}),
        _kernel(leaf, CHANNEL, {"weight": 0, "add": _leaf_term(rule, leaf), "when": [CREEP, CREEP]}),
    ]
    return {
        "channels": [*data["channels"], {"name": CHANNEL, "hidden": True, "keep": "max"}],
        "kernels": [*data["kernels"], *walls, *creep],
        "steering": [_avoiding(each) for each in steered],
    }


def _avoiding(steering: dict[str, Any]) -> dict[str, Any]:
    x, y, z = steering.get("pull", (0, 0, 0))
    rise = _RISE if steering.get("together") and y == 0 else y
    return steering | {"pull": [x, rise, z], "avoid": CHANNEL, "push": _PUSH}


def _kernel(write: str, read: str, tap: dict[str, Any]) -> dict[str, Any]:
    return {"write": write, "read": read, "taps": [tap]}


def _leaf_term(rule: GrowthRule, leaf: str) -> float:
    """The least that makes a leaf. In a max channel, more would spread further."""
    channel = next(each for each in rule.visible if each.name == leaf)
    return (1 if channel.keep == "max" else 254) - float(channel.bias[0])
