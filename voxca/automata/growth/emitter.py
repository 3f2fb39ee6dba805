"""Writes the straight-line sums of step.c. Only whole numbers reach the source: weights stay data.

A thread owns a row of 16 cells. Each row that it reads is loaded and unpacked once, and is then added by all
the taps that want it, in the rule's own order.
"""

from collections.abc import Iterator
from itertools import groupby

from voxca.automata.growth.tables import Sum, Tables, is_plain, towards
from voxca.automata.growth.taps import Tap
from voxca.compute.store.layout import MAX_WRITTEN

MOST_TAPS = 128
"""More would take long to compile, and outgrow the instruction cache. Other channels use the loop."""
_ROWS_AT_ONCE = 4
"""Loads that are under way together. More would run out of registers."""
NOTHING = {"growth/fused": ""}
"""For a kernel that fuses no channel."""

Run = list[tuple[int, Tap]]
"""The taps that read one row, each with its number."""


def emit(tables: Tables) -> dict[str, str]:
    """The file that step.c includes. It takes the channels whose taps are all plain, the shortest first."""
    plain = [
        (sweep * MAX_WRITTEN + channel, each)
        for sweep, sums in enumerate(tables.sums)
        for channel, each in sums.items()
        if each.taps and all(map(is_plain, each.taps))
    ]
    lines, room = [], MOST_TAPS
    for head, each in sorted(plain, key=lambda pair: len(pair[1].taps)):
        if (room := room - len(each.taps)) >= 0:
            lines += [f"if (head_row == {head}) {{", *_channel(each), "first_tap = head.y; }"]
    return {"growth/fused": "\n".join(lines)}


def _channel(each: Sum) -> Iterator[str]:
    for read, taps in groupby(enumerate(each.taps), lambda pair: pair[1].read):
        rows = [list(row) for _, row in groupby(taps, lambda pair: pair[1].offset[1:])]
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            yield from _rows(read, rows[first : first + _ROWS_AT_ONCE])


def _rows(read: int, rows: list[Run]) -> Iterator[str]:
    directions = 0
    for row in rows:
        for _, tap in row:
            directions |= towards(tap.offset)
    yield f"if ((held[{read}] & {directions}u) != 0u) {{"
    loaded = []
    for number, row in enumerate(rows):
        _, y, z = row[0][1].offset
        for side in sorted({word // 4 for word in words_read(row)}):
            yield f"uvec4 row{number}_{side + 1} = plain_row({read}, {side}, y + {y}, z + {z});"
        loaded += [_word(number, word) for word in words_read(row)]
    yield f"if (({' | '.join(loaded)}) != 0u) {{"
    for number, row in enumerate(rows):
        yield "{ float weight;"
        for word in words_read(row):
            yield f"vec4 cells{word + 4} = unpack({_word(number, word)});"
        for index, tap in row:
            yield f"weight = weight_of(head.x + {index});"
            for part in range(4):
                yield f"sum{part} += weight * {cells_from(4 * part + tap.offset[0])};"
        yield "}"
    yield "}}"


def words_read(row: Run, owned: int = 4) -> list[int]:
    """The words of four cells that a row's taps read, counted from the first of those that a thread owns."""
    return sorted({(tap.offset[0] + x) // 4 for _, tap in row for x in range(4 * owned)})


def _word(number: int, word: int) -> str:
    return f"row{number}_{word // 4 + 1}.{'xyzw'[word % 4]}"


def cells_from(first: int) -> str:
    return f"vec4({', '.join(f'cells{x // 4 + 4}.' + 'xyzw'[x % 4] for x in range(first, first + 4))})"
