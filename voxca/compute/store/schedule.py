"""Steps a store's layers where they may change. A batch of generations runs with no word from the device.

Each sweep of a generation is three kernels:

    list_jobs   turns the marks into a list of jobs, each one layer of one brick
    (system's)  computes each job, and writes a result that differs to a new page
    commit      puts the new pages in place of the old, and marks what reads the cells that changed

A sweep that lacks room changes nothing and halts the rest of the batch. The host makes room and goes on.
"""

import weakref
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from voxca.compute import threads as cpu_threads
from voxca.compute.arrays import DeviceArray
from voxca.compute.device import Gpu
from voxca.compute.kernels import Work
from voxca.compute.store import editing, layout
from voxca.compute.store.layers import Layers
from voxca.compute.store.marks import Marks, Sweep, with_neighbours
from voxca.compute.store.tidying import tidy
from voxca.core.errors import DriverError, VoxcaError
from voxca.core.grid import Array

Launch = Callable[[], Any]

_READS_A_LAUNCH = 2**33
"""Cells read. A slow GPU does this many well within the two seconds after which Windows resets it."""
_JOBS_A_BATCH = 2**17
_JOBS_A_FULL_BATCH = 2**20
"""Once every brick is awake, work cannot spread, and halts are rare."""
_MANY_JOBS = 8192
_SMALL_GROUP = 128
_FEW_READS = 8192
"""llvmpipe ends a thread's loops after 65,535 turns in all."""
_WOKEN_BY_EDIT = 3
"""Bricks, for each that is edited, in about half of their layers. A low guess costs a halt."""
_SMALL_POOL = 4096
"""Pages. A pool no larger than this is not worth tidying."""
_AMPLE_PAGES = 2**15
_TIDY_EVERY = 512
"""Generations, in a world that does not come to rest."""


class System(Protocol):
    shown: int
    """Bit n is set if the types depend on the layer n that the last sweep writes."""

    @property
    def takes_bricks(self) -> bool:
        """Whether a work group computes all the jobs of a brick, and not just one."""

    def prepare(self, work: Work, threads: int, **arguments: Any) -> Launch:
        """The launch that computes jobs. Its kernel includes store/job.h, and `threads` suit one job."""

    def show(self, slots: DeviceArray, count: int) -> None:
        """Brings the types of the first slots in a list up to date, and clears their stale flags."""

    def tidied(self) -> None:
        """The store has given back what memory it could, and the system may do the same."""


