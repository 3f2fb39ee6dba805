"""Undo and redo, within a cap on memory."""

from collections.abc import Callable
from typing import NamedTuple

from voxca.app.session.origins import Ties
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot

UNDO_BYTES = 512_000_000
UNDO_STEPS = 200


class Step(NamedTuple):
    """What an edit replaced."""

    state: Snapshot | Rule
    """The whole world, or only its rule."""
    ties: Ties
    cells_revision: int


def _release(step: Step) -> None:
    if isinstance(step.state, Snapshot):
        step.state.release()


class History:
    def __init__(self, cap: int = UNDO_BYTES) -> None:
        self.cap = cap
        self.past: list[Step] = []
        self.future: list[Step] = []
        self.gesture: object = None
        """The drag that made the last step, if one did."""

    @property
    def nbytes(self) -> int:
        return sum(step.state.nbytes for step in self.past + self.future if isinstance(step.state, Snapshot))

    def record(self, step: Step, gesture: object = None) -> bool:
        """Keeps the state before an edit. False if it alone passes the cap."""
        while self.future:
            _release(self.future.pop())
        self.past.append(step)
        self.gesture = gesture
        self._trim()
        return bool(self.past)

    def undo_or_redo(
        self, back: bool, capture: Callable[[Step], Step], enter: Callable[[Step], None]
    ) -> bool:
        """Undoes or redoes one edit, if there is one. `capture` gives the present state, of a given kind."""
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if not source:
            return False
        self.gesture = None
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
        for steps in (self.past, self.future):
            for index, step in enumerate(steps):
                if isinstance(kept := step.state, Snapshot):
                    fields = dict(kept.fields)
                    fetched = Snapshot(kept.rule, kept.size, kept.seed, kept.generation, fields, kept.extras)
                    steps[index] = step._replace(state=fetched)
                    kept.release()
        self._trim()

    def clear(self) -> None:
        for steps in (self.past, self.future):
            while steps:
                _release(steps.pop())

    def _trim(self) -> None:
        """The oldest undo goes first, and then the farthest redo."""
        while self.nbytes > self.cap or len(self.past) > UNDO_STEPS:
            _release((self.past or self.future).pop(0))
