"""Kernels as a rule file writes them, and how their shorthand expands into taps."""

import functools
import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self
from unicodedata import normalize

from pydantic import BeforeValidator, Field, field_serializer, model_validator

from voxca.automata.growth.channels import ChannelTable, Weight, turned
from voxca.automata.growth.formulas import FORMULAS, NUMBER, WHOLE, Formula, Fraction, Row
from voxca.automata.growth.taps import LUCK_LEVELS, MAX_OFFSET, MAX_WEIGHT, Gate, Tap, luck_level
from voxca.core.grid import Point
from voxca.core.rule import KeyPath, RuleError

MAX_TAPS = 16 * (2 * MAX_OFFSET + 1) ** 3
"""Enough for the largest classic file."""
EVEN_STRIDE = 159
"""256 over the golden ratio: its multiples fill any window as evenly as any sequence can."""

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
Radius = Annotated[float, Field(ge=0, le=MAX_OFFSET), *NUMBER]
Level = Annotated[int, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT), *WHOLE]
Loss = Annotated[float, Field(ge=0, le=MAX_WEIGHT), *NUMBER]


class Spot(NamedTuple):
    """One offset of an entry, as it is for the heading east. The window is in levels of luck."""

    offset: Point
    low: int
    high: int
    gate: Gate | None = None


