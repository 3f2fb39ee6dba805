"""Where a sandbox's cells are kept: at full width near what moves, and packed in the store elsewhere.

A brick is *open* while it has a *home*: a place in one array of words, where kernels change its cells. Home 0
is never used. Any other brick is *closed*. A flat world's bricks are one cell deep, and never close.

A brick is *active* if it may hold anything but new cells of inert kinds, *restless* if it has been stirred in
the last PERIOD steps, and *wanted* if this step may change it. It is *plain* if its kinds in the store say
all that there is to say of it, whether or not it is open. The clock is the number of the next step.
"""

import math
import os
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.cell import ACTIVE, BRICK_HELD, HOME_AT, OPEN, OPENED, PACKED, STIRRED, WANTED
from voxca.automata.sandbox.packed import LAYERS, PackedCells, kinds_of
from voxca.automata.sandbox.table import Table
from voxca.compute.arrays import DeviceArray
from voxca.compute.device import Gpu
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.store import cubes
from voxca.compute.store.marks import with_neighbours
from voxca.compute.store.tidying import tidy
from voxca.core.bricks import Bricks, brick_shape, clear_overhang
from voxca.core.grid import BRICK, Array, Size, brick_counts
from voxca.core.mask import Mask

GROUP = 128
TWINS = "voxca.automata.sandbox.cpu"
_BATCH_CELLS = 1 << 17
"""Cells that the host works on at a time."""
_MOST_RUNS = 6 * (os.cpu_count() or 1)
"""Calls of a twin that share a kernel's homes. No result depends on them."""
_MOST_LEFT_OPEN = 128
"""A larger stroke of something inert is packed as it is painted."""


