"""Undo and redo, within a cap on memory."""

from collections.abc import Callable

from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot

UNDO_BYTES = 512_000_000
UNDO_STEPS = 200

State = Snapshot | Rule
"""What an edit replaced: the whole world, or only its rule."""


def _release(state: State) -> None:
    if isinstance(state, Snapshot):
        state.release()


class History:
    def __init__(self, cap: int = UNDO_BYTES) -> None:
        self.cap = cap
        self.past: list[State] = []
        self.future: list[State] = []

    @property
    def nbytes(self) -> int:
        return sum(state.nbytes for state in self.past + self.future if isinstance(state, Snapshot))

    def record(self, state: State) -> bool:
        """Keeps the state before an edit. False if it alone passes the cap."""
        while self.future:
            _release(self.future.pop())
        self.past.append(state)
        self._trim()
        return bool(self.past)

    def travel(self, back: bool, capture: Callable[[State], State], enter: Callable[[State], None]) -> bool:
        """Undoes or redoes one edit, if there is one. `capture` gives the present state, of a given kind."""
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return False
        present = capture(source[-1])
        try:
            enter(source[-1])
        except BaseException:
            _release(present)
            raise
        _release(source.pop())
        target.append(present)
        self._trim()
        return True

    def move_to_host(self) -> None:
        """Fetches what checkpoints left on a device, before the world leaves it."""
        for states in (self.past, self.future):
            for index, kept in enumerate(states):
                if isinstance(kept, Snapshot):
                    fields = dict(kept.fields)
                    states[index] = Snapshot(
                        kept.rule, kept.size, kept.seed, kept.generation, fields, kept.extras
                    )
                    kept.release()
        self._trim()

    def clear(self) -> None:
        for states in (self.past, self.future):
            while states:
                _release(states.pop())

    def _trim(self) -> None:
        """The oldest undo goes first, and then the farthest redo."""
        while self.nbytes > self.cap or len(self.past) > UNDO_STEPS:
            _release((self.past or self.future).pop(0))
