"""An open world with its undo history, and whether it holds work that is not saved."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from voxca.app.session.additions import with_additions
from voxca.app.session.history import History, Step
from voxca.app.session.origins import Origin, Ties
from voxca.core.grid import Size
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.world import World

_revisions = itertools.count(1)


@dataclass(eq=False)
class Document:
    """One that takes another's place may share its history."""

    world: World
    ties: Ties
    history: History = field(default_factory=History)
    lineage: object = field(default_factory=object)
    """Stays the same for as long as the same cells run on, whatever the back end."""
    revision: int = field(default_factory=_revisions.__next__)
    """Changes with every edit."""
    cells_revision: int = 0
    """The revision at which the cells were last edited by hand; 0 if never."""

    @classmethod
    def of(cls, world: World, origin: Origin) -> "Document":
        return cls(world, Ties.of(origin, world.size), cells_revision=-1 if origin.recovered else 0)

    @property
    def origin(self) -> Origin:
        return self.ties.origin

    @property
    def cells_edited(self) -> bool:
        return self.cells_revision != self.ties.saved_cells

    @property
    def unsaved(self) -> bool:
        kept_rules = self.ties.loaded_rule, self.ties.saved_rule
        return self.cells_edited or self.ties.camera_path_edited or self.world.rule not in kept_rules

    @property
    def reset_size(self) -> Size | None:
        """The world's size, but as it was before any action turned it on its side. None leaves it free."""
        if self.world.simulation.widens:
            return None
        opening = self.ties.opening_size
        return opening if sorted(opening) == sorted(self.world.size) else self.world.size

    def moved(self, world: World) -> "Document":
        """The document of the same cells on another back end."""
        return replace(self, world=world)

    def restarted(self, world: World, ties: Ties | None = None) -> "Document":
        """The document of a world that starts over. It keeps the history, and its ties to a rule file."""
        self.history.move_to_host()
        old = ties or self.ties
        ties = Ties(old.origin, world.size, old.rule_file, old.loaded_rule, save_path=None)
        ties.camera_path_edited = old.camera_path_edited
        return Document(world, ties, self.history)

    def close(self, *others: "Document") -> None:
        """Frees what it does not share with the others."""
        if all(other.history is not self.history for other in others):
            self.history.clear()
        self.world.close()

    def saved(self, path: Path) -> None:
        self.ties.save_path, self.ties.saved_cells = path, self.cells_revision
        self.ties.saved_rule, self.ties.camera_path_edited = self.world.rule, False

    def keep(self, capture: Callable[[], Snapshot | Rule], gesture: object = None) -> bool:
        """Makes what follows one step of undo, with the rest of its gesture. False if that is too large."""
        if gesture is not None and gesture is self.history.gesture:
            return True
        return self.history.record(self._step(capture()), gesture)

    def note_edit(self) -> None:
        self.revision = self.cells_revision = next(_revisions)

    def note_camera_path(self, edited: bool) -> None:
        self.ties.camera_path_edited, self.revision = edited, next(_revisions)

    def set_rule(self, rule: Rule, gesture: object = None) -> None:
        before = self.world.rule
        if (rule := with_additions(rule, before, self.ties.loaded_rule)) != before:
            self.world.set_rule(rule)
            self.keep(lambda: before, gesture)
            self.revision = next(_revisions)

    def undo_or_redo(self, back: bool) -> bool:
        """Undoes or redoes one edit, if there is one."""
        return self.history.undo_or_redo(back, self._capture, self._enter)

    def _step(self, state: Snapshot | Rule) -> Step:
        return Step(state, self.ties, self.cells_revision)

    def _capture(self, like: Step) -> Step:
        return self._step(
            self.world.rule if isinstance(like.state, Rule) else self.world.simulation.checkpoint()
        )

    def _enter(self, step: Step) -> None:
        if isinstance(step.state, Rule):
            self.world.set_rule(step.state)
        else:
            self.world.restore(step.state)
            self.cells_revision = step.cells_revision
            if step.ties.origin is not self.origin:
                self.ties = step.ties
        self.revision = next(_revisions)
