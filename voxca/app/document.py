"""An open world with its undo history, and whether it holds work that is not saved."""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from voxca.app.history import History, State
from voxca.app.watcher import Watcher
from voxca.core.grid import Size
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.world import World

_ONE_DRAG = 0.7
"""Changes of the rule that come within this many seconds of each other are undone together."""


@dataclass(frozen=True)
class Origin:
    """Where a world came from."""

    name: str
    start: Rule | Snapshot
    path: Path | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    """What the window stored with it, such as the camera."""
    recovered: bool = False
    """Whether it is an autosave."""

    @property
    def rule(self) -> Rule:
        return self.start if isinstance(self.start, Rule) else self.start.rule

    @property
    def stem(self) -> str:
        """A name for the files that are made from it."""
        return self.path.stem if self.path else re.sub(r"[^\w,-]+", "_", self.name)


class Document:
    def __init__(self, world: World, origin: Origin) -> None:
        self.world, self.origin = world, origin
        self.history = History()
        self.loaded_rule = origin.rule
        """The rule as it was last read from a file or written to one."""
        self.rule_file = Watcher(origin.path if isinstance(origin.start, Rule) else None)
        self._opening_size = world.size
        self.save_path = origin.path if origin.path and origin.path.suffix.lower() == ".voxca" else None
        self.cells_edited = origin.recovered
        self.rule_edited = world.rule != origin.rule
        self.revision = 0
        """Counts edits."""
        self._rule_changed_at = -_ONE_DRAG

    @property
    def unsaved(self) -> bool:
        return self.cells_edited or self.rule_edited

    @property
    def reset_size(self) -> Size:
        """The world's size, but as it was before any action turned it on its side."""
        return (
            self._opening_size if sorted(self._opening_size) == sorted(self.world.size) else self.world.size
        )

    def restarted(self, world: World) -> "Document":
        """The document of a world that starts this one over. It keeps its ties to files."""
        document = Document(world, self.origin)
        document.rule_file, document.save_path = self.rule_file, None
        document.rule_stored(self.loaded_rule)
        return document

    def saved(self, path: Path) -> None:
        self.save_path, self.cells_edited, self.rule_edited = path, False, False

    def begin_edit(self) -> bool:
        """Makes what follows one step of undo. False if the world is too large to keep."""
        self._rule_changed_at = -_ONE_DRAG
        kept = self.history.record(self.world.simulation.checkpoint())
        self.note_edit()
        return kept

    def note_edit(self) -> None:
        self.cells_edited = True
        self.revision += 1

    def set_rule(self, rule: Rule) -> None:
        before = self.world.rule
        if rule == before:
            return
        self.world.set_rule(rule)
        if time.monotonic() - self._rule_changed_at > _ONE_DRAG:
            self.history.record(before)
        self._rule_changed_at = time.monotonic()
        self._note_rule()

    def rule_stored(self, rule: Rule) -> None:
        """Notes that a file now holds `rule`."""
        self.loaded_rule = rule
        self._note_rule()

    def travel(self, back: bool) -> bool:
        """Undoes or redoes one edit, if there is one."""
        self._rule_changed_at = -_ONE_DRAG
        return self.history.travel(back, self._capture, self._enter)

    def _capture(self, kind: State) -> State:
        return self.world.rule if isinstance(kind, Rule) else self.world.simulation.checkpoint()

    def _enter(self, state: State) -> None:
        if isinstance(state, Rule):
            self.world.set_rule(state)
        else:
            self.world.restore(state)
            self.cells_edited = True
        self._note_rule()

    def _note_rule(self) -> None:
        self.rule_edited = self.world.rule != self.loaded_rule
        self.revision += 1
