"""Growth as a system of the store: it computes the channels, and shows the heaviest as the type."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from voxca.automata.growth import brick_emitter, emitter, tables
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.tables import Tables
from voxca.compute import threads as cpu_threads
from voxca.compute.arrays import DeviceArray
from voxca.compute.device import Gpu
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.store.editing import Editor
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import PAGE_BYTES, PAGE_ROWS
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.store.schedule import Launch, Schedule
from voxca.core.bricks import Bricks
from voxca.core.grid import Array, Size, brick_counts, ceil_div
from voxca.core.mask import Mask

_PAGES_A_BRICK = 8
"""About what growth uses at its peak, for each brick that a tree will fill."""
_MOST_EXPECTED = 1 << 15
_TWINS = "voxca.automata.growth.cpu"


class GrowthSystem:
    def __init__(self, scope: Scope, size: Size, seed: int, rule: GrowthRule) -> None:
        self._scope, self._seed, self._visible = scope, seed, len(rule.type_names)
        self.shown = (1 << self._visible) - 1
        self._tables = Tables(rule.passes)
        bricks = _expected_bricks(rule, size, scope)
        self.layers = Layers(scope, size, self._tables.layer_count, 4 * bricks, _PAGES_A_BRICK * bricks)
        self.types = PagedVolume(scope, size, 3 * bricks // 2)
        self.schedule = Schedule(self.layers, self, self._tables.sweeps)
        self.editor = Editor(self.layers)
        self._rule = DeviceArray.of(scope, self._tables.rule)
        self._luck_shift = rule.luck_shift(size)
        self._fused_code: dict[str, str] | None = None
        self._fused, self._threads = False, PAGE_ROWS

    # Editing

    def set_rule(self, rule: GrowthRule) -> None:
        """It has the same channels and the same number of passes."""
        new = Tables(rule.passes)
        table = DeviceArray.of(self._scope, new.rule)
        self.schedule.set_sweeps(new.sweeps)
        self._scope.free(self._rule)
        self._tables, self._rule, self._fused_code = new, table, None
        self._luck_shift = rule.luck_shift(self.layers.size)
        self._wake_unsettled(self.layers.slots()[:, 0, 0])

    def load(self, channels: Sequence[Bricks]) -> None:
        """Replaces the whole state."""
        values = np.array([_commonest_fill(channel) for channel in channels], np.uint8)
        if values[: self._visible].argmax() != 0:
            values[:] = 0  # a brick with no slot is drawn as air
        bricks = self.layers.load(channels, self._tables.background(values)[0])
        self.schedule.sleep()
        self._wake_unsettled(bricks)
        self.types.clear(len(bricks))
        self.show_all(self.types, 0, self._visible)

    def paint(self, mask: Mask, values: Sequence[int]) -> None:
        self.types.reserve(len(mask.bricks))
        self.editor.paint(mask, values)
        self.schedule.wake(mask.bricks)
        self.types.paint(mask, int(np.argmax(values[: self._visible])))

    def _wake_unsettled(self, bricks: Array) -> None:
        """Wakes all that might change, knowing only which bricks differ from the background."""
        layers = self.layers
        background, still = self._tables.background(layers.background[: self._tables.channels])
        if not still or (background != layers.background).any():
            bricks = np.arange(layers.brick_count)
        elif background.any():  # the edges border on zeros
            edges = np.ones(brick_counts(layers.size)[::-1], bool)
            edges[1:-1, 1:-1, 1:-1] = False
            bricks = np.union1d(bricks, np.flatnonzero(edges))
        self.schedule.wake(bricks)

    # Stepping

    def choose(self, dispatch: str, may_compile: bool) -> None:
        """`auto` fuses a rule of plain taps alone. Any other gains too little to be worth a compile."""
        wanted = dispatch == "fused" or (dispatch == "auto" and self._tables.plain)
        fused = wanted and isinstance(self._scope.device, Gpu)
        if fused and not may_compile:
            fused = self._kernels(True).compiled(self._kernel_name(True))
        if fused != self._fused:
            self._fused = fused
            self.schedule.prepare_again()

    def prepare(self, work: Work, threads: int, **arguments: Any) -> Launch:
        self._threads = threads
        if not isinstance(self._scope.device, Gpu):
            as_floats = self._tables.suits_floats(arguments["sweep"])
            arguments |= {"scratch": self._scratch, "reaches": self._tables.reaches, "as_floats": as_floats}
        if self.takes_bricks:
            arguments |= brick_emitter.weights(self._tables)
        arguments |= {"seed": self._seed, "luck_shift": self._luck_shift, "rule": self._rule}
        return self._kernels(self._fused).prepare(self._kernel_name(self._fused), work, **arguments)

    @property
    def takes_bricks(self) -> bool:
        return self._by_brick(self._fused)

    def _by_brick(self, fused: bool) -> bool:
        return fused and brick_emitter.suits(self._tables)

    def _kernel_name(self, fused: bool) -> str:
        return "step_brick" if self._by_brick(fused) else "step"

    @functools.cached_property
    def _scratch(self) -> tuple[Array, Array, Array]:
        from voxca.automata.growth.cpu.sources import scratch

        return scratch(cpu_threads.count(), self.layers.count)

    def _kernels(self, fused: bool) -> Kernels:
        if by_brick := self._by_brick(fused):
            constants = brick_emitter.DEFINES
        else:
            most_read = 8 * ceil_div(self._tables.channels, 8)
            constants = {"JOBS_A_GROUP": 1, "THREADS": self._threads, "MOST_READ": most_read}
        if fused and self._fused_code is None:
            self._fused_code = (brick_emitter if by_brick else emitter).emit(self._tables)
        defines = {**tables.DEFINES, **constants, "COMPETING": self._tables.competing}
        return self.layers.kernels("growth", _TWINS, defines, self._fused_code if fused else emitter.NOTHING)

    def tidied(self) -> None:
        self.types.shrink()

    # Showing

    def shown_types(self) -> PagedVolume:
        """The types lag behind the channels only if memory ran out."""
        self.schedule.show()
        return self.types

    def show(self, slots: DeviceArray, count: int) -> None:
        self._show(self.types, slots, count, 0, self._visible)

    def show_all(self, volume: PagedVolume, first_channel: int, channel_count: int) -> None:
        """For every brick with a slot: the heaviest of some channels or, of just one, its values."""
        if count := self.layers.slot_count - 1:
            with self._scope.temporary() as scope:
                slots = DeviceArray.of(scope, np.arange(1, count + 1, dtype=np.int32))
                self._show(volume, slots, count, first_channel, channel_count)

    def _show(self, volume: PagedVolume, slots: DeviceArray, count: int, first: int, channels: int) -> None:
        arguments = (
            self.layers.arguments | volume.writer(count) | {"first_channel": first, "channel_count": channels}
        )
        self.layers.kernels("growth", _TWINS).show(Work(count, count, 64), **arguments, slots=slots)


def _expected_bricks(rule: GrowthRule, size: Size, scope: Scope) -> int:
    """About how many the mature scene fills, if there is plenty of memory for them."""
    if rule.scene.extent is None:
        return 0
    share = 0.7 if rule.scene.layout == "scatter" else 0.5
    bricks = int(share * math.prod(brick_counts(rule.subject(size).size)))
    return min(bricks, _MOST_EXPECTED, scope.device.memory() // (4 * _PAGES_A_BRICK * PAGE_BYTES))


def _commonest_fill(channel: Bricks) -> int:
    """From a sample of the uniform bricks. Any background gives the right cells; this one needs few slots."""
    if not any(channel.fill.strides):  # one value stands for all
        return int(channel.fill[0])
    sample = np.setdiff1d(np.linspace(0, len(channel.fill) - 1, 1000).astype(int), channel.index)
    return int(np.bincount(channel.fill[sample], minlength=1).argmax())
