"""A rule's passes as the store's sweeps, and as the table of numbers that the kernels read.

The channels are the first layers. A pass before the last writes layers of its own, so the state changes
only in the last sweep, and a generation is either done or not begun.
"""

import functools
import itertools
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from voxca.automata.growth import taps
from voxca.automata.growth.taps import Gate, Pass, Pull, Tap
from voxca.compute.store.layout import MAX_SWEEPS, MAX_WRITTEN
from voxca.compute.store.marks import Sweep
from voxca.core.grid import Array, Point

# The table has rows of 16 numbers, floats as their bits: a head for each sweep and channel, a pull for each
# channel, and then the taps. A GPU reads a row four numbers at a time, so the order of the columns matters.
ROW = 16
PULLS = MAX_SWEEPS * MAX_WRITTEN
FIRST_TAP, END_TAP, BIAS, FIRST_READ, READS, STEERS = range(6)
PULL_X, PULL_Y, PULL_Z, GNARL, FREQUENCY, PUSH, OBSTACLE, GNARL_Y, GNARL_Z, PULL_STRIDE = range(10)
READ, DX, DY, DZ, WEIGHT, TOWARDS, LOW, HIGH, ADD, LEAST, MOST, STRIDE, PHASE, SPAN, COMPETES, PLAIN = range(
    ROW
)

# For the CPU, how a sweep reads each layer: the least offsets, the greatest, what its windows test,
# and a bit for each direction in which it may read.
LOWEST, HIGHEST, TESTED, NEARBY = 0, 3, 6, 7
NOTHING, LUCK, SLIDE = range(3)
FLOAT_REACH = 4
"""Along x, of a tile of floats. A wider one would not stay in the cache."""
_MANY_TAPS = 6
"""For each layer read. With fewer, a tile of floats takes longer to fill than it saves."""

DEFINES: dict[str, int | float | str] = {"PULLS": PULLS} | {
    name: getattr(taps, name) for name in ("LUCK_LEVELS", "LUCK_ROW", "LUCK_WRAP")
}


_NO_GATE = Gate()


@dataclass(frozen=True)
class Sum:
    """How one layer is computed."""

    bias: float
    taps: list[Tap]
    first_read: int
    """The layer of the first channel that its taps may read."""
    pulls: tuple[Pull, ...] | None

    @functools.cached_property
    def reads(self) -> set[tuple[int, Point]]:
        """The channel and the offset of each cell that it depends on."""
        reads = {(tap.read, tap.offset) for tap in self.taps}
        for tap in self.taps:
            if self.pulls and tap.windowed and (pull := self.pulls[tap.read]).push:
                x, y, z = tap.offset
                reads |= {(pull.obstacle, (x + dx, y + dy, z + dz)) for dx, dy, dz in taps.SLIDES[1:]}
        return reads


