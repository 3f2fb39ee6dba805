"""What a user can ask of the world. Each command returns at once, and is done in order between steps."""

import random
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from voxca import sources
from voxca.app.session.additions import without_additions
from voxca.app.session.document import Document
from voxca.app.session.driver import Display, Driver, Update, Work
from voxca.app.session.origins import Origin, read_origin
from voxca.app.session.rehearsal import Rehearsal, has_stand_in, is_compiled
from voxca.app.session.requests import FileRequest, Question
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.status import is_tree
from voxca.automata.registry import simulation_type
from voxca.compute.backends import open_device
from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Stroke
from voxca.world import World

_ONE_DRAG = 0.7
"""Changes that come within this many seconds of each other are undone together."""
_NO_CACHE = (
    "Compiled code cannot be stored, so this tree stays on gl. Set NUMBA_CACHE_DIR to a writable folder."
)


def random_seed() -> int:
    return random.randrange(1, 100_000)


@dataclass(eq=False)
class _Gesture:
    """A run of changes of one kind, such as the drag of a slider."""

    topic: str
    latest: float = 0.0


class _Expected(NamedTuple):
    """A rule that a job is about to set, and where its world came from."""

    rule: Rule
    origin: Origin


class Session(Driver):
    def __init__(self, backend: str = "auto", dispatch: str = "auto") -> None:
        super().__init__()
        self.backend, self.dispatch = backend, dispatch
        """As asked for. They hold for every world that is opened."""
        self.request: Question | FileRequest | None = None
        """What a dialog is asking the user."""
        self.awaited: Rehearsal | None = None
        """What `gl` is standing in for."""
        self._expected: _Expected | None = None
        self._gesture = _Gesture("")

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
        self.reset(seed=random_seed())

    def regrow(self) -> None:
        """Starts over from the present rule's own scene, even if the world came from a save."""
        self._start_over(self.rule, None, None)

    def to_sandbox(self, notes: dict[str, Any] | None = None) -> None:
        """`notes` carries the viewpoint over."""

        def stages() -> Stages:
            yield Thread.WORKER
            world = self.opened.world.to_sandbox()
            origin = Origin(f"{self.opened.origin.stem}-sandbox", world.snapshot(), notes=notes or {})
            document = Document.of(world, origin)
            if self.opened.cells_edited:
                document.note_edit()
            self.playback.pace = world.rule.scene.pace
            self.take(document)

        self.confirm("turn it into a sandbox", lambda: self.submit(stages(), "Building the sandbox"))

    def confirm(self, doing: str, proceed: Callable[[], None], rule_kept: bool = False) -> None:
        """Calls `proceed`, but if that would lose edits, only once the user agrees."""
        document = self.document
        if document and (document.cells_edited if rule_kept else document.unsaved):
            self.request = Question(doing, proceed)
        else:
            proceed()

    def successor(self, start: Rule | Snapshot, size: tuple[int, ...] | None, seed: int) -> World:
        """From a job: another world on the open one's back end. If `auto` chose that, it may fall back."""
        old = self.opened.world
        automatic = self.backend == "auto" and open_device("auto").name == old.backend
        return World(start, size, seed, "auto" if automatic else old.backend, old.simulation.dispatch)

    def _open(self, origin: Origin, size: Any, seed: int | None) -> Stages:
        yield Thread.WORKER
        open_device(backend := self._backend_for(origin))  # a missing back end is no fault of the file
        with sources.blamed(origin.path or "") if origin.name not in sources.presets() else nullcontext():
            world = World(origin.start, size, seed, backend, self._dispatch_for(origin.rule))
        self.playback.pace = world.rule.scene.pace
        if self.document is not None:
            self.display = Display()
        self.take(Document.of(world, origin))

    def _backend_for(self, origin: Origin) -> str:
        """On a first run with no GPU, a tree grows on `gl` until the code for `cpu` has been compiled."""
        first_tree = self.document is None and is_tree(origin.rule)
        no_gpu = first_tree and self.backend == "auto" and open_device("auto").name == "cpu"
        if no_gpu and has_stand_in() and not is_compiled(origin.rule):
            self.awaited = Rehearsal(origin.rule)
            return "gl"
        return self.backend

    def _dispatch_for(self, rule: Rule) -> str:
        """A family with no such dispatch ignores it, unless the command line asked for both."""
        known = self.document is None or self.dispatch in simulation_type(rule).dispatches
        return self.dispatch if known else "auto"

    def _start_over(self, start: Rule | None, size: tuple[int, ...] | None, seed: int | None) -> None:
        def stages() -> Stages:
            document, old = self.opened, self.opened.world
            yield Thread.WORKER
            origin = start or document.origin.start
            rule = without_additions(old.rule, document.ties.loaded_rule)
            if isinstance(origin, Rule):
                origin = rule
            new_seed = old.seed if seed is None else seed
            world = self.successor(origin, size or document.reset_size, new_seed)
            if world.rule != rule:
                world.set_rule(rule)
            self.take(document.restarted(world))

        self.confirm("start over", lambda: self.submit(stages(), "Starting over"), rule_kept=True)

    # Running

    def set_backend(self, backend: str) -> None:
        def stages() -> Stages:
            document, old = self.opened, self.opened.world
            yield Thread.WORKER
            if open_device(backend).name != old.backend:
                document.history.move_to_host()
                snapshot, dispatch = old.snapshot(), old.simulation.dispatch
                self.take(document.moved(World(snapshot, backend=backend, dispatch=dispatch)))
            self.backend = backend

        self.submit(stages(), "Changing the back end")

    def set_dispatch(self, dispatch: str) -> None:
        def work(world: World) -> None:
            world.simulation.dispatch = self._dispatch_for(world.rule)

        self.dispatch = dispatch
        self.do(work)

    def set_overlay(self, overlay: str | None) -> None:
        self.do(lambda _: setattr(self.display, "overlay", overlay))

    # Editing

    @property
    def rule(self) -> Rule:
        """The rule with every edit so far, including one that the world is about to take."""
        assert self.status is not None
        return (self._expected or self.status).rule

    def set_rule(self, rule: Rule) -> None:
        """Goes on under an edited rule. It never waits: of several calls during one step, the last counts."""
        gesture, still_open = self.gesture("rule"), self.expect(rule)
        self.do(lambda _: self.opened.set_rule(rule, gesture) if still_open() else None, topic="rule")

    def expect(self, rule: Rule, new_origin: Origin | None = None) -> Callable[[], bool]:
        """Notes the rule that a job is about to set. Gives a test that no other world has opened since."""
        assert self.status is not None
        origin = (self._expected or self.status).origin
        self._expected = _Expected(rule, new_origin or origin)
        return lambda: self.opened.origin is origin

    def gesture(self, topic: str) -> object:
        """The run of changes that one made now belongs to."""
        if topic != self._gesture.topic or time.monotonic() - self._gesture.latest > _ONE_DRAG:
            self._gesture = _Gesture(topic)
        self._gesture.latest = time.monotonic()
        return self._gesture

    def keep(self, capture: Callable[[], Snapshot], gesture: object = None) -> None:
        """From a job: makes what follows one step of undo, or warns that it cannot."""
        if not self.opened.keep(capture, gesture):
            cap = in_bytes(self.opened.history.cap)
            self.messages.post(f"This world is larger than the {cap} kept for undo", "warning")

    def edit(self, work: Work, label: str = "") -> None:
        """Changes the world, as one step of undo together with any `extend` that follows."""

        def recorded(world: World) -> None:
            before = world.simulation.checkpoint()
            try:
                work(world)
            except VoxcaError:  # it was refused, so there is nothing to undo
                before.release()
                raise
            self.keep(lambda: before)
            self.opened.note_edit()

        self._do_to_shown(recorded, label)

    def paint(self, stroke: Stroke, extend: bool = False) -> None:
        """With `extend`, the stroke belongs to the last one's step of undo."""

        def work(world: World) -> None:
            world.paint(stroke.tool, stroke.start, stroke.end, stroke.radius, stroke.shape, stroke.replace)
            if extend:
                self.opened.note_edit()

        (self._do_to_shown if extend else self.edit)(work)

    def act(self, action: str) -> None:
        self.edit(lambda world: world.act(action), action.capitalize())

    def undo(self) -> None:
        self.do(lambda _: self._undo_or_redo(back=True))

    def redo(self) -> None:
        self.do(lambda _: self._undo_or_redo(back=False))

    def _do_to_shown(self, work: Work, label: str = "") -> None:
        """An edit was aimed at the world on the screen, and is dropped if another has opened by its turn."""
        shown = self.status.lineage if self.status else None
        self.do(lambda world: work(world) if self.opened.lineage is shown else None, label)

    def _end_round(self, show: Callable[[Update], None]) -> None:
        before = self.status
        super()._end_round(show)
        if self._expected and before and self.status:
            origins = (before.origin, self._expected.origin)
            if not self.jobs.backlog or all(self.status.origin is not each for each in origins):
                self._expected = None
        if self.awaited and self.awaited.done and self.status:
            rehearsal, self.awaited = self.awaited, None
            if rehearsal.in_vain:  # a move to the cpu would stop the tree for a second compile
                self.messages.post(_NO_CACHE, "warning")
            else:
                self.set_backend(self.backend)

    def _undo_or_redo(self, back: bool) -> None:
        if not self.opened.undo_or_redo(back):
            self.messages.post(f"Nothing to {'undo' if back else 'redo'}")
