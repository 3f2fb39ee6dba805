"""Assembles a MagicaVoxel scene into one still world."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from voxca.automata.model.rule import ModelRule
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Size, brick_counts, size_text
from voxca.core.rule import MAX_SIDE
from voxca.core.snapshot import Snapshot
from voxca.formats import vox_chunks
from voxca.formats.disk import require_memory, warn
from voxca.formats.vox_chunks import FRAME_KEY, MAX_FLUX, Contents, VoxModel, damaged

_UPRIGHT = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
"""A quarter turn about x, from z up to y up."""
_BYTES_PER_BRICK = 16
"""Of the tables in which a world has an entry even for an empty brick."""
_BATCH = 2**15
"""Voxels placed at a time, which bounds the temporary arrays."""
_DEEPEST = 200
_MOST_NODES = 60_000
"""In the scene graph, counting a node each time that it is used."""
_MOST_VOXELS = 2**30
_MOST_REPEATED = 2**25
"""By how many the voxels may outnumber the world's cells, which happens where models overlap."""


class _Placed(NamedTuple):
    model: VoxModel
    rotation: Array
    translation: Array

    def cells(self, points: Array) -> Array:
        """floor(R (v + 0.5 - size // 2) + t), without leaving the integers."""
        axes, signs = np.abs(self.rotation).argmax(axis=1), self.rotation.sum(axis=1)
        return (points - self.model.size // 2)[:, axes] * signs - (signs < 0) + self.translation


def read(data: bytes) -> Snapshot:
    """The world is the smallest box that holds the visible voxels, and colour i is type i."""
    contents = vox_chunks.parse(data)
    placed = _placements(contents)
    framed = 0 in contents.nodes and FRAME_KEY in contents.nodes[0].attributes
    low, size = _bounds(contents, placed, framed)
    voxels = sum(len(each.model.voxels) for each in placed)
    if voxels > min(_MOST_VOXELS, math.prod(size) + _MOST_REPEATED):
        raise VoxcaError(f"its repeated models add up to {voxels:,} voxels; export a smaller part")

    types = _assemble(placed, low, size)
    seen = np.zeros(256, bool)
    seen[types.data] = True
    used = np.flatnonzero(seen[1:]) + 1
    colours = [f"#{colour.hex()}" for colour in contents.palette[: used.max(initial=1)]]
    palette = {"colours": colours, "brushes": used.tolist() or None, "finishes": _finishes(contents, used)}
    rule = ModelRule.parse({"scene": {"size": size}} | palette)
    if contents.animated or (len(contents.models) > 1 and not contents.nodes):
        warn("it is an animation, and only its first frame was opened")
    return Snapshot(rule, size, rule.scene.seed, 0, {"types": types})


def _finishes(contents: Contents, used: Array) -> list[dict[str, Any]] | None:
    """The glow and glass of the colours in use. A material may hold settings that its type ignores."""
    finishes, plain = [], set()
    for colour in used.tolist():
        material = contents.materials.get(colour, {})
        kind = material.get("_type", "_diffuse")
        emission = transparency = 0.0
        if kind in ("_emit", "_blend"):
            strength = _setting(material, 1, "_emit", *["_weight"] * (kind == "_emit"))
            emission = strength * 2 ** _setting(material, MAX_FLUX, "_flux")
        if kind in ("_glass", "_blend"):
            transparency = _setting(material, 1, "_trans", "_alpha", *["_weight"] * (kind == "_glass"))
        if emission or transparency:
            finishes.append({"type": colour, "emission": emission, "transparency": transparency})
        if kind in ("_metal", "_media", "_cloud"):
            plain.add("metal" if kind == "_metal" else "cloud")
    if plain:
        warn(f"its {' and '.join(sorted(plain))} materials were opened as plain colours")
    return finishes or None


def _setting(material: dict[str, str], most: float, *keys: str) -> float:
    """The first of `keys` that a material has, from 0 to `most`. MagicaVoxel's releases differ."""
    text = next((material[key] for key in keys if key in material), "0")
    try:
        return min(most, max(0.0, float(text)))
    except ValueError:
        raise damaged(f"a material has {text!r:.20} where a number belongs") from None


def _placements(contents: Contents) -> list[_Placed]:
    origin = np.zeros(3, np.int64)
    if not contents.nodes:  # several models with no scene are the frames of an animation
        return [_Placed(model, _UPRIGHT, origin) for model in contents.models[:1]]
    _count_nodes(contents, 0, (), {})
    return list(_walk(contents, 0, _UPRIGHT, origin))


def _count_nodes(
    contents: Contents, key: int, above: tuple[int, ...], counts: dict[int, tuple[int, int]]
) -> None:
    """Records the nodes and the levels under each node, visiting it once, so that `_walk` is known to end."""
    if key in counts:
        return
    if key in above:
        raise damaged(f"its scene graph has a cycle through node {key}")
    if key not in contents.nodes:
        raise damaged(f"its scene graph has no node {key}")
    children = contents.nodes[key].children if len(above) < _DEEPEST else ()
    for child in children:
        _count_nodes(contents, child, (*above, key), counts)
    nodes = 1 + sum(counts[child][0] for child in children)
    levels = 1 + max((counts[child][1] for child in children), default=0)
    if nodes > _MOST_NODES or len(above) + levels > _DEEPEST:
        raise VoxcaError(
            f"its scene graph expands past {_MOST_NODES:,} nodes or {_DEEPEST} levels; export a smaller part"
        )
    counts[key] = nodes, levels


def _walk(contents: Contents, key: int, rotation: Array, translation: Array) -> Iterator[_Placed]:
    node = contents.nodes[key]
    if node.attributes.get("_hidden") == "1" or node.layer in contents.hidden_layers:
        return
    if node.frame:
        turn, shift = _transform(node.frame, key)
        rotation, translation = rotation @ turn, rotation @ shift + translation
    if node.model is not None:
        if node.model not in range(len(contents.models)):
            raise damaged(f"node {key} shows model {node.model}, which is missing")
        yield _Placed(contents.models[node.model], rotation, translation)
    for child in node.children:
        yield from _walk(contents, child, rotation, translation)


def _transform(frame: dict[str, str], key: int) -> tuple[Array, Array]:
    try:
        shift = np.array([int(word) for word in frame.get("_t", "0 0 0").split()], np.int32).reshape(3)
        bits = int(frame.get("_r", "4"))
        columns = [bits & 3, bits >> 2 & 3]
        (last,) = {0, 1, 2}.difference(columns)
    except (ValueError, OverflowError):
        raise damaged(f"node {key} has an impossible position or rotation") from None
    turn = np.zeros((3, 3), np.int64)
    turn[range(3), [*columns, last]] = [-1 if bits >> bit & 1 else 1 for bit in (4, 5, 6)]
    return turn, shift


def _bounds(contents: Contents, placed: list[_Placed], framed: bool) -> tuple[Array, Size]:
    """The world's lowest corner and its size, found without visiting a repeated model's voxels twice."""
    solid = {id(model): _corners(model) for model in contents.models if len(model.voxels)}
    framed = framed or not any(id(each.model) in solid for each in placed)
    boxes = {id(m): np.array([(0, 0, 0), m.size - 1]) for m in contents.models} if framed else solid
    corners = [each.cells(boxes[id(each.model)]) for each in placed if id(each.model) in boxes]
    if not corners:
        raise VoxcaError("it has no visible model; unhide one and export it again")
    points = np.concatenate(corners)
    width, height, depth = (np.ptp(points, axis=0) + 1).tolist()
    size = width, height, depth
    if max(size) > MAX_SIDE:
        raise VoxcaError(f"its models span {size_text(size)} cells, over {MAX_SIDE} a side; move them closer")
    require_memory(_BYTES_PER_BRICK * math.prod(brick_counts(size)), f"this {size_text(size)} model")
    return points.min(axis=0), size


def _corners(model: VoxModel) -> Array:
    corners = np.array([model.voxels[:, :3].min(axis=0), model.voxels[:, :3].max(axis=0)], np.int64)
    if (corners[1] >= model.size).any():
        raise damaged("a voxel lies outside its model")
    return corners


def _assemble(placed: list[_Placed], low: Array, size: Size) -> Bricks:
    """Straight into bricks: models far apart span a box that is nearly all empty."""
    counts = brick_counts(size)

    def scattered() -> Iterator[tuple[Array, Array, Array]]:
        for each in placed:
            for start in range(0, len(each.model.voxels), _BATCH):
                batch = each.model.voxels[start : start + _BATCH]
                voxels = batch[batch[:, 3] > 0]
                bricks, within = np.divmod(each.cells(voxels[:, :3]) - low, BRICK)
                yield bricks @ (1, counts[0], counts[0] * counts[1]), within, voxels[:, 3]

    occupied = np.zeros(math.prod(counts), bool)
    for bricks, _, _ in scattered():
        occupied[bricks] = True
    index = np.flatnonzero(occupied).astype(np.int32)
    require_memory(len(index) * BRICK**3, f"this {size_text(size)} model")
    data = np.zeros((len(index), *brick_shape(size[::-1])), np.uint8)
    for bricks, within, colours in scattered():
        data[np.searchsorted(index, bricks), within[:, 2], within[:, 1], within[:, 0]] = colours
    return Bricks(size[::-1], np.zeros(len(occupied), np.uint8), index, data)