class Tables:
    def __init__(self, passes: tuple[Pass, ...]) -> None:
        self.channels = len(passes[0].bias)
        self.layer_count = self.channels * len(passes)
        self.sums = _sums(passes)
        """For each sweep, by the channel written."""
        self.sweeps = [self._sweep(number) for number in range(len(passes))]
        self.competing = any(each.pulls or any(tap.competes for tap in each.taps) for each in passes)
        self.plain = all(is_plain(tap) for each in passes for tap in each.taps)
        self.rule = self._rule(passes[-1].pulls or ())

    def background(self, values: Array) -> tuple[Array, bool]:
        """Every layer in space that is filled with these channel values, and whether it stays so."""
        layers, still = np.pad(values, (0, self.layer_count - self.channels)), True
        for sweep, sums in zip(self.sweeps, self.sums, strict=True):
            for channel, each in sums.items():
                value = _in_uniform_space(each, layers[each.first_read :].tolist())
                if value is not None and sweep.first_layer:
                    layers[sweep.first_layer + channel] = value
                still &= value == layers[sweep.first_layer + channel]
        return layers, bool(still)

    def _sweep(self, number: int) -> Sweep:
        sums = self.sums[number]
        reads = {
            (channel, each.first_read + read, *offset)
            for channel, each in sums.items()
            for read, offset in each.reads
        }
        first_layer = (number + 1) % len(self.sums) * self.channels
        return Sweep(first_layer, sum(1 << channel for channel in sums), _matrix(reads, 5, int))

    def _rule(self, pulls: tuple[Pull, ...]) -> Array:
        start = np.zeros((PULLS + MAX_WRITTEN, ROW))
        start[PULLS : PULLS + len(pulls), : len(Pull._fields)] = np.reshape(pulls, (-1, len(Pull._fields)))
        rows: list[tuple] = []
        for sweep, sums in enumerate(self.sums):
            for channel, each in sums.items():
                reads = sum({1 << read for read, _ in each.reads})
                first = len(start) + len(rows)
                head = (
                    first,
                    first + len(each.taps),
                    each.bias,
                    each.first_read,
                    reads,
                    each.pulls is not None,
                )
                start[sweep * MAX_WRITTEN + channel, : len(head)] = head
                rows += map(_tap_row, each.taps)
        numbers = np.concatenate([start, _matrix(rows, ROW, float)])
        table = numbers.astype(np.int64).astype(np.int32)
        for place in (np.s_[:PULLS, BIAS], np.s_[len(start) :, WEIGHT], np.s_[len(start) :, ADD]):
            table[place] = numbers[place].astype(np.float32).view(np.int32)
        return table

    @functools.cached_property
    def reaches(self) -> Array:
        reaches = np.zeros((len(self.sweeps), self.layer_count, NEARBY + 1), np.int32)
        for reach, sweep, sums in zip(reaches, self.sweeps, self.sums, strict=True):
            np.minimum.at(reach[:, LOWEST:HIGHEST], sweep.reads[:, 1], sweep.reads[:, 2:])
            np.maximum.at(reach[:, HIGHEST:TESTED], sweep.reads[:, 1], sweep.reads[:, 2:])
            directions = [towards(offset) for offset in map(tuple, sweep.reads[:, 2:].tolist())]
            np.bitwise_or.at(reach[:, NEARBY], sweep.reads[:, 1], np.array(directions, np.int32))
            tested = {
                each.first_read + tap.read: SLIDE if each.pulls else LUCK
                for each in sums.values()
                for tap in each.taps
                if tap.windowed
            }
            reach[list(tested), TESTED] = list(tested.values())
        return reaches

    def suits_floats(self, sweep: int) -> bool:
        """Whether the CPU should turn the cells that a sweep reads into floats once, and not for each tap."""
        reads = self.sweeps[sweep].reads
        many = len(reads) >= _MANY_TAPS * len(np.unique(reads[:, 1]))
        return self.plain and many and bool((abs(reads[:, 2]) <= FLOAT_REACH).all())


def is_plain(tap: Tap) -> bool:
    """Whether it simply adds its weight times the cell read."""
    return not (tap.windowed or tap.gate or tap.competes)


@functools.cache
def towards(offset: Point) -> int:
    """A bit for each direction in which lies a brick that holds a cell read at this offset."""
    x, y, z = (
        (step < 0) + (1 << n) + (step > 0) * (1 << 2 * n) for step, n in zip(offset, (1, 3, 9), strict=True)
    )
    return x * y * z


def _tap_row(tap: Tap) -> tuple:
    _, read, offset, weight, low, high, gate, competes = tap
    plain = not (gate or competes) and is_plain(tap)
    return read, *offset, weight, towards(offset), low, high, *(gate or _NO_GATE), competes, plain


def _matrix(rows: Collection[tuple], width: int, dtype: type) -> Array:
    """Quicker than `np.array`, which first has to find the shape."""
    return np.fromiter(itertools.chain.from_iterable(rows), dtype, len(rows) * width).reshape(-1, width)


def _sums(passes: tuple[Pass, ...]) -> list[dict[int, Sum]]:
    channels = len(passes[0].bias)
    sweeps = [
        {channel: Sum(bias, [], number * channels, each.pulls) for channel, bias in enumerate(each.bias)}
        for number, each in enumerate(passes)
    ]
    for sums, each in zip(sweeps, passes, strict=True):
        for tap in each.taps:
            sums[tap.write].taps.append(tap)
    if len(passes) > 1:
        # What the last pass only copies, the last sweep computes in place of the one before.
        *_, before, last = sweeps
        copied = [c for c, each in last.items() if _only_copies(each, c)]
        needed = {read for c, each in last.items() if c not in copied for read, _ in each.reads}
        last |= {channel: before[channel] for channel in copied if channel not in needed}
        sweeps[-2] = {channel: each for channel, each in before.items() if channel in needed}
    return sweeps


def _only_copies(each: Sum, channel: int) -> bool:
    if each.bias or len(each.taps) != 1:
        return False
    return each.taps[0] == Tap(channel, channel, (0, 0, 0), 1.0, competes=each.taps[0].competes)


def _in_uniform_space(each: Sum, values: list[int]) -> int | None:
    """None if the result depends on the cell's luck."""
    if not any(values):
        return int(min(max(float(np.float32(each.bias)), 0), 255))
    total, largest = np.float32(each.bias), np.float32(0)
    for tap in each.taps:
        if values[tap.read] and (term := tap.term(values[tap.read])):
            if tap.windowed:
                return None
            total, largest = (total, max(largest, term)) if tap.competes else (total + term, largest)
    return int(min(max(float(total + largest), 0), 255))
