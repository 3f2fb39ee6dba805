"""Changes one tap or bias of a rule, spelling out no more of its shorthand than it must."""

import colorsys
from typing import Any

from pydantic import ValidationError

from voxca.automata.growth.channels import Channel, ChannelTable, turned
from voxca.automata.growth.formulas import Formula
from voxca.automata.growth.kernels import Axis, Entry, Kernel, Placed, Spot, expand, shifted
from voxca.automata.growth.taps import LUCK_LEVELS, Gate, Tap
from voxca.core.errors import VoxcaError
from voxca.core.look import rgb
from voxca.core.rule import DataT


def recoloured(channel: Channel, name: str, colour: str) -> dict[str, Any]:
    """A channel's plain data. If it is the one named, its tones keep their distance from its colour."""
    data = channel.model_dump(mode="json", by_alias=True, exclude_none=True)
    if channel.name != name:
        return data
    data["colour"] = _validated(Channel, {"name": name, "colour": colour}).colour
    if channel.tones is not None and channel.colour is not None:
        data["tones"]["colours"] = [_moved(tone, channel.colour, colour) for tone in channel.tones.colours]
    return data


def _moved(tone: str, start: str, end: str) -> str:
    (hue, saturation, value), was, now = (
        colorsys.rgb_to_hsv(*(part / 255 for part in rgb(colour))) for colour in (tone, start, end)
    )
    saturation = min(saturation * now[1] / was[1] if was[1] else now[1], 1)
    value = min(value * now[2] / was[2] if was[2] else now[2] + value, 1)
    parts = colorsys.hsv_to_rgb((hue + now[0] - was[0]) % 1, saturation, value)
    return "#" + bytes(round(255 * part) for part in parts).hex()


def with_bias(table: ChannelTable, index: int, value: float, symmetric: bool) -> tuple[Channel, ...]:
    declared, heading = table.origins[index]
    channels = list(table.channels)
    biases = [value if symmetric or h == heading else b for h, b in enumerate(channels[declared].biases)]
    alike = len(set(biases)) == 1 and not any(isinstance(bias, Formula) for bias in biases)
    channels[declared] = _validated(Channel, vars(channels[declared]) | {"bias": value if alike else biases})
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
                entry = self.kernels[number].taps[placed.entry]
                spot = entry.spots()[placed.spot]
                lines = [_changed(entry, spot, _spot(tap), _weight(entry, tap)) for tap in added]
                self._put(
                    number,
                    placed,
                    [line.model_copy(update={"around": False, "shift": 0.0}) for line in lines],
                )
                return
            family.remove(old)
            added += family
            self._put(number, placed, [])
        for tap in added:
            self._add(self.table.names[tap.write], self.table.names[tap.read], _spelt_out(tap))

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
        spot = entry.spots()[placed.spot]
        if (new.low, new.high) != (old.low, old.high):
            windows = shifted(new.low, new.high, -placed.quarters * entry.shift_levels)
        else:
            windows = [(spot.low, spot.high)]
        offset = turned(new.offset, -placed.quarters)
        lines = [_changed(entry, spot, Spot(offset, *window), _weight(entry, new)) for window in windows]
        self._put(number, placed, lines)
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
            spot = spots[place]
            lines += entries if place == placed.spot else [_changed(entry, spot, spot, entry.weight)]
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


def _weight(entry: Entry, tap: Tap) -> float:
    """A weight that was not edited keeps its expression."""
    return entry.weight if entry.weight == tap.weight else tap.weight


def _changed(entry: Entry, old: Spot, new: Spot, weight: float) -> Entry:
    """A line for one offset of an entry, which keeps the entry's symmetry, wording and other expressions."""
    data = {key: value for key, value in vars(entry).items() if key not in ("source", "to", "ball", "pick")}
    if entry.pick or (old.low, old.high) != (new.low, new.high):
        data["chance"] = new.low / LUCK_LEVELS, new.high / LUCK_LEVELS
    if entry.to:
        data["to"] = tuple(-step for step in new.offset)
    elif any(new.offset):
        data["from"] = new.offset
    return _validated(Entry, data | {"weight": weight})


def _spelt_out(tap: Tap) -> Entry:
    data: dict[str, Any] = {"weight": tap.weight, "chance": (tap.low / LUCK_LEVELS, tap.high / LUCK_LEVELS)}
    if any(tap.offset):
        data["from"] = tap.offset
    return _validated(Entry, data if tap.gate is None else data | _gate_keys(tap.gate))


def _gate_keys(gate: Gate) -> dict[str, Any]:
    least = 0 if gate == Gate() else gate.least  # with only defaults, the tap would come back without a gate
    keys: dict[str, Any] = {"add": gate.add, "when": (least, gate.most)}
    if gate.stride:
        beat, phase = (0, gate.span / LUCK_LEVELS), -gate.phase % LUCK_LEVELS / LUCK_LEVELS
        keys |= {"every": LUCK_LEVELS / gate.stride, "beat": beat, "phase": phase}
    return keys


def _validated(table: type[DataT], data: dict[str, Any]) -> DataT:
    try:
        return table.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise VoxcaError(
            f"cannot make that edit: {fault['msg'].removeprefix('Value error, ').lower()}"
        ) from None
