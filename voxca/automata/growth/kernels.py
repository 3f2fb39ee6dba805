"""Kernels as a rule file writes them, and how their shorthand expands into taps."""

import functools
import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, field_serializer, model_validator

from voxca.automata.growth.channels import ChannelTable, Weight, turned
from voxca.automata.growth.taps import LUCK_LEVELS, MAX_OFFSET, Tap, luck_level
from voxca.core.grid import Point
from voxca.core.rule import Data, KeyPath, RuleError

MAX_TAPS = 16 * (2 * MAX_OFFSET + 1) ** 3
"""Enough for the largest classic file."""

Axis = Literal["x", "y", "z"]
AXES: tuple[Axis, ...] = ("x", "y", "z")
Turn = Literal["ahead", "right", "back", "left"]
TURNS: tuple[Turn, ...] = ("ahead", "right", "back", "left")


def _listed(offsets: Any) -> Any:
    """One offset stands for a list of one."""
    if not isinstance(offsets, list | tuple) or not offsets:
        raise ValueError("write an offset like [0, 1, 0], or a list of them")
    listed = offsets if isinstance(offsets[0], list | tuple) else [offsets]
    for offset in listed:
        if not isinstance(offset, list | tuple) or len(offset) != 3:
            raise ValueError(f"an offset is three whole numbers [x, y, z], not {offset!r:.40}")
        if any(isinstance(step, int | float) and abs(step) > MAX_OFFSET for step in offset):
            raise ValueError(f"{list(offset)!r:.40} is too far; keep offsets within {MAX_OFFSET}")
    return listed


Offsets = Annotated[tuple[Point, ...], BeforeValidator(_listed)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Radius = Annotated[float, Field(ge=0, le=MAX_OFFSET)]


class Spot(NamedTuple):
    """One offset of an entry, as it is for the heading east. The window is in levels of luck."""

    offset: Point
    low: int
    high: int


class Entry(Data):
    """One line of a kernel's `taps`. With no offset, it reads the cell that it writes."""

    source: Offsets | None = Field(None, alias="from")
    """The cell read, seen from the cell written."""
    to: Offsets | None = None
    """The cell written, seen from the cell read."""
    ball: tuple[Radius, Radius, Radius] | None = None
    """Radii in x, y and z: every cell in that ball about each offset."""
    weight: Weight = 1.0
    chance: tuple[Fraction, Fraction] = (0.0, 1.0)
    pick: bool = False
    """Shares the window out among the offsets, so that a cell takes one of them."""
    around: bool = False
    """Repeats the entry for all four headings. In a kernel with a headed channel, every entry does."""
    shift: Fraction = 0.0
    """How far the window moves on, wrapping round, for each quarter turn."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.source and self.to:
            raise ValueError("give 'from' or 'to', not both")
        if self.chance[0] > self.chance[1]:
            raise ValueError(f"the chance window {list(self.chance)} runs backwards; put its low edge first")
        return self

    @field_serializer("source", "to")
    def _unlisted(self, offsets: tuple[Point, ...] | None) -> Any:
        return offsets[0] if offsets and len(offsets) == 1 else offsets

    @property
    def shift_levels(self) -> int:
        return round(self.shift * LUCK_LEVELS)

    def centres(self) -> tuple[Point, ...]:
        return self.source or tuple((-x, -y, -z) for x, y, z in self.to or [(0, 0, 0)])

    def count(self) -> int:
        return len(self.centres()) * len(_ball(self.ball))

    def spots(self) -> list[Spot]:
        centres = self.centres()
        low, high = map(luck_level, self.chance)
        spots = []
        for number, (x, y, z) in enumerate(centres):
            window = low, high
            if self.pick:
                start, end = (low + (high - low) * share // len(centres) for share in (number, number + 1))
                window = start, end
            spots += [Spot((x + a, y + b, z + c), *window) for a, b, c in _ball(self.ball)]
        return spots


class Kernel(Data):
    """The taps by which one channel is written from another."""

    write: str
    read: str
    turn: Turn = "ahead"
    """The heading written, seen from the heading that the offsets are given for."""
    axis: Axis | None = Field(None, alias="pass")
    taps: tuple[Entry, ...]


class Placed(NamedTuple):
    """A tap, and the place in a kernel that it comes from."""

    tap: Tap
    entry: int
    spot: int
    quarters: int


def expand(kernel: Kernel, table: ChannelTable, path: KeyPath = (), room: int = MAX_TAPS) -> Iterator[Placed]:
    """The taps of a kernel, which is refused before it makes more than `room` of them."""
    writes = table.indices(kernel.write, (*path, "write"))
    reads = table.indices(kernel.read, (*path, "read"))
    if kernel.turn != "ahead" and len(writes) == 1:
        raise RuleError((*path, "turn"), f"'{kernel.write}' has no heading to turn; remove this key")
    turn = TURNS.index(kernel.turn)
    for number, entry in enumerate(kernel.taps):
        four_ways = entry.around or len(writes) > 1 or len(reads) > 1
        room -= entry.count() * (4 if four_ways else 1)
        if room < 0:
            raise RuleError((*path, "taps", number), f"the rule passes {MAX_TAPS:,} taps here; use fewer")
        shift = entry.shift_levels
        if shift and not four_ways:
            raise RuleError((*path, "taps", number, "shift"), "this tap has one heading; add around = true")
        made: dict[Tap, int] = {}
        for (place, spot), quarters in itertools.product(
            enumerate(entry.spots()), range(4 if four_ways else 1)
        ):
            offset = turned(spot.offset, quarters)
            _check_offset(offset, kernel.axis, (*path, "taps", number))
            write, read = writes[(quarters + turn) % len(writes)], reads[quarters % len(reads)]
            for window in shifted(spot.low, spot.high, quarters * shift):
                tap = Tap(write, read, offset, entry.weight, *window)
                # Turning maps some offsets, such as straight up, onto taps that are already there.
                if made.setdefault(tap, quarters) == quarters:
                    yield Placed(tap, number, place, quarters)


def shifted(low: int, high: int, shift: int) -> list[tuple[int, int]]:
    """A window moved on. One that passes the end is in two pieces."""
    start = (low + shift) % LUCK_LEVELS
    end = start + high - low
    if high - low == LUCK_LEVELS:
        return [(low, high)]
    return [(start, end)] if end <= LUCK_LEVELS else [(start, LUCK_LEVELS), (0, end - LUCK_LEVELS)]


def _check_offset(offset: Point, axis: Axis | None, path: KeyPath) -> None:
    if max(map(abs, offset)) > MAX_OFFSET:
        raise RuleError(path, f"this reaches {list(offset)}; keep offsets within {MAX_OFFSET}")
    if axis and any(step for step, name in zip(offset, AXES, strict=True) if name != axis):
        raise RuleError(path, f"{list(offset)} is off the {axis} axis; move it to another pass")


@functools.lru_cache(maxsize=64)
def _ball(radii: tuple[float, float, float] | None) -> tuple[Point, ...]:
    if radii is None:
        return ((0, 0, 0),)
    xs, ys, zs = (
        [(step, (step / r) ** 2 if step else 0) for step in range(-int(r), int(r) + 1)] for r in radii
    )
    return tuple((x, y, z) for x, a in xs for y, b in ys for z, c in zs if a + b + c <= 1 + 1e-9)
