"""Replaces the open tree with a mature one of other dials, or of another seed, species or shape."""

from pathlib import Path

from voxca.app.session.origins import Origin, Ties, read_origin
from voxca.app.session.playback import grow_in_spells
from voxca.app.session.requests import FileRequest
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.automata.growth.directing import directed
from voxca.core.rule import Rule
from voxca.world import shape_of

_SPELL = 0.03
"""Seconds of growing between chances for the window to close."""


class Grower:
    """The old tree is shown until the new one has grown. Each change is a step of undo."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.turned: dict[str, float] = {}
        """Dials that wait for the tree before to finish. Working out a rule is too slow for every frame."""
        self._gesture: object = None
        self._growing = False

    def set_dial(self, name: str, value: float) -> None:
        self.turned[name], self._gesture = value, self._session.gesture(f"dial {name}")

    def tick(self) -> None:
        if self.turned and not self._growing:
            turned, self.turned = self.turned, {}
            if turned.keys() <= self._session.rule.dials.keys():
                self.regrow(self._session.rule.with_dials(turned), self._gesture)

    def set_seed(self, seed: int) -> None:
        self.regrow(self._session.rule, seed=seed)

    def set_species(self, preset: str) -> None:
        def stages() -> Stages:
            yield Thread.WORKER
            origin = read_origin(preset)
            yield Thread.UI
            self._switch_to(origin)

        self._session.submit(stages(), f"Reading {preset}")

    def _switch_to(self, origin: Origin) -> None:
        session = self._session

        def proceed() -> None:
            self.turned = {}
            self.regrow(origin.rule, origin=origin)

        loaded = session.opened.ties.loaded_rule
        only_dials = session.rule.dials.keys() == loaded.dials.keys() and loaded == session.rule.with_dials(
            {name: dial.value for name, dial in loaded.dials.items()}
        )
        rule_kept = only_dials and not session.opened.ties.camera_path_edited
        session.confirm(f"open {origin.name}", proceed, rule_kept)

    def ask_for_shape(self) -> None:
        self._session.request = FileRequest("Grow inside a shape", (".png", ".vox", ".voxca"), self.fill)

    def fill(self, path: Path) -> None:
        """Grows the tree inside a model or a silhouette."""

        def stages() -> Stages:
            yield Thread.WORKER
            rule = directed(self._session.rule, None, shape_of(path, None))
            assert isinstance(rule, Rule)
            yield Thread.UI
            self.regrow(rule)

        self._session.submit(stages(), f"Reading {path.name}")

    def replay(self) -> None:
        self._session.playback.paused = False
        self._session.regrow()

    def regrow(
        self, rule: Rule, gesture: object = None, seed: int | None = None, origin: Origin | None = None
    ) -> None:
        def stages() -> Stages:
            try:
                if still_open():
                    yield from self._grow(rule, gesture, seed, origin)
            finally:
                self._growing = False

        self._growing = True
        still_open = self._session.expect(rule, origin)
        self._session.submit(stages())

    def _grow(self, rule: Rule, gesture: object, seed: int | None, origin: Origin | None) -> Stages:
        session, old = self._session, self._session.opened.world
        yield Thread.WORKER
        world = session.successor(rule, None, old.seed if seed is None else seed)
        for _ in grow_in_spells(world, _SPELL):
            yield Thread.WORKER
        session.keep(old.snapshot, gesture)
        session.playback.pace = rule.scene.pace
        session.take(session.opened.restarted(world, Ties.of(origin, world.size) if origin else None))
