"""Finds what a cut has parted from the ground. It runs on the host, whatever the back end."""

from collections.abc import Sequence

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.compute.jit import inline, serial
from voxca.compute.store.marks import with_neighbours
from voxca.core.bricks import Bricks, clear_overhang
from voxca.core.grid import BRICK, Array
from voxca.core.mask import Mask

AIR, LEAF, WOOD, HELD, LOOSE = range(5)
_CELLS = BRICK**3
_AHEAD = 3
"""The air this near to a loose piece is cleared with it, since leaves may be about to grow there."""


def budding_channels(rule: GrowthRule) -> list[int]:
    """The hidden channels that lead to wood, but for any that the eraser writes, or that fills space."""
    eraser = rule.brush(rule.type_names[0])
    hidden = {n for n in range(len(rule.type_names), len(eraser)) if not (eraser[n] or rule.background[n])}
    feeds = {(tap.read, tap.write) for each in rule.passes for tap in each.taps if tap.raises}
    woody = {n for n, material in enumerate(rule.type_materials) if material not in ("air", "leaf")}
    while more := {read for read, write in feeds if write in woody} & (hidden - woody):
        woody |= more
    return sorted(woody & hidden)


def loose_cells(
    types: Bricks, budding: Sequence[Bricks], materials: tuple[str, ...], cut: Mask, ground: set[int]
) -> Mask:
    """The wood beside a cut that no longer reaches a layer of the `ground`, and the leaves that it bears.

    A cell counts as wood too where any field of `budding` is not 0, since a tip runs ahead of its wood.
    """
    bricks = with_neighbours(types.size, np.union1d(types.occupied(), cut.bricks))
    kinds = np.array([{"air": AIR, "leaf": LEAF}.get(material, WOOD) for material in materials], np.uint8)
    blocks = kinds[types.blocks(bricks)]
    for field in budding:
        held = np.flatnonzero(np.isin(bricks, field.occupied()))
        blocks[held] = np.where(field.blocks(bricks[held]), WOOD, blocks[held])
    cells = np.pad(blocks, [(0, 0), *((0, BRICK - side) for side in blocks.shape[1:])])

    rows, *within = np.nonzero(cut.cells)
    erased = np.ravel_multi_index((np.searchsorted(bricks, cut.bricks)[rows], *within), cells.shape)
    places = np.stack(np.unravel_index(bricks, types.grid), axis=1)
    on_ground = np.isin(places[:, 1, None] * BRICK + np.arange(BRICK), list(ground))
    rooted = np.flatnonzero((cells == WOOD) & on_ground[:, None, :, None])
    _sort_out(cells.reshape(-1), _beside(types.grid, bricks, places), rooted, erased)

    loose = cells == LOOSE
    clear_overhang(loose, bricks, types.size)
    some = loose.any(axis=(1, 2, 3))
    return Mask(types.size, bricks[some], loose[some])


def _beside(grid: tuple[int, ...], bricks: Array, places: Array) -> Array:
    """For each brick and face, the row of the brick beyond, or -1."""
    beyond = places[:, None] + np.repeat(np.eye(3, dtype=int), 2, axis=0) * np.tile([[-1], [1]], (3, 1))
    numbers = np.ravel_multi_index(tuple(beyond.T), grid, mode="clip").T
    rows = np.searchsorted(bricks, numbers).clip(max=len(bricks) - 1)
    return np.where((bricks[rows] == numbers) & (numbers != bricks[:, None]), rows, -1)


@inline
def _across(beside: Array, cell: int, face: int) -> int:
    """The cell beyond a face, or -1."""
    stride, way = BRICK ** (2 - face // 2), face % 2 * 2 - 1
    if 0 <= cell // stride % BRICK + way < BRICK:
        return cell + way * stride
    row = beside[cell // _CELLS, face]
    return row * _CELLS + cell % _CELLS - way * (BRICK - 1) * stride if row >= 0 else -1


@inline
def _spread(cells: Array, beside: Array, queue: Array, first: int, last: int, end: int, through: int) -> int:
    """Gives the marks of some queued cells to their neighbours of one kind. Returns the queue's new end."""
    for place in range(first, last):
        for face in range(6):
            other = _across(beside, queue[place], face)
            if other >= 0 and cells[other] == through:
                cells[other], queue[end] = cells[queue[place]], other
                end += 1
    return end


@inline
def _flood(cells: Array, beside: Array, queue: Array, first: int, end: int, through: int) -> int:
    while first < end:
        first, end = end, _spread(cells, beside, queue, first, end, end, through)
    return end


@serial
def _sort_out(cells: Array, beside: Array, rooted: Array, erased: Array) -> None:
    queue = np.empty(len(cells), np.int64)  # its pages are claimed only as it fills
    for place, cell in enumerate(rooted):
        cells[cell], queue[place] = HELD, cell
    held = _flood(cells, beside, queue, 0, len(rooted), WOOD)
    for place, cell in enumerate(erased):
        cells[cell], queue[held + place] = LOOSE, cell
    start = held + len(erased)
    wood = _flood(cells, beside, queue, held, start, WOOD)
    # Each leaf goes with the nearest wood. Those beside the cut that no wood reaches are loose too.
    end = _spread(cells, beside, queue, 0, held, wood, LEAF)
    end = _flood(cells, beside, queue, wood, _spread(cells, beside, queue, start, wood, end, LEAF), LEAF)
    end = _flood(cells, beside, queue, end, _spread(cells, beside, queue, held, start, end, LEAF), LEAF)
    first, last = start, wood
    for _ in range(_AHEAD):
        first, last = end, _spread(cells, beside, queue, first, last, end, AIR)
        end = last
    for cell in erased:
        cells[cell] = AIR  # the cut keeps what the eraser wrote
