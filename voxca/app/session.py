"""What a user can ask of the world. Each command returns at once, and is done in order between steps."""

import random
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from voxca import sources
from voxca.app.document import Document, Origin
from voxca.app.driver import Driver, Work
from voxca.app.origins import read_origin
from voxca.app.requests import FileRequest, Question
from voxca.app.runner import Stages, Thread, thread_for
from voxca.app.watcher import Watcher
from voxca.automata.registry import simulation_type
from voxca.compute.backends import open_device
from voxca.core.errors import in_bytes
from voxca.core.rule import Rule
from voxca.core.tools import Stroke
from voxca.formats import registry
from voxca.world import World

RULE_SUFFIXES = (".toml", ".txt")


class Session(Driver):
    def __init__(self, backend: str = "auto", dispatch: str = "auto") -> None:
        super().__init__()
        self.backend, self.dispatch = backend, dispatch
        """As asked for. They hold for every world that is opened."""
        self.request: Question | FileRequest | None = None
        """What a dialog is asking the user."""

    # Opening and starting over

    def begin(self, origin: Origin, size: Any = None, seed: int | None = None) -> None:
        """Opens the first world."""
        self.submit(self._open(origin, size, seed), f"Opening {origin.name}")

    def open(self, source: str | Path) -> None:
        """Opens a preset, a file or a life rule string."""

        def stages() -> Stages:
            yield Thread.WORKER
            origin = read_origin(source)
            yield Thread.UI
            self.switch_to(origin)

        self.submit(stages(), f"Reading {Path(source).name if isinstance(source, Path) else source}")

    def switch_to(self, origin: Origin) -> None:
        self.confirm(f"open {origin.name}", lambda: self.begin(origin))

    def reset(self, size: tuple[int, ...] | None = None, seed: int | None = None) -> None:
        """Starts over from the source, under the present rule."""
        self._start_over(None, size, seed)

    def reseed(self) -> None:
        self.reset(seed=random.randrange(1, 100_000))

    def regrow(self) -> None:
        """Starts over from the present rule's own scene, even if the world came from a save."""
        self._start_over(self.rule, None, None)

    def to_sandbox(self, notes: dict[str, Any] | None = None) -> None:
        """`notes` carries the viewpoint over."""

        def stages() -> Stages:
            yield thread_for(self.opened.world.backend)
            world = self.opened.world.to_sandbox()
            origin = Origin(f"{self.opened.origin.stem}-sandbox", world.snapshot(), notes=notes or {})
            document = Document(world, origin)
            document.cells_edited = self.opened.cells_edited
            self.pacer.pace = world.rule.scene.pace
            self.take(document, world)

        self.confirm("turn it into a sandbox", lambda: self.submit(stages(), "Building the sandbox"))

    def confirm(self, doing: str, proceed: Callable[[], None], rule_kept: bool = False) -> None:
        """Calls `proceed`, but if that would lose edits, only once the user agrees."""
        document = self.document
        if document and (document.cells_edited if rule_kept else document.unsaved):
            self.request = Question(doing, proceed)
        else:
            proceed()

    def _open(self, origin: Origin, size: Any, seed: int | None) -> Stages:
        yield Thread.UI
        yield thread_for(open_device(self.backend).name)
        with sources.blamed(origin.path or "") if origin.name not in sources.presets() else nullcontext():
            world = World(origin.start, size, seed, self.backend, self._dispatch_for(origin.rule))
        self.pacer.pace = world.rule.scene.pace
        if self.document is not None:
            self.prefer_flat = True
        self.take(Document(world, origin), world)

    def _dispatch_for(self, rule: Rule) -> str:
        """A family with no such dispatch ignores it, unless the command line asked for both."""
        known = self.document is None or self.dispatch in simulation_type(rule).dispatches
        return self.dispatch if known else "auto"

    def _start_over(self, start: Rule | None, size: tuple[int, ...] | None, seed: int | None) -> None:
        def stages() -> Stages:
            document, old = self.opened, self.opened.world
            yield thread_for(old.backend)
            origin = start or document.origin.start
            if isinstance(origin, Rule):
                origin = old.rule
            new_seed = old.seed if seed is None else seed
            world = World(origin, size or document.reset_size, new_seed, old.backend, old.simulation.dispatch)
            if world.rule != old.rule:
                world.set_rule(old.rule)
            world.simulation.overlay = old.simulation.overlay
            self.take(document.restarted(world), world)

        self.confirm("start over", lambda: self.submit(stages(), "Starting over"), rule_kept=True)

    # Running

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def step_once(self) -> None:
        self.paused = True
        self.steps_asked += 1

    def set_backend(self, backend: str) -> None:
        def stages() -> Stages:
            document, old = self.opened, self.opened.world
            yield Thread.UI
            target = open_device(backend).name
            if target != old.backend:
                yield thread_for(old.backend)
                document.history.move_to_host()
                snapshot, dispatch, overlay = old.snapshot(), old.simulation.dispatch, old.simulation.overlay
                yield thread_for(target)
                world = World(snapshot, backend=target, dispatch=dispatch)
                world.simulation.overlay = overlay
                self.take(document, world)
            self.backend = backend

        self.submit(stages(), f"Moving to {backend}")

    def set_dispatch(self, dispatch: str) -> None:
        self.dispatch = dispatch
        self.do(lambda world: setattr(world.simulation, "dispatch", self._dispatch_for(world.rule)))

    def set_overlay(self, overlay: str | None) -> None:
        def work(world: World) -> None:
            world.simulation.overlay = overlay if overlay in world.simulation.overlays else None

        self.do(work)

    # Editing

    def edit(self, work: Work, label: str = "") -> None:
        """Changes the world, as one step of undo together with any `extend` that follows."""

        def recorded(world: World) -> None:
            if not self.opened.begin_edit():
                cap = in_bytes(self.opened.history.cap)
                self.messages.post(f"This world is larger than the {cap} kept for undo", "warning")
            work(world)

        self._do_to_shown(recorded, label)

    def paint(self, stroke: Stroke, extend: bool = False) -> None:
        """With `extend`, the stroke belongs to the last one's step of undo."""

        def work(world: World) -> None:
            world.paint(stroke.tool, stroke.start, stroke.end, stroke.radius, stroke.shape)
            self.opened.note_edit()

        (self._do_to_shown if extend else self.edit)(work)

    def act(self, action: str) -> None:
        self.edit(lambda world: world.act(action), action.capitalize())

    def undo(self) -> None:
        self.do(lambda _: self._travel(back=True))

    def redo(self) -> None:
        self.do(lambda _: self._travel(back=False))

    def _do_to_shown(self, work: Work, label: str = "") -> None:
        """An edit was aimed at the world on the screen, and is dropped if another has opened by its turn."""
        shown = self.facts.document if self.facts else None
        self.do(lambda world: work(world) if self.document is shown else None, label)

    def _travel(self, back: bool) -> None:
        if not self.opened.travel(back):
            self.messages.post(f"Nothing to {'undo' if back else 'redo'}")

    # The rule

    @property
    def loaded_rule(self) -> Rule:
        """The rule as its file has it."""
        return self.opened.loaded_rule

    def revert_rule(self) -> None:
        self.set_rule(self.loaded_rule)

    def save_rule_as(self) -> None:
        """Asks for a file name, and writes the rule there."""
        self.request = FileRequest("Save the rule", RULE_SUFFIXES, self.save_rule, self.opened.origin.stem)

    def save_rule(self, path: Path) -> None:
        def work(world: World) -> None:
            world.save(path)
            self.opened.rule_stored(world.rule)
            self.opened.rule_file = Watcher(path)
            self.messages.post(f"Saved {path}")

        self.do(work, f"Saving {path.name}")

    def watch_rule_file(self, seconds: float) -> None:
        """Reloads the rule's file if it has changed. If it is broken, the old rule runs on."""
        document = self.document
        if document is None or not document.rule_file.changed(seconds):
            return
        path = document.rule_file.path
        assert path is not None

        def stages() -> Stages:
            yield Thread.WORKER
            rule = registry.read(path)
            assert isinstance(rule, Rule)
            yield thread_for(self.opened.world.backend)
            if self.opened.rule_file is document.rule_file:
                with sources.blamed(path):
                    self.opened.set_rule(rule)
                if rule.scene.pace != self.loaded_rule.scene.pace:
                    self.pacer.pace = rule.scene.pace
                self.opened.rule_stored(rule)
                self.messages.clear()
                self.messages.post(f"Reloaded {path.name}")

        self.submit(stages(), f"Reloading {path.name}")
