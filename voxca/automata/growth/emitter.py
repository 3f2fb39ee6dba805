"""Writes the straight-line sums of the fused kernel from a list of taps. Only numbers reach the source.

An invocation owns a word (four cells along x) in each of `span` layers. Every word that it reads is
loaded and unpacked once, and is then added to all the sums that want it, in the rule's own order.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from voxca.automata.growth.taps import Pass, Tap

Row = tuple[int, int]
"""A row that is read: its z and y, from the invocation's first cell."""
Use = tuple[Tap, int]
"""A tap, and the layer whose sum it feeds."""


def emit(each: Pass) -> tuple[int, str]:
    """The span, and the code that fused.c includes."""
    channels = len(each.bias)
    span = 4 if channels <= 4 and len(each.taps) <= 128 else 1  # more would run out of registers
    sums = [(channel, layer) for layer in range(span) for channel in range(channels)]
    lines = [f"precise vec4 sum{c}_{layer} = vec4({_number(each.bias[c])});" for c, layer in sums]
    for read, taps in groupby(each.taps, lambda tap: tap.read):
        lines += _read_channel(read, list(taps), span)
    for layer in range(span):
        lines.append(f"BEGIN_WORD({layer})")
        for channel in range(channels):
            lines.append(f"PUT({channel}, old{channel % 4}, new{channel % 4}, sum{channel}_{layer})")
        lines.append("END_WORD")
    return span, "\n".join(lines)


def _read_channel(read: int, taps: list[Tap], span: int) -> Iterator[str]:
    rows: dict[Row, list[Use]] = defaultdict(list)
    for tap in taps:
        for layer in range(span):
            rows[tap.offset[2] + layer, tap.offset[1]].append((tap, layer))
    words = {
        row: sorted({(tap.offset[0] + i) // 4 for tap, _ in rows[row] for i in (0, 3)})
        for row in sorted(rows)
    }

    # Many channels are mostly empty. Where there are few, the branches cost more than they save.
    sparse = span == 1
    yield f"if ((present & {1 << read}u) != 0u) {{" if sparse else "{"
    for row, xs in words.items():
        for x in xs:
            yield f"uint {_word(row, x)} = GET({read}, old{read % 4}, {x}, {row[1]}, {row[0]});"
    loaded = " | ".join(_word(row, x) for row, xs in words.items() for x in xs)
    yield f"if (({loaded}) != 0u) {{" if sparse else "{"
    for row, xs in words.items():
        yield from _add_row(row, xs, rows[row])
    yield "}}"


def _add_row(row: Row, xs: list[int], uses: list[Use]) -> Iterator[str]:
    chancy = any(tap.windowed for tap, _ in uses)
    yield f"if (({' | '.join(_word(row, x) for x in xs)}) != 0u) {{" if chancy else "{"
    for x in xs:
        yield f"vec4 cells{_name(x)} = unpack({_word(row, x)});"
        if chancy:
            yield f"vec4 luck{_name(x)} = LUCK({x}, {row[1]}, {row[0]});"
    for tap, layer in uses:
        cells = _shifted("cells", tap.offset[0])
        if tap.windowed:
            cells = f"by_chance({cells}, {_shifted('luck', tap.offset[0])}, {tap.low}, {tap.high})"
        yield f"sum{tap.write}_{layer} += {_number(tap.weight)} * {cells};"
    yield "}"


def _shifted(vector: str, dx: int) -> str:
    return f"vec4({', '.join(vector + _name(x // 4) + '.' + 'xyzw'[x % 4] for x in range(dx, dx + 4))})"


def _word(row: Row, x: int) -> str:
    return f"word{_name(x)}{_name(row[1])}{_name(row[0])}"


def _name(offset: int) -> str:
    return f"_{offset}".replace("-", "m")


def _number(value: float) -> str:
    """Bits, as not every compiler rounds a decimal to the nearest float32."""
    return f"uintBitsToFloat({int(np.float32(value).view(np.uint32)):#x}u)"