class Entry(Row):
    """One line of a kernel's `taps`. With no offset, it reads the cell that it writes."""

    source: Offsets | None = Field(None, alias="from")
    """The cell read, seen from the cell written."""
    to: Offsets | None = None
    """The cell written, seen from the cell read."""
    ball: tuple[Radius, Radius, Radius] | None = None
    """Radii in x, y and z: every cell in that ball about each offset."""
    weight: Weight = 1.0
    add: Weight = 0.0
    """Added to the term, unless the value read is 0."""
    fade: tuple[Loss, Loss, Loss] | None = None
    """Taken from the term for each cell that it travels sideways, up and down."""
    when: tuple[Level, Level] = (1, 255)
    """The least and the greatest value read that it answers to."""
    chance: tuple[Fraction, Fraction] = (0.0, 1.0)
    beat: tuple[Fraction, Fraction] | None = None
    """Like `chance`, but drawn from the value read, so a tip that counts down meets it evenly."""
    every: Annotated[float, Field(ge=1, le=LUCK_LEVELS), *NUMBER] | None = None
    """Makes the beat come round once in this many values. With no `beat`, just one of them counts."""
    phase: Fraction = 0.0
    """How far the beat's window moves on, wrapping round."""
    pick: bool = False
    """Shares the window out among the offsets, so that a cell takes one of them."""
    around: bool = False
    """Repeats the entry for all four headings. In a kernel with a headed channel, every entry does."""
    shift: Fraction = 0.0
    """How far the windows move on, wrapping round, for each quarter turn."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.source and self.to:
            raise ValueError("give 'from' or 'to', not both")
        for key, window in (("chance", self.chance), ("beat", self.beat)):
            if window and window[0] > window[1]:
                raise ValueError(f"the {key} window {list(window)} runs backwards; put its low edge first")
        if self.phase and not (self.beat or self.every):
            raise ValueError("a phase moves a beat; add 'beat' or 'every'")
        return self

    @field_serializer("source", "to")
    def _unlisted(self, offsets: tuple[Point, ...] | None) -> Any:
        return offsets[0] if offsets and len(offsets) == 1 else offsets

    @property
    def shift_levels(self) -> int:
        return round(self.shift * LUCK_LEVELS)

    @property
    def dialled_window(self) -> bool:
        return _any_formula(*self.chance, self.shift)

    def centres(self) -> tuple[Point, ...]:
        return self.source or tuple((-x, -y, -z) for x, y, z in self.to or [(0, 0, 0)])

    def count(self) -> int:
        return len(self.centres()) * len(_ball(self.ball))

    def spots(self) -> list[Spot]:
        centres, gate = self.centres(), self._gate()
        low, high = map(luck_level, self.chance)
        spots = []
        for number, (x, y, z) in enumerate(centres):
            window = low, high
            if self.pick:
                start, end = (low + (high - low) * share // len(centres) for share in (number, number + 1))
                window = start, end
            spots += [Spot((x + a, y + b, z + c), *window, gate) for a, b, c in _ball(self.ball)]
        if self.fade is None or gate is None:
            return spots
        # A value that came from its own cell would lose nothing, and so would never fade.
        return [
            Spot(offset, start, end, Gate(gate.add - _lost(offset, self.fade), *gate[1:]))
            for offset, start, end, _ in spots
            if any(offset)
        ]

    def _gate(self) -> Gate | None:
        """Whether there is one depends on how the entry is written, and not on the dials."""
        gated = self.add or self.fade or self.beat or self.every or self.when != (1, 255)
        if not (gated or _any_formula(self.add, *self.when)):
            return None
        least, most = min(max(int(self.when[0]), 1), 256), min(max(int(self.when[1]), 0), 255)
        if not (self.beat or self.every):
            return Gate(float(self.add), least, most)
        stride = round(LUCK_LEVELS / self.every) if self.every else EVEN_STRIDE
        low, high = map(luck_level, self.beat) if self.beat else (0, stride)
        phase = -(low + round(self.phase * LUCK_LEVELS)) % LUCK_LEVELS
        return Gate(float(self.add), least, most, stride, phase, high - low)


def _any_formula(*values: Any) -> bool:
    return not FORMULAS.isdisjoint(map(type, values))


def _lost(offset: Point, fade: tuple[float, float, float]) -> float:
    (x, y, z), (sideways, up, down) = offset, fade
    return math.sqrt(sideways**2 * (x * x + z * z) + ((up if y < 0 else down) * y) ** 2)


def _turned_gate(gate: Gate | None, shift: int) -> Gate | None:
    """A gate whose beat has moved on by some levels."""
    if not (gate and gate.stride):
        return gate
    add, least, most, stride, phase, span = gate
    return Gate(add, least, most, stride, (phase - shift) % LUCK_LEVELS, span)


class Kernel(Row):
    """The taps by which one channel is written from another."""

    write: str
    read: str
    turn: Turn = "ahead"
    """The heading written, seen from the heading that the offsets are given for."""
    axis: Axis | None = Field(None, alias="pass")
    taps: tuple[Entry, ...]

    def names_used(self) -> set[str]:
        """The words of its expressions, and so every dial and formula that it depends on."""
        values = (value for entry in self.taps for value in vars(entry).values())
        parts = (part for value in values for part in (value if isinstance(value, tuple) else (value,)))
        texts = (
            normalize("NFKC", part.text) for part in parts if isinstance(part, Formula)
        )  # as Python reads names
        return {word for text in texts for word in re.findall(r"\w+", text)}

    def expanded(self, table: ChannelTable, path: KeyPath, room: int) -> list[Tap]:
        """Its taps. They are remembered, since a turned dial leaves many kernels as they were."""
        key = table.names, table.keeps_max
        if key not in self._expansions or len(self._expansions[key]) > room:
            self._expansions[key] = [placed.tap for placed in expand(self, table, path, room)]
        return self._expansions[key]

    @functools.cached_property
    def _expansions(self) -> dict[tuple, list[Tap]]:
        return {}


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
    turn, headed = TURNS.index(kernel.turn), len(writes) > 1 or len(reads) > 1
    headings = [(writes[(n + turn) % len(writes)], reads[n % len(reads)]) for n in range(4)]
    for number, entry in enumerate(kernel.taps):
        four_ways = headed or entry.around
        room -= entry.count() * (4 if four_ways else 1)
        if room < 0:
            raise RuleError((*path, "taps", number), f"the rule passes {MAX_TAPS:,} taps here; use fewer")
        shift = entry.shift_levels
        if shift and not four_ways:
            raise RuleError((*path, "taps", number, "shift"), "this tap has one heading; add around = true")
        weight, dialled_window = float(entry.weight), entry.dialled_window
        competes = table.keeps_max[writes[0]] and weight >= 0
        weighs, pairs = weight != 0 or isinstance(entry.weight, Formula), headings[: 4 if four_ways else 1]
        made: dict[Tap, int] = {}
        for place, (east, low, high, gate) in enumerate(entry.spots()):
            offsets = _turns(east)[: len(pairs)]
            for offset in offsets if kernel.axis else offsets[:1]:
                _check_offset(offset, kernel.axis, (*path, "taps", number))
            if not (weighs or gate):
                continue
            for quarters, (write, read) in enumerate(pairs):
                moved, windows = gate, [(low, high)]
                if shift:
                    moved, windows = (
                        _turned_gate(gate, quarters * shift),
                        shifted(low, high, quarters * shift),
                    )
                    windows += [(0, 0)] * (dialled_window and len(windows) == 1)
                # The compiled kernel depends on which taps there are, so those that a dial could wake stay.
                for start, end in windows:
                    tap = Tap(write, read, offsets[quarters], weight, start, end, moved, competes)
                    # Turning maps some offsets, such as straight up, onto taps that are already there.
                    new = headed or made.setdefault(tap, quarters) == quarters
                    if new and (start < end or dialled_window):
                        yield Placed(tap, number, place, quarters)


@functools.lru_cache(maxsize=1024)
def _turns(offset: Point) -> tuple[Point, ...]:
    return tuple(turned(offset, quarters) for quarters in range(4))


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
