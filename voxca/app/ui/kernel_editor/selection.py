"""What the kernel editor has selected, and the edits that it makes. There is no imgui here."""

from collections import defaultdict

from voxca.app.session.session import Session
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_WEIGHT, Tap
from voxca.core.grid import Point

_NEW_COLOUR = "#f2a6c4"


class Selection:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._channels: tuple[str, ...] = ()
        self._grouped: object = None
        self._pairs: dict[tuple[int, int], list[Tap]] = {}
        self.pass_index = 0
        self.write = self.read = 0
        self.offset: Point = (0, 0, 0)
        self.tap: Tap | None = None
        """One of those at the offset."""
        self.symmetric = True

    @property
    def rule(self) -> GrowthRule:
        assert isinstance(self._session.rule, GrowthRule)
        return self._session.rule

    def follow_rule(self) -> None:
        """Keeps the selection valid under a rule that was opened, reverted or reloaded."""
        rule = self.rule
        self.pass_index = min(self.pass_index, len(rule.sums) - 1)
        if rule.channel_names != self._channels:
            self._channels, pairs = rule.channel_names, self.pairs()
            self.choose_pair(*max(pairs, key=lambda pair: len(pairs[pair]), default=(0, 0)))
        if self.tap not in (here := self.kernel().get(self.offset, [])):
            self.tap = next(iter(here), None)

    def pairs(self) -> dict[tuple[int, int], list[Tap]]:
        """The taps of the chosen pass, by written and read channel."""
        if (taps := self.rule.sums[self.pass_index].taps) is not self._grouped:
            self._grouped, self._pairs = taps, {}
            for tap in taps:
                self._pairs.setdefault((tap.write, tap.read), []).append(tap)
        return self._pairs

    def kernel(self) -> dict[Point, list[Tap]]:
        """The taps of the chosen pair, by offset."""
        kernel = defaultdict(list)
        for tap in self.pairs().get((self.write, self.read), ()):
            kernel[tap.offset].append(tap)
        return dict(kernel)

    def choose_pair(self, write: int, read: int) -> None:
        self.write, self.read = write, read
        self.choose_offset(next(iter(self.kernel()), (0, 0, 0)))

    def choose_offset(self, offset: Point) -> None:
        here = self.kernel().get(offset, [])
        self.offset, self.tap = offset, self.tap if self.tap in here else next(iter(here), None)

    def set_weight(self, weight: float) -> None:
        """Makes a tap if the offset has none."""
        weight = float(f"{min(max(weight, -MAX_WEIGHT), MAX_WEIGHT):.4g}")
        if weight != 0:  # a drag passes through zero, where the tap would be dropped with its window
            self._replace(self.tap, (self.tap or self._new_tap())._replace(weight=weight))

    def set_window(self, low: int, high: int) -> None:
        if self.tap is not None and low < high:
            self._replace(self.tap, self.tap._replace(low=low, high=high))

    def add_tap(self) -> None:
        self._replace(None, self._new_tap())

    def remove_tap(self) -> None:
        self._replace(self.tap, None)

    def set_bias(self, bias: float) -> None:
        with self._session.messages.catching():
            self._session.set_rule(self.rule.with_bias(self.write, float(f"{bias:.5g}"), self.symmetric))

    def add_channel(self, name: str, visible: bool) -> None:
        """It becomes the written channel, reading the one that was written before."""
        with self._session.messages.catching():
            rule, read = self.rule, self.rule.channel_names[self.write]
            rule = (
                rule.with_channel(name, colour=_NEW_COLOUR)
                if visible
                else rule.with_channel(name, hidden=True)
            )
            self._session.set_rule(rule)
            self._channels = rule.channel_names
            self.choose_pair(self._channels.index(name), self._channels.index(read))

    def _new_tap(self) -> Tap:
        return Tap(self.write, self.read, self.offset, 0.1)

    def _replace(self, old: Tap | None, new: Tap | None) -> None:
        if old != new:
            with self._session.messages.catching():
                self._session.set_rule(self.rule.with_tap(self.pass_index, old, new, self.symmetric))
                self.tap = new
