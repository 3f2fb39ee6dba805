"""Saves the rule as a file, and reloads it when that file changes."""

from pathlib import Path

from voxca import sources
from voxca.app.session.grower import Grower
from voxca.app.session.requests import FileRequest
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.app.session.status import is_tree
from voxca.app.session.watcher import Watcher
from voxca.core.rule import Rule
from voxca.formats import registry
from voxca.world import World

RULE_SUFFIXES = (".toml", ".txt")


class RuleFile:
    def __init__(self, session: Session, grower: Grower) -> None:
        self._session, self._grower = session, grower

    @property
    def edited(self) -> bool:
        return self._session.rule != self._session.opened.ties.loaded_rule

    def revert(self) -> None:
        self._session.set_rule(self._session.opened.ties.loaded_rule)

    def ask_to_save(self) -> None:
        stem = self._session.opened.origin.stem
        self._session.request = FileRequest("Save the rule", RULE_SUFFIXES, self.save, stem)

    def save(self, path: Path) -> None:
        def work(world: World) -> None:
            world.save(path)
            ties = self._session.opened.ties
            ties.loaded_rule, ties.rule_file = world.rule, Watcher(path)
            self._session.messages.post(f"Saved {path}")

        self._session.do(work, f"Saving {path.name}")

    def watch(self, seconds: float) -> None:
        """Reloads the file if it has changed. If it is broken, the old rule runs on."""
        document = self._session.document
        if document is not None and (file := document.ties.rule_file).path and file.changed(seconds):
            self._session.submit(self._reload(file, file.path), f"Reloading {file.path.name}")

    def _reload(self, file: Watcher, path: Path) -> Stages:
        session = self._session
        yield Thread.WORKER
        rule = registry.read(path)
        assert isinstance(rule, Rule)
        if (ties := session.opened.ties).rule_file is file:
            world = session.opened.world
            # A grown tree has no tips left, so it would show nothing of the change.
            regrows = is_tree(rule) and world.generation >= world.rule.scene.steps and rule != world.rule
            with sources.blamed(path):
                session.opened.set_rule(rule)
            if rule.scene.pace != ties.loaded_rule.scene.pace:
                session.playback.pace = rule.scene.pace
            ties.loaded_rule = rule
            session.messages.clear()
            session.messages.post(f"Reloaded {path.name}")
            if regrows and not session.opened.cells_revision:
                yield Thread.UI
                self._grower.regrow(rule)
