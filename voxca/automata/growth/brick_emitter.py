"""Writes the straight-line sums of step_brick.c, which computes all the channels of a small rule at once.

A thread owns half a row. Each row that it reads is loaded and unpacked once for all the channels. Weights are
the kernel's arguments, so they take no registers, and a change of them needs no compile.
"""

from collections.abc import Iterator
from itertools import groupby, product
from typing import NamedTuple

from voxca.automata.growth.emitter import MOST_TAPS, Run, cells_from, words_read
from voxca.automata.growth.tables import Tables
from voxca.automata.growth.taps import Tap
from voxca.core.grid import BRICK, ceil_div

_MOST_CHANNELS = 4
"""More sums would not fit in registers."""
DEFINES = {"JOBS_A_GROUP": _MOST_CHANNELS, "MOST_READ": _MOST_CHANNELS, "THREADS": 2 * BRICK}
"""There is a thread for each half row of a plane."""
_WORDS = 2
"""That a thread owns."""
_ROWS_AT_ONCE = 8
"""They are loaded while those before them are added. Loading all at once would take too many registers."""
_MOST_CARRIED = 16
"""Half rows that stay in registers from one plane to the next, and so are not loaded again."""


class Half(NamedTuple):
    """Half a row of a channel, seen from the thread's own. `x` counts halves."""

    read: int
    x: int
    y: int
    z: int

    @property
    def name(self) -> str:
        return "half_" + "_".join(map(str, self)).replace("-", "minus")

    @property
    def next_plane(self) -> "Half":
        return self._replace(z=self.z + 1)

    def load(self) -> str:
        return f"uvec2 {self.name} = plain_half({self.read}, x + {self.x}, y + {self.y}, z + {self.z});"


def suits(tables: Tables) -> bool:
    small = tables.layer_count == tables.channels <= _MOST_CHANNELS
    return small and tables.plain and 0 < len(_taps(tables)) <= MOST_TAPS


def weights(tables: Tables) -> dict[str, tuple[float, ...]]:
    """The arguments that the code declares: each tap's weight, and then each channel's bias."""
    numbers = [*(tap.weight for tap in _taps(tables)), *(each.bias for each in tables.sums[0].values())]
    padded = numbers + [0.0] * 3
    return {f"weights{n}": tuple(padded[4 * n : 4 * n + 4]) for n in range(ceil_div(len(numbers), 4))}


def emit(tables: Tables) -> dict[str, str]:
    """The files that step_brick.c includes."""
    taps = _taps(tables)
    fused = sum({1 << tap.write for tap in taps})
    declarations = f"#pragma scalar vec4 {' '.join(weights(tables))}\n#define FUSED_CHANNELS {fused}u"
    return {"growth/weights": declarations, "growth/brick": "\n".join(_sums(taps))}


def _taps(tables: Tables) -> list[Tap]:
    """In an order that keeps each channel's own."""
    taps = (tap for each in tables.sums[0].values() for tap in each.taps)
    return sorted(taps, key=lambda tap: (tap.read, tap.offset[::-1]))


def _sums(taps: list[Tap]) -> Iterator[str]:
    channels = sorted({tap.write for tap in taps})
    runs = [list(run) for _, run in groupby(enumerate(taps), lambda pair: (pair[1].read, pair[1].offset[1:]))]
    batches = [runs[first : first + _ROWS_AT_ONCE] for first in range(0, len(runs), _ROWS_AT_ONCE)]
    loads = [[half for run in batch for half in _halves_read(run)] for batch in batches]
    read = [half for batch in loads for half in batch]
    carried = [half for half in read if half.x == 0 and half.next_plane in read][:_MOST_CARRIED]
    olds = [Half(channel, 0, 0, 0) for channel in channels]
    loads.append([half for half in olds if half not in read])

    yield from (f"uvec4 notes{channel} = uvec4(0u);" for channel in channels)
    yield "int z = 0;"
    yield from (half.load() for half in carried)
    yield "for (; z < BRICK; z++) {"
    for channel, part in product(channels, range(_WORDS)):
        yield f"precise vec4 sum{channel}_{part} = vec4({_weight(len(taps) + channel)});"
    for halves, batch_before in zip(loads, [[], *batches], strict=True):
        yield from (half.load() for half in halves if half not in carried)
        yield from _terms(batch_before) if batch_before else ()
    for c, old in zip(channels, olds, strict=True):
        yield _if_wanted({c})
        yield f"notes{c} = noted(ARGS, job, overhangs, z, {c}, notes{c}, {old.name}, sum{c}_0, sum{c}_1);"
    yield from (f"{half.name} = {half.next_plane.name};" for half in carried)
    yield "}"
    yield from (f"{_if_wanted({c})} share_notes(ARGS, {c}, notes{c});" for c in channels)


def _terms(runs: list[Run]) -> Iterator[str]:
    yield f"{_if_wanted({tap.write for run in runs for _, tap in run})} {{"
    for run in runs:
        yield "{"
        for word in words_read(run, _WORDS):
            yield f"vec4 cells{word + 4} = unpack({_half_with(run, word).name}.{'xy'[word % _WORDS]});"
        for (index, tap), part in product(run, range(_WORDS)):
            yield f"sum{tap.write}_{part} += {_weight(index)} * {cells_from(4 * part + tap.offset[0])};"
        yield "}"
    yield "}"


def _halves_read(run: Run) -> list[Half]:
    return sorted({_half_with(run, word) for word in words_read(run, _WORDS)})


def _half_with(run: Run, word: int) -> Half:
    _, tap = run[0]
    return Half(tap.read, word // _WORDS, *tap.offset[1:])


def _if_wanted(channels: set[int]) -> str:
    return f"if ((wanted & {sum(1 << channel for channel in channels)}u) != 0u)"


def _weight(index: int) -> str:
    return f"weights{index // 4}.{'xyzw'[index % 4]}"