class Schedule:
    def __init__(self, layers: Layers, system: System, sweeps: Sequence[Sweep]) -> None:
        self._layers, self._scope = layers, layers.scope
        self._system: System = weakref.proxy(system)  # so that a world which is dropped is freed at once
        self._sweeps, self._marks = sweeps, Marks(layers, sweeps)
        self._jobs, self._awake = (DeviceArray.zeros(self._scope, (1, 4), np.int32) for _ in range(2))
        self._stale = DeviceArray.zeros(self._scope, 1, np.int32)
        self._status: list[int] = [0] * layout.RING
        self._expected_jobs = [0] * len(sweeps)
        self._launches: list[list[Launch]] = []
        self._prepared_for: tuple = ()
        self._sweep = 0
        """The one to go on with, after a halt."""
        self.busy = False
        """Whether the world has ever had enough jobs for small groups. Set it if it will."""
        self._since_tidy = 0
        self._tidy_capacity = 0
        self.awake = 0
        """About how many bricks the next generation will visit. It is 0 only at rest."""
        self.generation = 0

    # Waking

    def set_sweeps(self, sweeps: Sequence[Sweep]) -> None:
        """Leaves everything asleep."""
        old, self._marks = self._marks, Marks(self._layers, sweeps)
        old.release()
        self._sweeps, self._expected_jobs, self.awake = sweeps, [0] * len(sweeps), 0

    def sleep(self) -> None:
        """For layers that have been replaced whole."""
        self._marks.clear()
        self._forget_stale()
        self._expected_jobs, self.awake = [0] * len(self._sweeps), 0

    def wake(self, bricks: Array) -> None:
        """The next generation computes every layer of these bricks and their neighbours."""
        if len(bricks) < self._layers.brick_count:
            bricks = with_neighbours(self._layers.size, bricks)
        self.awake = min(self.awake + len(bricks), self._layers.brick_count)
        for number, sweep in enumerate(self._sweeps):
            self._marks.mark(number, bricks)
            self._expected_jobs[number] += len(bricks) * sweep.written.bit_count()

    def wake_edited(self, jobs: DeviceArray, count: int, bricks: int) -> None:
        """The next generation computes what the first jobs of an `Editor` have changed, and all that reads
        it. Their layers are the last sweep's. The types follow at the end of that run."""
        layers = self._layers
        self._stale = self._at_least(self._stale, len(layers.entries))
        given = {"edits": jobs, "stale": self._stale, "shown": self._system.shown}
        editing.kernels_of(layers).wake_edited(
            Work(count, count, count), **layers.arguments, **self._marks.arguments, **given
        )
        self.awake = min(self.awake + _WOKEN_BY_EDIT * bricks, layers.brick_count)
        for number, sweep in enumerate(self._sweeps):
            self._expected_jobs[number] += _WOKEN_BY_EDIT * bricks * sweep.written.bit_count() // 2

    def prepare_again(self) -> None:
        """Forgets the launches, and so lets go of the arrays that they use."""
        self._launches, self._prepared_for = [], ()

    # Stepping

    def run(self, count: int) -> None:
        """Advances `generation`. If memory runs out, the last sweep's layers stand at a whole one."""
        end = self.generation + count
        try:
            while self.generation < end and self.awake:
                self._run_batch(min(end - self.generation, self._batch_length()))
            self.generation = end
            self.show()
        except DriverError:
            raise
        except VoxcaError as error:
            self._sweep = 0
            cause = str(error).partition(";")[0]
            raise VoxcaError(
                f"{cause}; it stopped at generation {self.generation}, and can be saved"
            ) from None
        capacity = self._layers.pool.capacity
        grown = capacity > 1.25 * self._tidy_capacity
        quiet = self.awake <= self._status[layout.SLOTS] // 64
        if capacity > _SMALL_POOL and (self._since_tidy >= _TIDY_EVERY or (grown and quiet)):
            self.tidy()

    def show(self) -> None:
        if count := self._status[layout.STALE]:
            self._system.show(self._stale, count)
            self._forget_stale()

    def _forget_stale(self) -> None:
        self._layers.status.write(np.zeros(1), layout.STALE)
        self._status[layout.STALE] = 0

    def tidy(self) -> None:
        self.show()
        self.prepare_again()
        tidy(self._layers, self._marks.asleep, max(self._expected_jobs) if self.awake else 0)
        self._system.tidied()
        self._since_tidy, self._tidy_capacity = 0, self._layers.pool.capacity
        if not self.awake:
            self._expected_jobs = [0] * len(self._sweeps)
            self._jobs, self._awake, self._stale = (
                each.resized(self._scope, 1) for each in (self._jobs, self._awake, self._stale)
            )

    def _batch_length(self) -> int:
        """Long enough to hide a readback, and short enough that a halt wastes few launches."""
        device = self._scope.device
        longest = 32 if device.hardware else 4 if isinstance(device, Gpu) else 8
        jobs = _JOBS_A_FULL_BATCH if self.awake == self._layers.brick_count else _JOBS_A_BATCH
        return min(jobs // (sum(self._expected_jobs) + 1) + 1, longest)

    def _run_batch(self, generations: int) -> None:
        sweeps, launches = len(self._sweeps), self._prepared()
        try:
            for number in range(self._sweep, generations * sweeps):
                for launch in launches[number % sweeps]:
                    launch()
            status = self._read_status()
        except KeyboardInterrupt:
            self._abandon_sweep()
            raise
        if status[layout.NO_ROOM] or status[layout.NO_PAGES]:
            self._make_room(status)
        else:
            self._expected_jobs = status[layout.LAST_JOBS :][:sweeps]
            self.awake = status[layout.LAST_AWAKE] * status[layout.WOKE]

    def _read_status(self) -> list[int]:
        """Counts the sweeps that have been done since it was last read."""
        before, self._status = self._status, self._layers.status.peek(layout.RING).tolist()
        finished = (self._status[layout.DONE] - before[layout.DONE]) % 2**32
        generations, self._sweep = divmod(self._sweep + finished, len(self._sweeps))
        self.generation += generations
        self._since_tidy += generations
        return self._status

    def _clear_sweep(self, status: list[int]) -> None:
        """Forgets a sweep that was not committed, and takes back the pages that it took."""
        cleared = np.array(status)
        cleared[[layout.JOBS, layout.AWAKE, layout.NO_ROOM, layout.NO_PAGES, layout.HALTED]] = 0
        cleared[layout.HEAD] = status[layout.FIRST_HEAD if status[layout.AWAKE] else layout.HEAD]
        self._layers.status.write(cleared)

    def _abandon_sweep(self) -> None:
        """After Ctrl+C between two kernels. The sweep may have cleared the marks of its bricks."""
        status = self._read_status()
        self._clear_sweep(status)
        self._sweep = 0
        self.wake(np.unique(self._awake.read(0, status[layout.AWAKE])[:, 0]))
        self.awake = max(self.awake, 1)

    def _make_room(self, status: list[int]) -> None:
        layers = self._layers
        self._clear_sweep(status)
        self._expected_jobs[self._sweep] = status[layout.LAST_JOBS + self._sweep]
        self.awake = max(self.awake, status[layout.LAST_AWAKE])
        if status[layout.NO_PAGES]:
            wanted = (status[layout.HEAD] - status[layout.FIRST_HEAD]) % 2**32
            self.show()
            try:
                layers.pool.reserve(wanted, spare=self._spare_pages(wanted))
            except VoxcaError:
                self.tidy()
                layers.pool.reserve(wanted)
        layers.reserve_slots(status[layout.LAST_AWAKE])

    def _spare_pages(self, wanted: int) -> int:
        """Half as many again, or less in a busy or large pool; and no more than all its layers could use."""
        pool, layers = self._layers.pool, self._layers
        needed = pool.capacity + wanted - len(pool.free)
        most = layout.CONSTANT_PAGES + layers.brick_count * (
            layers.count + self._sweeps[-1].written.bit_count()
        )
        spare = needed // 5 + 2048 if self.busy else needed // 2 + 512
        return max(min(spare, needed // 32 + _AMPLE_PAGES, most - needed), 0)

    def _prepared(self) -> list[list[Launch]]:
        """The launches of each sweep, large enough for what is awake to spread."""
        layers = self._layers
        bricks = self._room(self.awake, layers.brick_count)
        jobs = [
            self._room(expected, layers.brick_count * sweep.written.bit_count())
            for expected, sweep in zip(self._expected_jobs, self._sweeps, strict=True)
        ]
        if self.busy and self._scope.device.hardware:  # idle groups cost less than preparing anew
            bricks, jobs = max(bricks, _MANY_JOBS // 4), [max(room, 2 * _MANY_JOBS) for room in jobs]
        if len(layers.entries) <= min(self._status[layout.SLOTS] + bricks, layers.brick_count):
            layers.reserve_slots(bricks)
        self._jobs, self._awake = self._at_least(self._jobs, max(jobs)), self._at_least(self._awake, bricks)
        self._stale = self._at_least(self._stale, len(layers.entries))
        lists = {"jobs": self._jobs, "awake": self._awake, "stale": self._stale}
        arguments = layers.arguments | self._marks.arguments | lists
        if self._prepared_for != (needs := (bricks, jobs, self._cores(), arguments)):
            self._launches = [
                self._prepare(number, bricks, room, arguments) for number, room in enumerate(jobs)
            ]
            self._prepared_for = needs
        return self._launches

    def _prepare(self, number: int, bricks: int, jobs: int, arguments: dict[str, Any]) -> list[Launch]:
        layers, sweep = self._layers, self._sweeps[number]
        kernels = layers.kernels(constants={"SWEEPS": len(self._sweeps)})
        arguments = arguments | {
            "sweep": number,
            "first_layer": sweep.first_layer,
            "shown": self._system.shown if number == len(self._sweeps) - 1 else 0,
            "job_room": jobs,
            "awake_room": bricks,
            "slot_room": len(layers.entries) if len(layers.entries) <= layers.brick_count else 2**31 - 1,
        }
        by_brick = self._system.takes_bricks
        items = bricks if by_brick else jobs
        share, cores, threads = items, self._cores(), layout.PAGE_ROWS
        if isinstance(self._scope.device, Gpu):
            reads = len(sweep.reads) if by_brick else int(np.bincount(sweep.reads[:, 0], minlength=1).max())
            share = max(_READS_A_LAUNCH // (layout.PAGE_BYTES * max(reads, 1)), 1)
            # Small groups keep more jobs under way. Large ones are better for a few jobs or a full grid.
            # Going back to large ones would mean another compile.
            self.busy |= jobs > _MANY_JOBS and self.awake < layers.brick_count
            if self.busy and reads < _FEW_READS:
                threads = _SMALL_GROUP
        return [
            kernels.prepare("list_jobs", Work(self._marks.regions, 1), **arguments),
            *(
                self._system.prepare(
                    Work(min(share, items - first), cores, 1), threads, **arguments, first_item=first
                )
                for first in range(0, items, share)
            ),
            kernels.prepare("commit", Work(bricks, 1), **arguments),
        ]

    def _cores(self) -> int:
        """The threads of the CPU that are worth waking."""
        return 1 if isinstance(self._scope.device, Gpu) else min(max(self.awake // 8, 1), cpu_threads.count())

    def _room(self, expected: int, most: int) -> int:
        """A spare work group costs a real GPU little, and a software one dear."""
        if not isinstance(self._scope.device, Gpu):  # spare room costs it nothing
            return max(min(2 << (expected + 64).bit_length(), most), 1)
        if not self._scope.device.hardware:
            room = expected + expected // 4 + 16
        else:  # one tree can double its work within a batch
            room = expected + max(expected // 4, min(2 * expected + 256, 2048))
        # Rounded up, so that it seldom changes.
        step = max(1 << room.bit_length() >> 4, 512 if self._scope.device.hardware else 8)
        return max(min(room + -room % step, most), 1)

    def _at_least(self, array: DeviceArray, rows: int) -> DeviceArray:
        return array if len(array) >= rows else array.resized(self._scope, rows + rows // 2)
