"""A solid made of larger cells, with the same outline."""

from dataclasses import replace

import numpy as np

from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, brick_counts
from voxca.formats.disk import require_memory
from voxca.formats.mesh.faces import surface
from voxca.formats.solid import Solid

_BYTES_PER_CELL = 160
_HIDDEN_VOTE = 1e-3
"""A hidden cell's say in the look of its block, where a face that shows has 1."""


def coarsened(solid: Solid, factor: int) -> Solid:
    """Blocks of `factor` cells a side become one cell each. The solid is a cropped one."""
    require_memory(_BYTES_PER_CELL * sum(len(each) for _, each in solid.cells.cells()), "a level of detail")
    points, values = map(np.concatenate, zip(*solid.cells.cells(), strict=True))
    # The foot is put in the middle of a block, so that a thin trunk is not shared out among four.
    shift = np.round(factor / 2 - np.array(solid.pivot)).astype(int) % factor * (1, 0, 1)
    width, height, depth = (-(-(solid.extent + shift) // factor)).tolist()
    sides = (width, height, depth)

    def blocks_of(cells: Array) -> Array:
        return np.ravel_multi_index(tuple(((cells + shift) // factor).T), sides)

    keys, block = np.unique(blocks_of(points), return_inverse=True)
    places = np.stack(np.unravel_index(keys, sides), axis=1)
    kept = _kept(points + shift, block, places, factor)

    shown = surface(solid.cells, np.arange(256, dtype=np.uint8), solid.clear, False)
    values = _usual_skins(solid, np.bincount(shown.groups, minlength=256))[values]
    voters = np.concatenate([block, np.searchsorted(keys, blocks_of(shown.cells))])
    votes, choice = np.unique(voters * 256 + np.concatenate([values, shown.groups]), return_inverse=True)
    weights = np.bincount(choice, np.repeat([_HIDDEN_VOTE, 1], [len(block), len(shown.groups)]))
    looks = votes[_best_of_each(votes // 256, weights)] % 256

    cells = _scattered(places[kept], looks[kept], brick_counts(sides))
    x, y, z = ((solid.pivot + shift) / factor).tolist()
    return replace(solid, cells=cells, extent=sides, pivot=(x, y, z), cell_side=factor)


def _usual_skins(solid: Solid, faces: Array) -> Array:
    """For each value, that of its material which shows most. Heartwood that a level lays bare gets bark."""
    skins = np.arange(256)
    for value, kind in enumerate(solid.kinds):
        alike = [other for other, each in enumerate(solid.kinds) if each.material == kind.material]
        skins[value] = max([value, *alike], key=faces.__getitem__)
    return skins


def _kept(points: Array, block: Array, places: Array, factor: int) -> Array:
    """Which blocks stay: those that are mostly full, and those that the outline from some side needs."""
    within, count = points % factor, len(places)
    views = [(1, 2), (0, 2), (0, 1)]
    pixels = [within[:, u] * factor + within[:, v] for u, v in views]
    covers = np.array([_covered(block, pixel, factor, count) for pixel in pixels])
    fullness = np.bincount(block) / factor**3
    kept = fullness >= 0.5
    outlines = []
    for (u, v), pixel in zip(views, pixels, strict=True):
        lines, line = np.unique(places[:, u] * (places[:, v].max() + 1) + places[:, v], return_inverse=True)
        outlines.append((line, _covered(line[block], pixel, factor, len(lines))[line]))
    # Of the blocks on a line of sight, the best is a full one that sticks out of no other outline.
    merit = np.min([share for _, share in outlines], axis=0) + np.median(covers, axis=0) + fullness
    every_layer = (places[:, 1], np.ones(count))  # so that a thin trunk stays whole
    for line, share in [*outlines, every_layer]:
        best = _best_of_each(line, merit + 4 * kept)
        kept[best[share[best] >= 0.5]] = True
    return kept


def _covered(owners: Array, pixels: Array, factor: int, count: int) -> Array:
    """For each owner, the share of its `factor` squared pixels that its cells cover."""
    return np.bincount(np.unique(owners * factor**2 + pixels) // factor**2, minlength=count) / factor**2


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
