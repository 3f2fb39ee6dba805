"""Which bricks have a page of their own, and which are awake. Every back end shares this."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from voxca.automata.growth.engine import BACKGROUND, SHARED_PAGES, WINNER, Engine
from voxca.automata.growth.taps import Pass
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.grid import BRICK, Array, Box, brick_counts

_BATCH = 1024
"""Bricks moved to or from the back end at a time."""
_CUBE = (BRICK, BRICK, BRICK)


class Pages:
    def __init__(self, engine: Engine, passes: tuple[Pass, ...]) -> None:
        self._engine, self._passes = engine, passes
        self._shape = engine.size[::-1]
        self._grid = brick_counts(engine.size)[::-1]
        self.table = np.full(math.prod(self._grid), BACKGROUND, np.int32)
        """Each brick's page."""
        self.background = np.zeros(engine.channels, np.uint8)
        self.awake: Array = np.zeros(0, np.int32)
        self._mapped: tuple[Array, Array] = (self.awake, self.awake)
        engine.set_passes(passes)
        engine.grow(SHARED_PAGES)
        self._free: Array = np.zeros(0, np.int32)

    @property
    def resident(self) -> Array:
        return np.flatnonzero(self.table != BACKGROUND)

    def step(self, fused: bool) -> None:
        if self._mapped[0] is not self.awake:
            self._mapped = self.awake, self._own(self.awake)
        self.awake = self._engine.step(*self._mapped, fused)

    def set_passes(self, passes: tuple[Pass, ...]) -> None:
        awake = self._unsettled(self.table != BACKGROUND, self.background, passes)
        self._reserve(len(awake) + SHARED_PAGES)
        self._engine.set_passes(passes)
        self._passes, self.awake = passes, awake

    def expect(self, box: Box) -> None:
        """Makes room ahead for what will grow in a box, if there is plenty: a pool is slow to enlarge."""
        count = math.prod(side + 1 for side in brick_counts(box.size))
        if count < self._engine.most_pages() // 4:
            self._reserve(count)

    def load(self, channels: Sequence[Bricks]) -> None:
        """Replaces the whole state."""
        background = np.array([_commonest_fill(channel) for channel in channels], np.uint8)
        if background[: self._engine.visible].argmax() != 0:
            background[:] = 0  # the type volume is air wherever there is no page
        wanted = self._overhanging() & bool(background.any())
        for channel, value in zip(channels, background, strict=True):
            wanted |= channel.fill != value
            wanted[channel.index] = True
        awake = self._unsettled(wanted, background, self._passes)
        self._reserve(len(awake) + SHARED_PAGES)

        emptied = np.flatnonzero((self.table != BACKGROUND) & ~wanted)
        self.background, self.awake = background, awake
        self.table[:] = BACKGROUND
        self._free = np.arange(SHARED_PAGES, self._engine.capacity, dtype=np.int32)
        self._engine.set_background(background)
        self._engine.show(emptied, self.table[emptied], self._engine.types, WINNER)
        d, h, w = brick_shape(self._shape)
        for bricks in _batches(np.flatnonzero(wanted)):
            cells = np.zeros((len(bricks), len(channels), *_CUBE), np.uint8)
            for number, channel in enumerate(channels):
                cells[:, number, :d, :h, :w] = channel.blocks(bricks)
            self._clear_overhang(bricks, cells)
            self._engine.write(bricks, self._own(bricks), cells)

    def store(self) -> list[Bricks]:
        """The whole state, a channel at a time."""
        d, h, w = brick_shape(self._shape)
        fills = np.repeat(self.background[:, None], len(self.table), axis=1)
        indices = [[np.zeros(0, np.int32)] for _ in fills]
        blocks = [[np.zeros((0, d, h, w), np.uint8)] for _ in fills]
        for bricks in _batches(self.resident):
            cells = self._engine.read(self.table[bricks])[..., :d, :h, :w]
            fills[:, bricks] = cells[..., 0, 0, 0].T
            varied = cells.min(axis=(2, 3, 4)) != cells.max(axis=(2, 3, 4))
            for channel, chosen in enumerate(varied.T):
                indices[channel].append(bricks[chosen].astype(np.int32))
                blocks[channel].append(cells[chosen, channel])
        return [
            Bricks(self._shape, fill, np.concatenate(index), np.concatenate(data))
            for fill, index, data in zip(fills, indices, blocks, strict=True)
        ]

    def paint(self, box: Box, mask: Array, values: Sequence[int]) -> None:
        """Sets every channel of the masked cells of a box that lies within the world."""
        low, high = np.array(box.low[::-1]), np.array(box.high[::-1])
        aligned = np.pad(mask, list(zip(low % BRICK, -high % BRICK, strict=True)))
        if not aligned.any():
            return
        nz, ny, nx = (side // BRICK for side in aligned.shape)
        masks = aligned.reshape(nz, BRICK, ny, BRICK, nx, BRICK).transpose(0, 2, 4, 1, 3, 5)
        touched = masks.any(axis=(3, 4, 5))
        all_bricks = np.ravel_multi_index(tuple((np.argwhere(touched) + low // BRICK).T), self._grid)
        changed = np.zeros(len(self.table), bool)
        changed[all_bricks] = True
        self.awake = np.union1d(self.awake, np.flatnonzero(self._spread(changed))).astype(np.int32)
        self._make_room(int(np.count_nonzero(self.table[all_bricks] == BACKGROUND)))
        for bricks, chosen in zip(_batches(all_bricks), _batches(masks[touched]), strict=True):
            cells = self._engine.read(self.table[bricks])
            np.copyto(cells, np.array(values, np.uint8)[:, None, None, None], where=chosen[:, None])
            self._engine.write(bricks, self._own(bricks), cells)

    def _own(self, bricks: Array) -> Array:
        """The pages of some bricks, after giving one to each that had none."""
        pages = self.table[bricks]
        (fresh,) = (pages == BACKGROUND).nonzero()
        if len(fresh):
            self._make_room(len(fresh))
            pages[fresh], self._free = self._free[: len(fresh)], self._free[len(fresh) :]
            self.table[bricks[fresh]] = pages[fresh]
        return pages

    def _make_room(self, count: int) -> None:
        if count <= len(self._free):
            return
        if len(self._passes) == 1:  # between passes, a blank brick can hold what its neighbours need
            blank = self._engine.drop_blank(np.setdiff1d(self.resident, self.awake, assume_unique=True))
            self._free = np.concatenate([self._free, self.table[blank]])
            self.table[blank] = BACKGROUND
        needed = self._engine.capacity - len(self._free) + count
        if needed > 0.8 * self._engine.capacity:
            self._reserve(needed, spare=needed // 2 + 64)

    def _reserve(self, needed: int, spare: int = 0) -> None:
        before = self._engine.capacity
        capacity = min(needed + spare, len(self.table) + SHARED_PAGES, max(self._engine.most_pages(), needed))
        if capacity > before:
            self._engine.grow(capacity)
            self._free = np.concatenate([self._free, np.arange(before, capacity, dtype=np.int32)])

    def _unsettled(self, resident: Array, background: Array, passes: tuple[Pass, ...]) -> Array:
        """The bricks that might change, when nothing is known of the last step."""
        values = tuple(background.tolist())
        if not all(each.keeps(values) for each in passes) or (any(values) and len(passes) > 1):
            return np.arange(len(self.table), dtype=np.int32)
        unsettled = self._spread(resident)
        if any(values):  # the edges border on zeros
            edges = np.ones(self._grid, bool)
            edges[1:-1, 1:-1, 1:-1] = False
            unsettled |= edges.ravel()
        return np.flatnonzero(unsettled).astype(np.int32)

    def _spread(self, mask: Array) -> Array:
        """A mask of bricks, with the 26 neighbours of each."""
        grid = mask.reshape(self._grid).copy()
        for axis in range(3):
            line = grid.swapaxes(0, axis)
            line[1:] |= line[:-1]
            line[:-1] |= line[1:]
        return grid.ravel()

    def _overhanging(self) -> Array:
        mask = np.zeros(self._grid, bool)
        for axis, side in enumerate(self._shape):
            mask.swapaxes(0, axis)[side // BRICK :] = True
        return mask.ravel()

    def _clear_overhang(self, bricks: Array, cells: Array) -> None:
        for axis, place in enumerate(np.unravel_index(bricks, self._grid)):
            whole, rest = divmod(self._shape[axis], BRICK)
            cells.swapaxes(1, axis + 2)[place == whole, rest:] = 0


def _commonest_fill(channel: Bricks) -> int:
    return int(np.bincount(np.delete(channel.fill, channel.index), minlength=1).argmax())


def _batches(array: Array) -> Iterator[Array]:
    return (array[start : start + _BATCH] for start in range(0, len(array), _BATCH))
