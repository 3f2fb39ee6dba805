"""A [z, y, x] array stored as bricks, so that its size follows what it holds."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from voxca.core.grid import BRICK, Array, Box, Point, Size, brick_counts, brick_places, ceil_div

_BATCH = 256
"""Bricks worked on at a time, which bounds the temporary arrays."""
_SMALL = 2**20
"""Cells. A box of no more is unpacked as whole bricks, and then trimmed."""
_TILE = 4 * BRICK
"""The side of the cubes in which an array is moved or searched."""


def brick_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """An axis shorter than a brick is not padded."""
    return tuple(min(side, BRICK) for side in shape)


def clear_overhang(blocks: Array, bricks: Array, size: Size) -> None:
    """Zeroes the cells of some bricks, [len(bricks), z, y, x], that lie past the edge of the world."""
    places = np.unravel_index(bricks, brick_counts(size)[::-1])
    for axis, (place, side) in enumerate(zip(places, size[::-1], strict=True)):
        blocks.swapaxes(1, axis + 1)[place == side // BRICK, side % BRICK :] = 0


@dataclass(frozen=True)
class Bricks:
    """Bricks are numbered in z, y, x order. The arrays may be shared or read-only: never write to them."""

    shape: tuple[int, ...]
    fill: Array
    """[brick]: the value of every cell in a uniform brick."""
    index: Array
    """The other bricks, ascending."""
    data: Array
    """[len(index), z, y, x]: their cells. Those past the edge of the array mean nothing."""

    @classmethod
    def pack(cls, array: Array) -> "Bricks":
        """Looks at the array twice, so as to allocate the result once and little else."""
        varied = np.concatenate([_varied(blocks) for blocks in _batches_of_blocks(array)])
        data = np.empty((np.count_nonzero(varied), *brick_shape(array.shape)), array.dtype)
        first = 0
        for blocks in _batches_of_blocks(array, varied):
            data[first : first + len(blocks)] = blocks
            first += len(blocks)
        fill = array[::BRICK, ::BRICK, ::BRICK].flatten()
        return cls(array.shape, fill, np.flatnonzero(varied).astype(np.int32), data)

    @classmethod
    def zeros(cls, shape: tuple[int, ...], dtype: DTypeLike) -> "Bricks":
        return cls.full(shape, np.dtype(dtype).type(0))

    @classmethod
    def full(cls, shape: tuple[int, ...], value: np.generic) -> "Bricks":
        """It takes no memory, whatever its shape."""
        fill = np.broadcast_to(value, math.prod(ceil_div(side, BRICK) for side in shape))
        return cls(shape, fill, np.zeros(0, np.int32), np.zeros((0, *brick_shape(shape)), value.dtype))

    @classmethod
    def of_tiles(
        cls, shape: tuple[int, ...], value: np.generic, tiles: Iterable[tuple[Point, Array]]
    ) -> "Bricks":
        """`value` everywhere but in some arrays that do not overlap, each given with its low corner.

        A tile is made of whole bricks, except where it meets the far edges.
        """
        base = cls.full(shape, value)
        fill, indices, blocks = base.fill.copy(), [base.index], [base.data]
        for low, tile in tiles:
            padded = _split(tile, brick_shape(shape))
            axes = (
                np.arange(ceil_div(n, BRICK)) + at // BRICK
                for at, n in zip(low[::-1], tile.shape, strict=True)
            )
            bricks, varied = np.ravel_multi_index(np.ix_(*axes), base.grid).ravel(), _varied(padded)
            fill[bricks] = padded[:, 0, 0, 0]
            indices.append(bricks[varied].astype(np.int32))
            blocks.append(padded[varied])
        index = np.sort(np.concatenate(indices))
        data = np.empty((len(index), *brick_shape(shape)), value.dtype)
        while blocks:
            data[np.searchsorted(index, indices.pop())] = blocks.pop()
        return cls(shape, fill, index, data)

    @property
    def size(self) -> Size:
        depth, height, width = self.shape
        return width, height, depth

    @property
    def grid(self) -> tuple[int, ...]:
        """The number of bricks along z, y and x."""
        return tuple(ceil_div(side, BRICK) for side in self.shape)

    @property
    def nbytes(self) -> int:
        return self.fill.nbytes * any(self.fill.strides) + self.index.nbytes + self.data.nbytes

    def origins(self, bricks: Array) -> Array:
        """The low corner (x, y, z) of each of some bricks."""
        return brick_places(bricks, brick_counts(self.size)) * BRICK

    def occupied(self, background: float = 0) -> Array:
        """The bricks, ascending, that may hold a value other than the background."""
        if not any(self.fill.strides) and self.fill[0] == background:  # one value stands for all
            return self.index.astype(np.intp)
        differs = self.fill != background
        differs[self.index] = True
        return np.flatnonzero(differs)

    def blocks(self, bricks: Array) -> Array:
        """The cells [len(bricks), z, y, x] of the chosen bricks."""
        blocks = np.empty((len(bricks), *brick_shape(self.shape)), self.fill.dtype)
        stored, rows = self._rows(bricks)
        blocks[~stored] = self.fill[bricks[~stored], None, None, None]
        blocks[stored] = self.data[rows]
        return blocks

    def at(self, points: Array) -> Array:
        """The values at [n, 3] cells (x, y, z), all within the array."""
        places, (z, y, x) = np.divmod(points.T[::-1], BRICK)
        bricks = np.asarray(np.ravel_multi_index(places, self.grid))
        values, (stored, rows) = self.fill[bricks], self._rows(bricks)
        values[stored] = self.data[rows, z[stored], y[stored], x[stored]]
        return values

    def with_cells(self, points: Array, values: Array) -> "Bricks":
        """A copy with other values at [n, 3] cells (x, y, z), all within the array."""
        places, within = np.divmod(points.T[::-1], BRICK)
        bricks = np.ravel_multi_index(places, self.grid)
        index = np.union1d(self.index, bricks).astype(np.int32)
        data = self.blocks(index)
        data[np.searchsorted(index, bricks), *within] = values
        return Bricks(self.shape, self.fill, index, data)

    def unpack(self) -> Array:
        return self.region(Box((0, 0, 0), self.size))

    def region(self, box: Box, outside: float = 0) -> Array:
        """The cells [z, y, x] of a box, which may reach past the edges. Its cost follows the box."""
        array = np.zeros(box.size[::-1], self.fill.dtype)
        inside = box.clipped(self.size)
        if outside and inside != box:
            array[:] = outside
        if 0 in inside.size:
            return array
        aligned = _box(np.array(box.low) // BRICK * BRICK, -(np.negative(box.high) // BRICK) * BRICK)
        if aligned != box and math.prod(aligned.size) <= _SMALL:  # one piece is quicker than up to 27
            array[:] = self.region(aligned, outside)[_shifted(box, np.negative(aligned.low)).slices]
            return array
        grid = self.grid
        axes = zip(box.low[::-1], inside.low[::-1], inside.high[::-1], strict=True)
        for spans in itertools.product(*(_spans(*axis) for axis in axes)):
            places, within, target = zip(*spans, strict=True)
            counts = tuple(place.stop - place.start for place in places)
            part = array[target]
            # Splitting each axis in two never copies, so this writes to the array.
            sides = [
                n for count, side in zip(counts, part.shape, strict=True) for n in (count, side // count)
            ]
            blocks = part.reshape(sides).transpose(0, 2, 4, 1, 3, 5)
            fills = self.fill.reshape(grid)[places]
            if outside or _bits(fills).any():
                blocks[:] = fills[..., None, None, None]
            z, y, x = (np.arange(place.start, place.stop) for place in places)
            stored, rows = self._rows((z[:, None, None] * grid[1] + y[:, None]) * grid[2] + x)
            chosen = np.argwhere(stored)
            for start in range(0, len(rows), _BATCH):
                batch = slice(start, start + _BATCH)
                blocks[*chosen[batch].T] = self.data[rows[batch], *within]
        return array

    def tiles(self, side: int = _TILE) -> list[Box]:
        """The cubes of a grid, `side` a multiple of a brick, that may hold a value other than 0."""
        return self._tiles_at(self.origins(self.occupied()) // side, side, self.size)

    def bounds(self, background: float = 0) -> Box | None:
        """The smallest box that holds every value other than the background, or None if there is none."""
        bricks = self.occupied(background)
        low, high = np.array(self.size), np.zeros(3, int)
        for start in range(0, len(bricks), _BATCH):
            batch = bricks[start : start + _BATCH]
            origins = self.origins(batch)
            # A brick that lies within the box so far cannot widen it.
            wanted = ((origins < low) | (origins + BRICK > high)).any(axis=1)
            origins, solid = origins[wanted], self._differing(batch[wanted], background)
            flat = np.asarray(solid.any(axis=1))
            for axis, hit in enumerate((flat.any(axis=1), flat.any(axis=2), solid.any(axis=(2, 3)))):
                row, offset = np.nonzero(hit)
                cells = origins[row, axis] + offset
                low[axis], high[axis] = cells.min(initial=low[axis]), (cells + 1).max(initial=high[axis])
        return _box(low, high) if high.any() else None

    def cells(self) -> Iterator[tuple[Array, Array]]:
        """The points [n, 3] (x, y, z) and the values of the cells that are not 0, some bricks at a time."""
        bricks = self.occupied()
        for start in range(0, len(bricks), _BATCH):
            batch = bricks[start : start + _BATCH]
            solid = self._differing(batch, 0)
            flat = np.flatnonzero(solid)
            row, z, y, x = np.unravel_index(flat, solid.shape)
            yield self.origins(batch)[row] + np.stack([x, y, z], axis=1), self.blocks(batch).ravel()[flat]

    def values(self) -> list[int]:
        """The values other than 0, ascending, that some cell of a uint8 array has."""
        seen, bricks = np.zeros(256, bool), self.occupied()
        for start in range(0, len(bricks), _BATCH):
            batch = bricks[start : start + _BATCH]
            seen[self.blocks(batch)[self._differing(batch, 0)]] = True
        return np.flatnonzero(seen).tolist()

    def mapped(self, table: Array) -> "Bricks":
        """With each value replaced by its entry in a table, which covers every value of the dtype."""
        return Bricks(self.shape, table[self.fill], self.index, table[self.data])

    def moved(self, shift: Point, size: Size, background: float = 0) -> "Bricks":
        """Shifted into an array of another size. What leaves is lost, and what enters is the background."""
        if not any(number % BRICK for number in (*shift, *size, *self.size)):
            return self._renumbered(shift, size, background)
        origins = self.origins(self.occupied(background)) + shift
        corners = np.array(list(itertools.product((0, BRICK - 1), repeat=3)))
        reached = np.concatenate([_distinct((origins + corner) // _TILE) for corner in corners])

        boxes, back = self._tiles_at(reached, _TILE, size), np.negative(shift)
        tiles = ((box.low, self.region(_shifted(box, back), background)) for box in boxes)
        return Bricks.of_tiles(size[::-1], self.fill.dtype.type(background), tiles)

    def _renumbered(self, shift: Point, size: Size, background: float) -> "Bricks":
        """`moved`, where no brick is cut."""
        new, bricks = Bricks.full(size[::-1], self.fill.dtype.type(background)), self.occupied(background)
        origins = self.origins(bricks) + shift
        kept = ((origins >= 0) & (origins < size)).all(axis=1)
        numbers = np.ravel_multi_index(tuple(origins[kept].T[::-1] // BRICK), new.grid)
        fill, (stored, rows) = new.fill.copy(), self._rows(bricks[kept])
        fill[numbers] = self.fill[bricks[kept]]
        data = self.data if len(rows) == len(self.data) else self.data[rows]
        return Bricks(new.shape, fill, numbers[stored].astype(np.int32), data)

    @staticmethod
    def _tiles_at(places: Array, side: int, size: Size) -> list[Box]:
        lows = (_distinct(places) * side).tolist()
        boxes = (Box((x, y, z), (x + side, y + side, z + side)).clipped(size) for x, y, z in lows)
        return [box for box in boxes if 0 not in box.size]

    def _rows(self, bricks: Array) -> tuple[Array, Array]:
        """Which of some bricks are stored, and the row of `data` for each one that is."""
        if not len(self.index):
            return np.zeros(bricks.shape, bool), self.index
        rows = np.searchsorted(self.index, bricks.astype(self.index.dtype)).clip(max=len(self.index) - 1)
        stored = self.index[rows] == bricks
        return stored, rows[stored]

    def _differing(self, bricks: Array, background: float) -> Array:
        """For each cell of some bricks, whether it is within the array and is not the background."""
        differs: Array = self.blocks(bricks) != background
        clear_overhang(differs, bricks, self.size)
        return differs


def _box(low: Array, high: Array) -> Box:
    return Box(tuple(low.tolist()), tuple(high.tolist()))


def _shifted(box: Box, shift: Array) -> Box:
    return _box(box.low + shift, box.high + shift)


def _distinct(points: Array) -> Array:
    """The distinct rows of [n, 3] (x, y, z), in z, y, x order."""
    if not len(points):
        return points
    low = points.min(axis=0)
    sides = (points.max(axis=0) - low + 1)[::-1]
    keys = np.unique(np.ravel_multi_index(tuple((points - low).T[::-1]), sides))
    return np.stack(np.unravel_index(keys, sides)[::-1], axis=1) + low


def _spans(origin: int, low: int, high: int) -> Iterator[tuple[slice, slice, slice]]:
    """Cuts a range into part of a brick, whole bricks, and part of a brick.

    Gives for each its bricks, its cells within a brick, and its cells counted from `origin`.
    """
    first = min(ceil_div(low, BRICK) * BRICK, high)
    for start, stop in itertools.pairwise((low, first, max(high // BRICK * BRICK, first), high)):
        if start < stop:
            within = slice(start % BRICK, (stop - 1) % BRICK + 1)
            yield slice(start // BRICK, ceil_div(stop, BRICK)), within, slice(start - origin, stop - origin)


def _split(array: Array, block: tuple[int, ...]) -> Array:
    """[z, y, x] to [brick, z, y, x]. Edge bricks repeat their last cells."""
    d, h, w = block
    padding = [(0, -side % step) for side, step in zip(array.shape, block, strict=True)]
    padded = np.pad(array, padding, mode="edge") if any(after for _, after in padding) else array
    blocks = padded.reshape(padded.shape[0] // d, d, padded.shape[1] // h, h, -1, w)
    return np.ascontiguousarray(blocks.transpose(0, 2, 4, 1, 3, 5)).reshape(-1, d, h, w)


def _batches_of_blocks(array: Array, chosen: Array | None = None) -> Iterator[Array]:
    """The bricks of an array in order, some rows of them at a time: all, or those that a mask chooses."""
    block = brick_shape(array.shape)
    nz, ny, nx = (ceil_div(side, BRICK) for side in array.shape)
    rows = max(_BATCH // nx, 1)
    for z, y in itertools.product(range(nz), range(0, ny, rows)):
        part = array[z * BRICK : (z + 1) * BRICK, y * BRICK : (y + rows) * BRICK]
        if chosen is None:
            yield _split(part, block)
        elif (wanted := chosen.reshape(nz, ny, nx)[z, y : y + rows].ravel()).any():
            yield _split(part, block)[wanted]


def _bits(array: Array) -> Array:
    """As unsigned integers, since -0.0 equals 0.0 and must still be kept."""
    return array.view(f"u{array.itemsize}")


def _varied(blocks: Array) -> Array:
    bits = _bits(blocks.reshape(len(blocks), -1))
    return bits.min(axis=1) != bits.max(axis=1)
