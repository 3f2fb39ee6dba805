"""The cells of the channel that holds a mould: its walls, and where leaves may not creep."""

import functools
import itertools

import numpy as np

from voxca.automata.growth.mould import BARE, WALL, Mould
from voxca.compute.hashing import hash_pair
from voxca.core.bricks import Bricks
from voxca.core.grid import Array, Size
from voxca.core.mask import Mask

_BARE_SHARE = 0.05
"""Of the outline, from the bottom up: here the trunk is left to show."""
_CLUMP = 7
"""Cells from one clump of the surface to the next."""
_DEEPEST = 3
"""Of the hollows between clumps."""
_POCKET = 27
"""Leaves do not creep into fewer cells than this among the hollows, where they might be left floating."""


@functools.lru_cache(maxsize=1)
def walls_of(mould: Mould, size: Size, seed: int) -> Bricks:
    """The channel's cells at the start."""
    from voxca.automata.growth.cpu.pieces import pieces_of  # numba is slow to load

    shape = mould.unpacked()
    values = np.where(shape, np.uint8(0), np.uint8(WALL))
    outline = np.cumsum(shape.any(axis=0).sum(axis=1))
    foot = np.s_[:, : np.searchsorted(outline, _BARE_SHARE * outline[-1])]
    values[foot][shape[foot]] = BARE
    values[_hollows(shape, seed)] = BARE
    for x, _, z in mould.seedlings:  # a way up for the leaves, should every tip meet a wall down here
        way = values[z, : foot[1].stop + _DEEPEST, x]
        way[way == BARE] = 0
    pieces, _ = pieces_of(values == 0)
    values[(np.bincount(pieces.ravel()) < _POCKET)[pieces] & shape] = BARE
    return Bricks.pack(values).moved(mould.shift(size), size, WALL)


def within(mask: Mask, walls: Bricks) -> Mask:
    """Without the cells that are walls."""
    blocks, cells = walls.blocks(mask.bricks), mask.cells.copy()
    cells[:, *map(slice, blocks.shape[1:])] &= blocks != WALL
    some = cells.any(axis=(1, 2, 3))
    return Mask(mask.size, mask.bricks[some], cells[some])


def _hollows(shape: Array, seed: int) -> tuple[Array, ...]:
    """Cells near the surface that creeping leaves spare, so that they lie in ragged clumps."""
    depth, inner = np.zeros(shape.shape, np.uint8), shape
    for layer in range(1, _DEEPEST + 1):
        deeper = _eroded(inner)
        depth[inner & ~deeper & ~_eroded(~deeper, True)] = layer  # a part with no core keeps all its cells
        inner = deeper
    cells = np.argwhere(depth)
    nearest = np.full(len(cells), 3 * _CLUMP**2)
    for corner in itertools.product((0, 1), repeat=3):
        lattice = (cells + _CLUMP // 2) // _CLUMP + corner
        jitter = (_hash(lattice, seed)[:, None] >> (0, 8, 16) & 255) * _CLUMP >> 8
        nearest = np.minimum(nearest, (((lattice - 1) * _CLUMP + jitter - cells) ** 2).sum(axis=1))
    ragged = nearest + _hash(cells, seed) % _CLUMP
    return tuple(cells[ragged > 6 + _CLUMP * depth[*cells.T].astype(int)].T)


def _eroded(cells: Array, beyond: bool = False) -> Array:
    """Those whose six neighbours are set too."""
    padded, result = np.pad(cells, 1, constant_values=beyond), cells.copy()
    for axis, start in itertools.product(range(3), (0, 2)):
        result &= padded[
            tuple(slice(start, start - 2 or None) if a == axis else slice(1, -1) for a in range(3))
        ]
    return result


def _hash(cells: Array, seed: int) -> Array:
    return hash_pair(hash_pair(hash_pair(seed, cells[:, 0]), cells[:, 1]), cells[:, 2])