class Cells:
    """Words go in and out as [WORDS, brick, z, y, x]. Past the world's edge they are zero."""

    def __init__(self, scope: Scope, size: Size, table: Table) -> None:
        """An empty world, whose scope holds nothing else."""
        self.scope, self.size, self.table = scope, size, table
        self.flat, self.brick_count = size[2] == 1, math.prod(brick_counts(size))
        self.slices = 1 if self.flat else BRICK
        self.constants = cell.CONSTANTS | {"GROUP": GROUP, "SLICES": self.slices}
        self.kernels = Kernels(scope, "sandbox", TWINS, self.constants)
        self.clock = cell.PERIOD + 1
        self.used = 1
        """Homes, with home 0."""
        self.edited_at = 0
        """The clock when the host last changed or woke a brick."""
        self._traits = DeviceArray.of(scope, table.words)
        self._homes = DeviceArray.zeros(scope, self.brick_count, np.int32)
        self._records = DeviceArray.zeros(scope, (1, cell.RECORD), np.int32)
        self._words = DeviceArray.zeros(scope, (1, self.slices, cell.WORDS, BRICK, BRICK), np.int32)
        self.pooled = DeviceArray.zeros(
            scope, (1, self.slices * BRICK * isinstance(scope.device, Gpu)), np.int32
        )
        """A GPU's notes within a step: for each column of a home, a bit for each pooled cell."""
        self.status = DeviceArray.zeros(scope, cell.ESCAPED + 2 * 256, np.int32)
        self._packed = None if self.flat else PackedCells(scope, size, table)
        self._unpackers: dict[int, Kernels] = {}
        """By the number of buffers that hold the store's pages."""
        self._closed_at = np.zeros(0 if self.flat else self.brick_count, np.int32)
        """For a closed brick, when it was last stirred."""
        self._last_closed = 0
        self._untidy = 0
        """Bricks packed since the store was tidied."""
        self._lacking = 0
        """Homes that the last batch asked for in vain."""
        self._set_used(1)
        if self.flat:
            self._give_homes(np.arange(self.brick_count))

    @property
    def capacity(self) -> int:
        return len(self._records)

    @property
    def packed(self) -> PackedCells:
        """Of a world with depth."""
        assert self._packed is not None
        return self._packed

    @property
    def arguments(self) -> dict[str, Any]:
        """For a kernel that includes sandbox/cell.h. They hold until anything is opened or closed."""
        arrays = {"words": self._words, "homes": self._homes, "records": self._records, "status": self.status}
        return arrays | {
            "traits": self._traits,
            "size": self.size,
            "clock": self.clock,
            "capacity": self.capacity,
        }

    def each_home(self, threads: int = GROUP) -> Work:
        """For a kernel that has so many threads for each home."""
        run = max(64 if self.flat else 2, self.capacity // _MOST_RUNS)
        return Work(-(-self.capacity * threads // GROUP), self.capacity, run)

    def all_homes(self, threads: int = GROUP) -> Work:
        """The same, on one thread of the CPU."""
        return self.each_home(threads)._replace(run=self.capacity)

    def batches(self, bricks: Array) -> Iterator[Array]:
        return (
            bricks[part] for part in cubes.batches(len(bricks), _BATCH_CELLS // (self.slices * cell.SLICE))
        )

    # Filling

    def load(self, kinds: Bricks, detailed: Array, words_of: Callable[[Array, Array], Array]) -> None:
        """Fills an empty world with new cells of some kinds, but for the words of some detailed bricks.

        `words_of` is given some bricks, and which of their cells lie in the world.
        """
        stirring = np.flatnonzero(~self.table.inert[kinds.fill])
        for part in cubes.batches(len(kinds.index)):
            stirring = np.append(
                stirring, kinds.index[part][~self.table.inert[kinds.data[part]].all(axis=(1, 2, 3))]
            )
        if self._packed is None:
            chosen = np.union1d(np.union1d(stirring, detailed), kinds.occupied())
        else:
            self._packed.load([kinds], np.zeros(LAYERS, np.uint8))
            chosen = np.union1d(stirring, detailed)
            self.reserve(len(chosen))
        for bricks in self.batches(chosen.astype(np.int64)):
            inside = np.ones((len(bricks), self.slices, BRICK, BRICK), bool)
            clear_overhang(inside, bricks, self.size)
            given = words_of(bricks, inside[tuple(map(slice, (len(bricks), *brick_shape(kinds.shape))))])
            words = np.zeros((cell.WORDS, *inside.shape), np.int32)
            words[tuple(map(slice, given.shape))] = given
            words *= inside
            homes = self._homes_of(bricks) if self.flat else self._give_homes(bricks)
            self._words.put(homes, words.transpose(1, 2, 0, 3, 4))
            self._mark_edited(bricks, homes)

    def write(self, bricks: Array, words: Array) -> None:
        homes = self.wake(bricks)
        self._words.put(homes, words.transpose(1, 2, 0, 3, 4))

    def copy(self, scope: Scope) -> Self:
        """The open bricks do not leave the device."""
        other = type(self)(scope, self.size, self.table)
        other.reserve(self.used - other.used)
        for name in ("_words", "_records", "_homes", "status"):
            getattr(other, name).copy_from(getattr(self, name))
        other.clock, other.used, other.edited_at = self.clock, self.used, self.edited_at
        if self._packed is not None and other._packed is not None:
            other._packed.load(list(self._packed.stored(LAYERS)), self._packed.background)
        return other

    def set_table(self, table: Table, wake: bool) -> None:
        """Takes a table in which new cells of the old one's kinds are the same."""
        traits = DeviceArray.of(self.scope, table.words)
        if wake:
            self.wake(np.flatnonzero(self._homes.peek() & ACTIVE))
        if self._packed is not None:
            self._packed.set_table(table)
        self.scope.free(self._traits)
        self.table, self._traits = table, traits

    def paint(self, mask: Mask, kind: int, replaces: bool) -> None:
        """Makes new cells: throughout the mask, or only where it has air or gas."""
        many = len(mask.bricks) > _MOST_LEFT_OPEN
        for rows in self.batches(np.arange(len(mask.bricks))):
            homes = self.wake(mask.bricks[rows])
            bits = np.packbits(mask.cells[rows, : self.slices], bitorder="little").view(np.int32)
            work = Work(len(homes), len(homes))
            self.kernels.paint(
                work, **self.arguments, chosen=homes, bits=bits, kind=kind, replaces=int(replaces)
            )
            if many and self.table.inert[kind]:
                self._close(homes)
        near = with_neighbours(self.size, mask.bricks)
        self.wake(near if self.flat else near[self.are_active(near)])

    # Reading

    def detailed(self) -> Array:
        """The bricks, ascending, that `kinds` does not describe."""
        return np.flatnonzero(self._homes.peek())

    def are_active(self, bricks: Array) -> Array:
        return self._homes.take(bricks) & ACTIVE != 0

    def are_plain(self, bricks: Array) -> Array:
        entries = self._homes.take(bricks)
        plain = (entries & ACTIVE == 0) & (not self.flat)
        # The kernels mark a brick as active only in the step after they have stirred it.
        unsure = plain & (entries != 0)
        plain[unsure] = self._records.take(entries[unsure] >> HOME_AT)[:, STIRRED] == 0
        return plain

    def read_matter(self, bricks: Array) -> Array:
        """The first word alone, [brick, z, y, x], with any footing for air."""
        homes = self._homes_of(bricks)
        rows = (homes[homes > 0, None].astype(np.int64) * self.slices + np.arange(self.slices)) * cell.WORDS
        opened = self._words.flat(BRICK, BRICK).take(rows.ravel()).reshape(-1, self.slices, BRICK, BRICK)
        if self._packed is None or homes.all():
            return opened
        matter = np.empty((len(bricks), *cubes.CUBE), np.int32)
        matter[homes > 0], matter[homes == 0] = opened, self._packed.read(bricks[homes == 0], 1)[0]
        return matter

    def kinds(self) -> Bricks:
        if self._packed is None:
            return Bricks.zeros(self.size[::-1], np.uint8)
        return next(self._packed.stored(1))

    def read(self, bricks: Array) -> Array:
        homes = self._homes_of(bricks)
        words = np.empty((cell.WORDS, len(bricks), self.slices, BRICK, BRICK), np.int32)
        if homes.any():
            words[:, homes > 0] = self._words.take(homes[homes > 0]).transpose(2, 0, 1, 3, 4)
        if self._packed is not None and not homes.all():
            words[:, homes == 0] = self._packed.read(bricks[homes == 0])
        np.copyto(words[0], words[0] & ~cell.FOOTING, where=words[0] & cell.KIND_BITS == 0)
        return words

    def stirred_since(self, clock: int) -> Array:
        """The bricks, ascending, that may have changed in that step or later."""
        records = self._records.peek(self.used)
        bricks = records[records[:, STIRRED] >= max(clock, 1), BRICK_HELD]
        closed = self.closed_since(clock)
        return (np.union1d(bricks, closed) if len(closed) else np.sort(bricks)).astype(np.int64)

    def closed_since(self, clock: int) -> Array:
        """Those of them that have been closed since. Some may be open again."""
        if self._last_closed < clock:
            return np.zeros(0, np.int64)
        return np.flatnonzero(self._closed_at >= max(clock, 1))

    def visit(self, bricks: Array) -> Iterator[Array]:
        """Gives some bricks' homes in batches, for a kernel to read. A closed brick is opened meanwhile."""
        entries = self._homes.take(bricks)
        if len(homes := entries[entries & OPEN != 0] >> HOME_AT):
            yield homes
        for closed in self.batches(bricks[entries & OPEN == 0]):
            homes = self._open(closed)
            yield homes
            self._close(homes)

    # Opening and closing

    def reserve(self, count: int) -> None:
        """Makes sure of homes for `count` more bricks, with some to spare if they fit."""
        most, needed = self.brick_count + 1, self.used + count
        if min(needed, most) > self.capacity:
            device, each = self.scope.device, self._words.nbytes // self.capacity
            room = min(device.memory(), device.max_buffer if isinstance(device, Gpu) else 2**33 - 1) // each
            self._resize(min(max(needed, min(needed + needed // 3, room)), most))

    def wake(self, bricks: Array) -> Array:
        """Opens some bricks and makes them restless. Returns their homes."""
        homes = self._open(bricks)
        if len(bricks):
            self._mark_edited(bricks, homes)
        return homes

    def unpack(self) -> None:
        """Fills the homes that have been given since the last call."""
        if self._packed is not None:
            shards = len(self._packed.pool.shards)
            if shards not in self._unpackers:
                self._unpackers[shards] = self._packed.kernels("sandbox", TWINS, self.constants)
            self._unpackers[shards].unpack(self.all_homes(), **self._packed.arguments | self.arguments)

    def make_room(self) -> None:
        """Before a batch of steps: finds the homes that the last batch lacked."""
        if self._lacking:
            # A brick that finds no home is asked for again by each restless one near it, so count them here.
            # Columns may reach further, through active bricks. Then the next batch asks for more.
            records = self._records.peek(self.used)
            near = records[records[:, STIRRED] >= self.clock - cell.PERIOD, BRICK_HELD].astype(np.int64)
            counts = brick_counts(self.size)
            for count, step, reach in zip(
                counts, (1, counts[0], counts[0] * counts[1]), (2, 1, 2), strict=True
            ):
                place = near // step % count
                moves = (place[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1) - place[:, None]
                near = np.unique(near[:, None] + moves * step)
            closed = int(np.count_nonzero(self._homes_of(near) == 0))
            self.reserve(min(self._lacking, max(closed, 1 + self.used // 8)))
        self._lacking = 0

    def finish_batch(self, asked: int, asleep: bool, tidying: bool) -> None:
        """`asked` is the homes that the steps asked for. Closes idle bricks, and gives back spare memory."""
        self._lacking = max(asked - self.capacity, 0)
        if asked != self.used:
            self._set_used(min(asked, self.capacity))
        if self._packed is None or self._lacking or not (asleep or tidying):
            return
        records = self._records.peek(self.used)[1:]
        idle = (records[:, WANTED] < self.clock - 1) & (records[:, STIRRED] < self.clock - cell.PERIOD)
        idle &= records[:, OPENED] < self.clock
        if np.count_nonzero(idle) <= (0 if asleep else self.used // 4):
            return
        self._close(1 + np.flatnonzero(idle))
        if self.used < self.capacity // 3:
            self._resize(self.used + self.used // 2)
        if self._untidy > self._packed.slot_count // 2:
            tidy(self._packed, lambda bricks: np.ones(len(bricks), bool), spare=0)
            self._untidy = 0

    def _homes_of(self, bricks: Array) -> Array:
        """0 for a closed brick."""
        return (bricks + 1).astype(np.int32) if self.flat else self._homes.take(bricks) >> HOME_AT

    def _open(self, bricks: Array) -> Array:
        homes = self._homes_of(bricks)
        if not homes.all():
            closed = homes == 0
            homes[closed] = self._give_homes(bricks[closed], packed=True)
            self._unpack_now(homes[closed])
        return homes

    def _unpack_now(self, homes: Array) -> None:
        self.unpack()
        self._records.flat().put(homes * cell.RECORD + PACKED, 0)

    def _give_homes(self, bricks: Array, packed: bool = False) -> Array:
        self.reserve(len(bricks))
        homes = np.arange(self.used, self.used + len(bricks), dtype=np.int32)
        records = np.zeros((len(bricks), cell.RECORD), np.int32)
        records[:, BRICK_HELD], records[:, OPENED], records[:, PACKED] = bricks, self.clock, packed
        self._records.write(records, self.used)
        flags = 0 if self.flat else self._homes.take(bricks)
        self._homes.put(bricks, flags | OPEN | homes << HOME_AT)
        self._set_used(self.used + len(bricks))
        return homes

    def _mark_edited(self, bricks: Array, homes: Array) -> None:
        self._records.flat().put((homes[:, None] * cell.RECORD + (STIRRED, OPENED)).ravel(), self.clock)
        self._homes.put(bricks, ACTIVE | OPEN | homes << HOME_AT)
        self.edited_at = self.clock

    def _close(self, homes: Array) -> None:
        """The last homes move into the gaps."""
        if self._packed is None:
            return
        records = self._records.take(homes)
        bricks, stirred = records[:, BRICK_HELD], records[:, STIRRED]
        entries = self._homes.take(bricks) & ACTIVE
        for rows in self.batches(np.flatnonzero(stirred)):
            words = self.read(bricks[rows])
            self._packed.write(bricks[rows], words)
            inert = self.table.fresh(np.arange(256) * self.table.inert)[0]
            entries[rows] = (words[0] ^ inert[kinds_of(words)] | words[1] | words[2] | words[3]).any(
                axis=(1, 2, 3)
            )
            self._untidy += len(rows)
        self._closed_at[bricks] = np.maximum(self._closed_at[bricks], stirred)
        self._last_closed = max(self._last_closed, int(stirred.max()))
        self._homes.put(bricks, entries)

        used = self.used - len(homes)
        moved, gaps = np.setdiff1d(np.arange(used, self.used), homes), homes[homes < used]
        for rows in self.batches(np.arange(len(gaps))):
            records = self._records.take(moved[rows])
            self._words.put(gaps[rows], self._words.take(moved[rows]))
            self._records.put(gaps[rows], records)
            flags = self._homes.take(records[:, BRICK_HELD]) & (ACTIVE | OPEN)
            self._homes.put(records[:, BRICK_HELD], flags | gaps[rows] << HOME_AT)
        self._records.write(np.zeros((len(homes), cell.RECORD), np.int32), used)
        self._set_used(used)

    def _set_used(self, used: int) -> None:
        self.used = used
        self.status.write(np.array([used, 0]), cell.HOMES_USED)

    def _resize(self, capacity: int) -> None:
        self._words = self._words.resized(self.scope, capacity)
        self.pooled = self.pooled.resized(self.scope, capacity)
        self._records = self._records.resized(self.scope, capacity)
