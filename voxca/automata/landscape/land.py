"""The host's copy of a landscape's matter, and which tree owns each cell.

The sandbox is the authority. `notice` learns which bricks it may have changed, `refresh` copies them, `put`
changes the copy, and `flush` sends that back. Read or write only what has been refreshed since `notice`.
"""

import numpy as np
from numpy.typing import ArrayLike

from voxca.automata.landscape.paged import Paged, Pages, store_point, value_at
from voxca.automata.landscape.traits import BEARS, FREE, LEAF, SHADE_AT, WATER, WOOD
from voxca.automata.sandbox.exchange import Exchange
from voxca.compute.jit import serial
from voxca.compute.store import cubes
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Box, Point, brick_counts, brick_places, ceil_div
from voxca.core.mask import Mask

BLOCK = 4
"""The side of the cubes over which light and moisture are worked out."""
_BLOCKS = BRICK // BLOCK
SHADE, WETNESS, TIMBER = range(3)
_NO_POINTS = np.zeros((0, 3), np.int64)


class Land:
    def __init__(self, exchange: Exchange, traits: Array, owners: Bricks, shed: Bricks) -> None:
        self._exchange, self.traits, self.size = exchange, traits, owners.size
        exchange.changed()
        self.codes = Paged.of(exchange.codes())
        self.owners = Paged.of(owners)
        """The number of the tree that a cell is part of, or 0."""
        self.shed = Paged.of(shed)
        """Where a tree has dropped a leaf for the winter: the type of its species that will come back."""
        self._stale = np.zeros(0, np.int64)
        self._unsent: list[Array] = []
        self._watches: list[set[int]] = []
        self._unsummed = self.watch()
        self._sums = np.zeros((0, 3, _BLOCKS, _BLOCKS, _BLOCKS), np.uint16)
        """For each page of the codes: the shade, the cells of water, and those of trees, in each block."""

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.owners.nbytes + self.shed.nbytes + self._sums.nbytes

    def release(self) -> None:
        """It holds nothing on a device. Its scope only counts it."""

    def watch(self) -> set[int]:
        """A set that every brick joins when its codes change. It starts with all that hold anything."""
        self._watches.append(set(np.union1d(self.codes.occupied(), self.owners.occupied()).tolist()))
        return self._watches[-1]

    def set_traits(self, traits: Array) -> None:
        """For a rule under which every code in use still stands for the same material."""
        if (traits != self.traits)[self.traits != 0].any():
            self._changed(self.codes.occupied())
        self.traits = traits

    # Keeping up with the sandbox

    def notice(self) -> None:
        self.flush()
        if len(changed := self._exchange.changed()):
            self._stale = np.union1d(self._stale, changed)

    def refresh(self, box: Box | None = None) -> None:
        """All of the copy, or the bricks that a box touches."""
        if not len(self._stale):
            return
        wanted = np.ones(len(self._stale), bool)
        if box is not None:
            corners = BRICK * brick_places(self._stale, brick_counts(self.size))
            wanted = ((corners < box.high) & (corners + BRICK > box.low)).all(axis=1)
        bricks, self._stale = self._stale[wanted], self._stale[~wanted]
        for part in cubes.batches(len(bricks), 256):
            blocks = self._exchange.read(bricks[part])
            differs = (blocks != self.codes.blocks(bricks[part])).reshape(len(blocks), -1).any(axis=1)
            self.codes.set_blocks(bricks[part][differs], blocks[differs])
            self._changed(bricks[part][differs])

    def put(self, points: Array, codes: ArrayLike) -> None:
        """Makes new cells at [n, (x, y, z)], all within the world."""
        if len(points):
            self._changed(self.codes.put(points, codes))
            self._unsent.append(points)

    def flush(self) -> None:
        if self._unsent:
            mask = Mask.of_points(self.size, np.concatenate(self._unsent))
            self._exchange.write(mask.bricks, mask.cells, self.codes.blocks(mask.bricks))
            self._unsent = []

    def _changed(self, bricks: Array) -> None:
        for watch in self._watches:
            watch.update(bricks.tolist())

    # Looking

    def traits_at(self, points: Array) -> Array:
        """Outside the world there is air."""
        return self.traits[self.codes.at(points)]

    def holds(self, points: Array) -> Array:
        return np.asarray(((points >= 0) & (points < self.size)).all(axis=1))

    def is_free(self, points: Array) -> Array:
        """Whether a tree could take each of some cells."""
        return self.holds(points) & (self.traits_at(points) & FREE != 0) & (self.owners.at(points) == 0)

    def surface(self, columns: Array, top: int | None = None) -> Array:
        """For [n, (x, z)]: the y of the highest solid or liquid, up to `top`, that no tree owns; or -1."""
        top = self.size[1] - 1 if top is None else min(top, self.size[1] - 1)
        found, columns = np.empty(len(columns), np.int64), np.ascontiguousarray(columns, np.int64)
        _surface(self.codes.cells, self.owners.cells, self.traits, columns, top, found)
        return found

    def top_of(self, box: Box) -> int:
        """A height above which there is only air, over the columns of a box."""
        (x0, _, z0), (x1, _, z1) = box
        used = self.codes.table[z0 // BRICK : ceil_div(z1, BRICK), :, x0 // BRICK : ceil_div(x1, BRICK)]
        return BRICK * (int(np.flatnonzero(used.any(axis=(0, 2))).max(initial=-1)) + 1)

    def block_sums(self, low: Point, high: Point, which: int) -> Array:
        """[y, z, x] for a box of blocks, all within the grid of bricks: SHADE, WETNESS or TIMBER."""
        if self._unsummed:
            pages = np.unique(self.codes.table.ravel()[list(self._unsummed)])
            self._unsummed.clear()
            if missing := len(self.codes.pages) - len(self._sums):
                self._sums = np.concatenate(
                    [self._sums, np.zeros((missing, *self._sums.shape[1:]), np.uint16)]
                )
            self._sums[pages] = 0
            _sum_blocks(self.codes.cells[1], pages, self.traits, self._sums)
        found = np.empty(np.subtract(high, low)[[1, 2, 0]], np.int32)
        _gather_sums(self.codes.table, self._sums, low, which, found)
        return found

    def blocks_round(self, box: Box, margin: int) -> Box:
        """The blocks that hold a box of cells, and `margin` more on each side, within the world."""
        x0, y0, z0 = (at // BLOCK - margin for at in box.low)
        x1, y1, z1 = (ceil_div(at, BLOCK) + margin for at in box.high)
        width, height, depth = (ceil_div(side, BLOCK) for side in self.size)
        return Box((x0, y0, z0), (x1, y1, z1)).clipped((width, height, depth))

    # Trees' cells

    def give(self, points: Array, codes: ArrayLike, owner: int) -> None:
        if len(points):
            self.put(points, codes)
            self.owners.put(points, owner)

    def take(self, points: Array) -> None:
        """Takes cells from the trees that own them, and leaves air."""
        self.put(points[self.shed.at(points) == 0], 0)
        self.disown(points)

    def disown(self, points: Array) -> None:
        if len(points):
            self._changed(self.owners.put(points, 0))
            if len(shed := points[self.shed.at(points) != 0]):
                self.shed.put(shed, 0)

    def tops_of(self, number: int, box: Box) -> tuple[Array, Array]:
        """A tree's highest cell in each column of its box, and whether another tree has one above that."""
        width, _, depth = box.size
        found = np.empty((width * depth, 4), np.int64)
        found = found[: _tops(self.owners.cells, number, box.low, box.high, found)]
        return found[:, :3], found[:, 3] != 0

    def hold_unowned(self, bricks: Array, trait: int) -> Array:
        """Which of some bricks hold a cell with a trait that is no tree's."""
        counts = np.zeros(len(bricks), np.int64)
        self._sift(bricks, self.traits & trait != 0, False, counts, _NO_POINTS)
        return counts > 0

    def lost(self, bricks: Array) -> Array:
        """The owned cells of some bricks whose matter is no longer part of a tree."""
        bricks, foreign = bricks[self.owners.table.ravel()[bricks] != 0], self.traits & (WOOD | LEAF) == 0
        counts = np.zeros(len(bricks), np.int64)
        self._sift(bricks, foreign, True, counts, _NO_POINTS)
        points = np.empty((counts.sum(), 3), np.int64)
        self._sift(bricks[counts > 0], foreign, True, counts, points)
        return points

    def _sift(self, bricks: Array, wanted: Array, owned: bool, counts: Array, points: Array) -> None:
        pages = np.stack([each.table.ravel()[bricks] for each in (self.codes, self.owners, self.shed)])
        _sift(
            self.codes.cells,
            self.owners.cells[1],
            self.shed.cells[1],
            bricks,
            pages,
            wanted,
            owned,
            counts,
            points,
        )


def emptied(watch: set[int]) -> Array:
    """The bricks of a watch, ascending."""
    bricks = np.array(sorted(watch), np.int64)
    watch.clear()
    return bricks


@serial
def _surface(codes: Pages, owners: Pages, traits: Array, columns: Array, top: int, found: Array) -> None:
    for n in range(len(columns)):
        x, y, z = columns[n, 0], top, columns[n, 1]
        while y >= 0:
            trait = traits[value_at(codes, x, y, z)]
            if not trait & FREE and not (trait & BEARS and value_at(owners, x, y, z)):
                break
            y -= 1
        found[n] = y


@serial
def _tops(owners: Pages, number: int, low: Point, high: Point, found: Array) -> int:
    count = 0
    for z in range(low[2], high[2]):
        for x in range(low[0], high[0]):
            y, covered = owners[0].shape[1] * BRICK - 1, False
            while y >= low[1]:
                owner = value_at(owners, x, y, z)
                if owner == number and y < high[1]:
                    break
                covered |= owner != 0
                y -= 1 if owners[0][z >> 4, y >> 4, x >> 4] else y % BRICK + 1
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, z, covered
            count += y >= low[1]
    return count


@serial
def _sum_blocks(pages: Array, chosen: Array, traits: Array, sums: Array) -> None:
    for page in chosen:
        for first in range(0, BRICK**3, BLOCK):
            shade = water = timber = 0
            for at in range(BLOCK):
                trait = traits[pages[page, first + at]]
                shade += trait >> SHADE_AT
                water += trait & WATER != 0
                timber += trait & (WOOD | LEAF) != 0
            x, y, z = first >> 2 & 3, first >> 6 & 3, first >> 10
            sums[page, SHADE, y, z, x] += shade
            sums[page, WETNESS, y, z, x] += water
            sums[page, TIMBER, y, z, x] += timber


@serial
def _gather_sums(table: Array, sums: Array, low: Point, which: int, found: Array) -> None:
    for row in range(found.shape[0] * found.shape[1]):
        up, along = divmod(row, found.shape[1])
        y, z = low[1] + up, low[2] + along
        for across in range(found.shape[2]):
            x = low[0] + across
            page = table[z >> 2, y >> 2, x >> 2]
            found[up, along, across] = sums[page, which, y & 3, z & 3, x & 3] if page else 0


@serial
def _sift(
    codes: Pages,
    owners: Array,
    shed: Array,
    bricks: Array,
    pages: Array,
    wanted: Array,
    owned: bool,
    counts: Array,
    points: Array,
) -> None:
    """Counts, in each brick, the cells with a wanted code that are owned or not, and are not shed leaves.
    It lists them too, while there is room in `points`."""
    found = 0
    for n in range(len(bricks)):
        matter, owner, dropped = codes[1][pages[0, n]], owners[pages[1, n]], shed[pages[2, n]]
        for at in range(BRICK**3):
            if (owner[at] != 0) == owned and wanted[matter[at]] and not dropped[at]:
                counts[n] += 1
                if found < len(points):
                    store_point(codes[0], bricks[n], at, points[found])
                    found += 1
