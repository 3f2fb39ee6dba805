"""Changes one tap or bias of a rule, spelling out no more of its shorthand than it must."""

from typing import Any, TypeVar

from pydantic import ValidationError

from voxca.automata.growth.channels import Channel, ChannelTable, turned
from voxca.automata.growth.kernels import Axis, Entry, Kernel, Placed, Spot, expand, shifted
from voxca.automata.growth.taps import LUCK_LEVELS, Tap
from voxca.core.errors import VoxcaError
from voxca.core.rule import Data

DataT = TypeVar("DataT", bound=Data)


def with_bias(table: ChannelTable, index: int, value: float, symmetric: bool) -> tuple[Channel, ...]:
    declared, heading = table.slots[index]
    channels = list(table.channels)
    biases = [value if symmetric or h == heading else b for h, b in enumerate(channels[declared].biases)]
    bias = biases if len(set(biases)) > 1 else value
    channels[declared] = _validated(Channel, channels[declared].model_dump() | {"bias": bias})
    return tuple(channels)


def with_tap(
    kernels: tuple[Kernel, ...],
    table: ChannelTable,
    axis: Axis | None,
    old: Tap | None,
    new: Tap | None,
    symmetric: bool,
) -> tuple[Kernel, ...]:
    draft = _Draft(list(kernels), table, axis)
    if old is not None and draft.find(old) is None:
        raise VoxcaError("that tap is not in the rule; pick one that is")
    if not symmetric:
        draft.replace(old, new)
    elif not draft.replace_in_shorthand(old, new):
        # A quarter turn would carry a tap out of the x or the z pass of a separable rule.
        turns = (0, 2) if axis in ("x", "z") else range(4)
        pairs = [(_turned(old, quarters, table), _turned(new, quarters, table)) for quarters in turns]
        for tap in dict.fromkeys(before or after for before, after in pairs):
            if tap is not None and (twin := draft.twin(tap)) is not None:
                draft.replace(old if tap == old else twin, None)
        for tap in dict.fromkeys(after for _, after in pairs):
            draft.replace(None, tap)
    return tuple(kernel for kernel in draft.kernels if kernel.taps)


class _Draft:
    """A rule's kernels while the taps of one pass are edited."""

    def __init__(self, kernels: list[Kernel], table: ChannelTable, axis: Axis | None) -> None:
        self.kernels, self.table, self.axis = kernels, table, axis

    def _of_pair(self, tap: Tap) -> list[tuple[int, Placed]]:
        return [
            (number, placed)
            for number, kernel in enumerate(self.kernels)
            if kernel.axis == self.axis
            and tap.write in self.table.indices(kernel.write, ())
            and tap.read in self.table.indices(kernel.read, ())
            for placed in expand(kernel, self.table)
        ]

    def find(self, tap: Tap) -> tuple[int, Placed] | None:
        return next(((number, placed) for number, placed in self._of_pair(tap) if placed.tap == tap), None)

    def twin(self, tap: Tap) -> Tap | None:
        """The tap that differs from this one in its weight at most."""
        taps = (placed.tap for _, placed in self._of_pair(tap))
        return next((other for other in taps if other._replace(weight=tap.weight) == tap), None)

    def replace(self, old: Tap | None, new: Tap | None) -> None:
        """Edits one tap alone. The other headings that its entry made are spelt out."""
        added = [] if new is None else [new]
        if old is not None and (found := self.find(old)):
            number, placed = found
            family = self._family(number, placed)
            if family == [old] and _same_pair(old, new) and self._is_plain(number):
                self._put(number, placed, [_entry(_spot(tap), tap.weight) for tap in added])
                return
            family.remove(old)
            added += family
            self._put(number, placed, [])
        for tap in added:
            self._add(self.table.names[tap.write], self.table.names[tap.read], _entry(_spot(tap), tap.weight))

    def replace_in_shorthand(self, old: Tap | None, new: Tap | None) -> bool:
        """Edits all four headings through the one entry that makes them, if there is one."""
        if old is None or not (found := self.find(old)) or not _same_pair(old, new):
            return False
        number, placed = found
        entry = self.kernels[number].taps[placed.entry]
        if self._is_plain(number) and not entry.around:
            return False
        if new is None:
            self._put(number, placed, [])
            return True
        _, low, high = entry.spots()[placed.spot]
        if (new.low, new.high) != (old.low, old.high):
            windows = shifted(new.low, new.high, -placed.quarters * entry.shift_levels)
        else:
            windows = [(low, high)]
        offset = turned(new.offset, -placed.quarters)
        self._put(number, placed, [_entry(Spot(offset, *window), new.weight, entry) for window in windows])
        return True

    def _is_plain(self, number: int) -> bool:
        kernel = self.kernels[number]
        return kernel.write in self.table.names and kernel.read in self.table.names

    def _family(self, number: int, placed: Placed) -> list[Tap]:
        """Every tap that comes from the same offset of the same entry."""
        made = expand(self.kernels[number], self.table)
        return [other.tap for other in made if (other.entry, other.spot) == (placed.entry, placed.spot)]

    def _put(self, number: int, placed: Placed, entries: list[Entry]) -> None:
        """Puts entries in the place of one offset. The entry's other offsets get a line each."""
        kernel = self.kernels[number]
        entry, spots = kernel.taps[placed.entry], kernel.taps[placed.entry].spots()
        in_use = {other.spot for other in expand(kernel, self.table) if other.entry == placed.entry}
        lines = list(kernel.taps[: placed.entry])
        for place in sorted(in_use):
            lines += entries if place == placed.spot else [_entry(spots[place], entry.weight, entry)]
        self.kernels[number] = kernel.model_copy(update={"taps": (*lines, *kernel.taps[placed.entry + 1 :])})

    def _add(self, write: str, read: str, entry: Entry) -> None:
        for number, kernel in enumerate(self.kernels):
            if (kernel.write, kernel.read, kernel.axis) == (write, read, self.axis):
                self.kernels[number] = kernel.model_copy(update={"taps": (*kernel.taps, entry)})
                return
        self.kernels.append(
            _validated(Kernel, {"write": write, "read": read, "pass": self.axis, "taps": [entry]})
        )


def _same_pair(old: Tap, new: Tap | None) -> bool:
    return new is None or (new.write, new.read) == (old.write, old.read)


def _turned(tap: Tap | None, quarters: int, table: ChannelTable) -> Tap | None:
    if tap is None:
        return None
    write, read = table.turned(tap.write, quarters), table.turned(tap.read, quarters)
    return tap._replace(write=write, read=read, offset=turned(tap.offset, quarters))


def _spot(tap: Tap) -> Spot:
    return Spot(tap.offset, tap.low, tap.high)


def _entry(spot: Spot, weight: float, like: Entry | None = None) -> Entry:
    """A line for one offset, with the symmetry and the wording of `like`."""
    data: dict[str, Any] = {"weight": weight, "chance": (spot.low / LUCK_LEVELS, spot.high / LUCK_LEVELS)}
    if like is not None:
        data |= {"around": like.around, "shift": like.shift}
    if like is not None and like.to:
        data["to"] = tuple(-step for step in spot.offset)
    elif any(spot.offset):
        data["from"] = spot.offset
    return _validated(Entry, data)


def _validated(table: type[DataT], data: dict[str, Any]) -> DataT:
    try:
        return table.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise VoxcaError(
            f"cannot make that edit: {fault['msg'].removeprefix('Value error, ').lower()}"
        ) from None
