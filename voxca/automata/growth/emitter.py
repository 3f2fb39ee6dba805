"""Writes the straight-line sums of the fused kernels. Only whole numbers reach the source: weights stay data.

A thread owns a row of 16 cells. Each row that it reads is loaded and unpacked once, and is then added by all
the taps that want it, in the rule's own order.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby
from operator import or_

from voxca.automata.growth.tables import Sum, Tables, is_plain, towards
from voxca.automata.growth.taps import Tap
from voxca.compute.store.layout import MAX_WRITTEN

MOST_FUSED = 128
"""Taps. More would take long to compile, and outgrow the instruction cache. Other channels use the loop."""
BRICK_CHANNELS = 4
"""The most whose rows step_brick.c can keep in registers."""
DEFINES = {"MOST_FUSED": MOST_FUSED, "BRICK_CHANNELS": BRICK_CHANNELS}
_ROWS_AT_ONCE = 4
"""Loads that are under way together. More would run out of registers."""

Numbered = tuple[int, Tap]
"""A tap, and the place of its weight."""
Row = tuple[int, list[Numbered]]
"""A number for a row that is read, and the taps that read it."""


def emit(tables: Tables) -> str:
    """For step.c. It takes the channels whose taps are all plain, the shortest first."""
    plain = [
        (sweep * MAX_WRITTEN + channel, each)
        for sweep, sums in enumerate(tables.sums)
        for channel, each in sums.items()
        if each.taps and all(map(is_plain, each.taps))
    ]
    lines, room = [], MOST_FUSED
    for head, each in sorted(plain, key=lambda pair: len(pair[1].taps)):
        if (room := room - len(each.taps)) >= 0:
            lines += [f"if (head_row == {head}) {{", *_channel(each), "first_tap = head.y; }"]
    return "\n".join(lines)


def fits_a_group(tables: Tables) -> bool:
    """Whether step_brick.c can take the rule."""
    small = tables.layer_count == tables.channels <= BRICK_CHANNELS
    return small and tables.plain and sum(len(each.taps) for each in tables.sums[0].values()) <= MOST_FUSED


def emit_brick(tables: Tables) -> str:
    """For step_brick.c."""
    return "\n".join(_all_channels(tables.sums[0]))


def _channel(each: Sum) -> Iterator[str]:
    for read, taps in groupby(enumerate(each.taps), lambda pair: pair[1].read):
        every_row = _rows(taps)
        for first in range(0, len(every_row), _ROWS_AT_ONCE):
            rows = every_row[first : first + _ROWS_AT_ONCE]
            directions = reduce(or_, (towards(tap.offset) for _, row in rows for _, tap in row))
            yield f"if (is_live({read}, {directions})) {{"
            yield from _loads(rows)
            loaded = (_word(number, word) for number, row in rows for word in _words(row))
            yield f"if (({' | '.join(loaded)}) != 0u) {{"
            yield from _terms(rows, "sum{part}", "weight_of(head.x + {index})")
            yield "}}"


def _all_channels(sums: dict[int, Sum]) -> Iterator[str]:
    taps = enumerate(tap for each in sums.values() for tap in each.taps)
    for channel in sums:
        for part in range(4):
            yield f"precise vec4 sum{channel}_{part} = vec4(as_number(rule[{4 * channel}].z));"
    for row in _rows(sorted(taps, key=lambda pair: (pair[1].read, pair[1].offset[::-1]))):
        # A branch for each row also keeps a compiler from loading them all first, which takes more registers.
        yield f"if (is_marked({sum({1 << tap.write for _, tap in row[1]})}u)) {{"
        yield from _loads([row])
        yield from _terms([row], "sum{channel}_{part}", "weights[{index}]")
        yield "}"
    for channel in sums:
        cells = ", ".join(f"pack(sum{channel}_{part})" for part in range(4))
        yield f"if (is_marked({1 << channel}u)) rows[{channel}] = NOTE({channel}, uvec4({cells}));"


def _rows(taps: Iterable[Numbered]) -> list[Row]:
    runs = groupby(taps, lambda pair: (pair[1].read, pair[1].offset[1:]))
    return list(enumerate(list(run) for _, run in runs))


def _loads(rows: list[Row]) -> Iterator[str]:
    for number, row in rows:
        read, (_, y, z) = row[0][1].read, row[0][1].offset
        for side in sorted({word // 4 for word in _words(row)}):
            yield f"uvec4 row{number}_{side + 1} = plain_row({read}, {side}, y + {y}, z + {z});"


def _terms(rows: list[Row], total: str, weight: str) -> Iterator[str]:
    """`total` and `weight` are templates of the code that names them."""
    for number, row in rows:
        yield "{ float weight;"
        for word in _words(row):
            yield f"vec4 cells{word + 4} = unpack({_word(number, word)});"
        for index, tap in row:
            yield f"weight = {weight.format(index=index)};"
            for part in range(4):
                cells = _cells(4 * part + tap.offset[0])
                yield f"{total.format(channel=tap.write, part=part)} += weight * {cells};"
        yield "}"


def _words(row: list[Numbered]) -> list[int]:
    """The words of four cells that a row's taps read, counted from the brick's first."""
    return sorted({(tap.offset[0] + x) // 4 for _, tap in row for x in range(16)})


def _word(number: int, word: int) -> str:
    return f"row{number}_{word // 4 + 1}.{'xyzw'[word % 4]}"


def _cells(first: int) -> str:
    return f"vec4({', '.join(f'cells{x // 4 + 4}.' + 'xyzw'[x % 4] for x in range(first, first + 4))})"
