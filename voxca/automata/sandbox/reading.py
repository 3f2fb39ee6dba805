"""Reads a whole sandbox, at a cost that follows what it holds."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.cell import AIR
from voxca.automata.sandbox.fields import Coder, mass_of
from voxca.automata.sandbox.packed import kinds_of
from voxca.automata.sandbox.storage import Cells
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.grid import BRICK, Array


def derive(cells: Cells, function: Callable[[Array], Mapping[str, Array]]) -> dict[str, Bricks]:
    """Some fields of the whole world, by a function that gives them for any array of words."""
    kinds, detailed, shape = cells.kinds(), cells.detailed(), cells.size[::-1]
    depth, height, width = brick_shape(shape)
    tables = function(cells.table.fresh(np.arange(256) * cells.table.inert))
    plain = np.flatnonzero(~np.isin(kinds.index, detailed))
    fills = {name: table[kinds.fill] for name, table in tables.items()}
    parts: dict[str, list[tuple[Array, Array]]] = {name: [] for name in tables}

    def add(name: str, bricks: Array, blocks: Array) -> None:
        fills[name][bricks] = blocks[:, 0, 0, 0]
        varied = (blocks != blocks[:, :1, :1, :1]).any(axis=(1, 2, 3))
        parts[name].append((bricks[varied], blocks[varied]))

    for name, table in tables.items():
        add(name, kinds.index[:0], table[kinds.data[:0]])
        for rows in cells.batches(plain) if table.any() else ():
            add(name, kinds.index[rows], table[kinds.data[rows]])
    for bricks in cells.batches(detailed):
        for name, blocks in function(cells.read(bricks)[:, :, :depth, :height, :width]).items():
            add(name, bricks, blocks)
    return {name: _joined(shape, fills[name], parts.pop(name)) for name in tables}


def census(cells: Cells, coder: Coder) -> tuple[Array, Array]:
    """The number of cells of each type, and the mass of each kind of liquid that is not burning."""
    counts, masses = np.zeros(256, np.int64), np.zeros(256)
    kinds, detailed = cells.kinds(), cells.detailed()
    plain = np.setdiff1d(kinds.occupied(), detailed)
    paged = np.isin(plain, kinds.index)
    np.add.at(counts, coder.type_of[kinds.fill[plain[~paged]]], BRICK**3)
    for bricks in cells.batches(plain[paged]):
        counts += np.bincount(coder.type_of[kinds.blocks(bricks)].ravel(), minlength=256)
    for bricks in cells.batches(detailed):
        words = cells.read(bricks)
        counts += np.bincount(coder.types(words).ravel(), minlength=256)
        liquid = words[:, words[0] & (cell.PHASE_BITS | cell.BURNING) == cell.LIQUID]
        masses += np.bincount(kinds_of(liquid), mass_of(liquid), 256)
    counts[AIR] = math.prod(cells.size) - counts[1:].sum()
    return counts, masses


def _joined(shape: tuple[int, ...], fill: Array, parts: list[tuple[Array, Array]]) -> Bricks:
    """Empties `parts` as it goes, so that the blocks are never held twice."""
    index = np.sort(np.concatenate([bricks for bricks, _ in parts])).astype(np.int32)
    data = np.empty((len(index), *brick_shape(shape)), fill.dtype)
    while parts:
        bricks, blocks = parts.pop()
        data[np.searchsorted(index, bricks)] = blocks
    return Bricks(shape, fill if fill.any() else Bricks.zeros(shape, fill.dtype).fill, index, data)
