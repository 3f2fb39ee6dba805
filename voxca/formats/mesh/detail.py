"""A solid made of larger cells, with the same outline. Each stands for a *block* of the solid's own cells."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Box, Size, brick_counts, ceil_div
from voxca.formats.disk import require_memory
from voxca.formats.mesh.faces import Quads, surface
from voxca.formats.solid import Solid

_TILE = 64
"""About the side of the cubes that are surveyed at a time."""
_BYTES_PER_BLOCK = 200


class _Blocks(NamedTuple):
    """The blocks that hold any cell, in the order of their x, y and z."""

    places: Array
    counts: Array
    """Of solid cells."""
    samples: Array
    """The value of one of those."""
    along_x: Array
    """A bit for each line of cells along x, set if any of them is solid."""
    along_y: Array
    along_z: Array


def ever_coarser(solid: Solid) -> Iterator[Solid]:
    """From blocks of 2 cells a side, until one block holds it all. The solid is a cropped one."""
    shown, factor = surface(solid.cells, np.arange(256, dtype=np.uint8), solid.clear, merge=False), 1
    while factor < max(solid.extent):
        factor += 1 + factor // 6
        yield _coarsened(solid, shown, factor)


def _coarsened(solid: Solid, shown: Quads, factor: int) -> Solid:
    # The foot is put in the middle of a block, so that a thin trunk is not shared out among four.
    shift = np.round(factor / 2 - np.array(solid.pivot)).astype(int) % factor * (1, 0, 1)
    width, height, depth = (ceil_div(side, factor) for side in (solid.extent + shift).tolist())
    sides = (width, height, depth)
    blocks = _survey(solid, factor, shift, sides)
    # A block takes the look of most of its faces. One that has none may be laid bare, and gets a skin.
    looks = _usual_skins(solid, np.bincount(shown.groups, minlength=256))[blocks.samples]
    keys, voters = (_numbers(each, sides) for each in (blocks.places, (shown.cells + shift) // factor))
    votes, tally = np.unique(np.searchsorted(keys, voters) * 256 + shown.groups, return_counts=True)
    winners, values = np.divmod(votes[_best_of_each(votes // 256, tally)], 256)
    looks[winners] = values
    kept = _kept(blocks, factor)
    cells = _scattered(blocks.places[kept], looks[kept], brick_counts(sides))
    x, y, z = ((solid.pivot + shift) / factor).tolist()
    return replace(solid, cells=cells, extent=sides, pivot=(x, y, z), cell_side=factor)


def _numbers(places: Array, sides: Size) -> Array:
    return np.ravel_multi_index(tuple(places.T), sides)


def _survey(solid: Solid, factor: int, shift: Array, sides: Size) -> _Blocks:
    """A tile at a time, so that its memory follows the blocks and not the cells."""
    block = np.minimum(factor, solid.extent + shift)
    counts = np.minimum(ceil_div(_TILE, factor), sides)
    tile, bricks = block * counts, solid.cells.occupied()
    most_blocks = len(bricks) * (BRICK / factor + 1) ** 3
    require_memory(int(_BYTES_PER_BLOCK * most_blocks) + 4 * math.prod(tile.tolist()), "a level of detail")
    # No tile is smaller than a brick, unless it spans the solid. So a brick's corners find all that it is in.
    corners = solid.cells.origins(bricks)[:, None] + (BRICK - 1) * np.argwhere(np.ones((2, 2, 2)))
    within = np.minimum(corners.reshape(-1, 3), np.subtract(solid.extent, 1))
    parts = []
    for place in np.unique((within + shift) // tile, axis=0):
        low = place * tile - shift
        cells = solid.cells.region(Box(tuple(low.tolist()), tuple((low + tile).tolist())))
        parts.append(_blocks_in(cells, block, place * counts))
    blocks = _Blocks(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(_numbers(blocks.places, sides))
    return _Blocks(*(each[order] for each in blocks))


def _blocks_in(cells: Array, block: Array, first: Array) -> _Blocks:
    """Of a tile [z, y, x], whose blocks have these sides (x, y, z), and start from the place `first`."""
    (nx, ny, nz), (width, height, depth) = cells.shape[::-1] // block, block
    by_block = cells.reshape(nz, depth, ny, height, nx, width).transpose(1, 3, 5, 4, 2, 0)
    values = by_block.reshape(-1, nx * ny * nz)  # [cell of a block, block]
    used = np.flatnonzero(values.max(axis=0))
    values = values[:, used]
    solid = values != 0
    cubes = solid.reshape(depth, height, width, len(used))
    outlines = (np.packbits(np.concatenate(cubes.any(axis=axis)), axis=0).T for axis in (2, 1, 0))
    places = np.stack(np.unravel_index(used, (nx, ny, nz)), axis=1) + first
    return _Blocks(places, solid.sum(axis=0), values[solid.argmax(axis=0), np.arange(len(used))], *outlines)


def _usual_skins(solid: Solid, faces: Array) -> Array:
    """For each value, that of its material which shows most. Heartwood that a level lays bare gets bark."""
    skins = np.arange(256)
    for value, kind in enumerate(solid.kinds):
        alike = [other for other, each in enumerate(solid.kinds) if each.material == kind.material]
        skins[value] = max([value, *alike], key=faces.__getitem__)
    return skins


def _kept(blocks: _Blocks, factor: int) -> Array:
    """Which blocks stay: those that are mostly full, and those that the outline from some side needs."""

    def covered(bits: Array) -> Array:
        return np.bitwise_count(bits).sum(axis=1) / factor**2

    places, fullness = blocks.places, blocks.counts / factor**3
    views = [((1, 2), blocks.along_x), ((0, 2), blocks.along_y), ((0, 1), blocks.along_z)]
    outlines = []
    for (u, v), bits in views:
        lines, line = np.unique(places[:, u] * (places[:, v].max() + 1) + places[:, v], return_inverse=True)
        joined = np.zeros((len(lines), bits.shape[1]), np.uint8)
        np.bitwise_or.at(joined, line, bits)
        outlines.append((line, covered(joined)[line]))
    # Of the blocks on a line of sight, the best is a full one that sticks out of no other outline.
    own_cover = np.median([covered(bits) for _, bits in views], axis=0)
    merit = np.min([share for _, share in outlines], axis=0) + own_cover + fullness
    kept = fullness >= 0.5
    every_layer = (places[:, 1], np.ones(len(places)))  # so that a thin trunk stays whole
    for line, share in [*outlines, every_layer]:
        best = _best_of_each(line, merit + 4 * kept)
        kept[best[share[best] >= 0.5]] = True
    return kept


def _best_of_each(owners: Array, scores: Array) -> Array:
    """The index of each owner's highest score, by owner."""
    order = np.lexsort((-scores, owners))
    return order[np.flatnonzero(np.diff(owners[order], prepend=-1))]


def _scattered(points: Array, values: Array, counts: tuple[int, int, int]) -> Bricks:
    empty = Bricks.zeros(tuple(BRICK * count for count in counts[::-1]), np.uint8)
    places, within = np.divmod(points.T[::-1], BRICK)
    index, rows = np.unique(np.ravel_multi_index(places, empty.grid), return_inverse=True)
    data = np.zeros((len(index), BRICK, BRICK, BRICK), np.uint8)
    data[rows, *within] = values
    return replace(empty, index=index.astype(np.int32), data=data)
