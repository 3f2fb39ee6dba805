"""The window's own frame, and the longest that each slow action holds a turning camera.

`python -m benchmarks.window BACKEND [--quick]` prints the same rows from one window, on the present display.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.harness import Row
from benchmarks.startup import with_display
from voxca.compute import context
from voxca.compute.device import Device

if TYPE_CHECKING:
    from voxca.app.application import Application

Script = Iterator[None]
"""It yields to let a frame pass."""


class Visit:
    """Works the window from inside its frame loop, with the cursor over the picture and the turntable on."""

    def __init__(self, application: "Application", quick: bool) -> None:
        self.application, self.state = application, application.state
        self.session = self.state.session
        self.count = 40 if context.is_hardware(context.current()) and not quick else 8
        self.state.files.photographer.samples = 4  # more only take more frames
        self.own: list[float] = []
        """Seconds of each frame, less its swap and its waits for the world's steps."""

    def script(self) -> Script:
        yield from self.settled()
        for name in ("live-oak", "valley"):
            yield from self.actions(name)
            yield from self.tabs(name)
        for name in ("sandbox-3d", "forest", "sandbox"):
            yield from self.hold(f"opening {name}", lambda name=name: self.open(name))

    def tabs(self, name: str) -> Script:
        panel = self.application.panel
        for tab in (panel._first_tab, "World", "Rule", "View", "Film", "Files"):
            panel._tab = tab
            self.application.gui.stir()
            yield from self.frames(8)
            self.own = []
            yield from self.frames()
            note = f"the mean; a median of {statistics.median(self.own) * 1000:.2f}"
            report(f"a frame of {name}, {tab} tab", statistics.mean(self.own), note)

    def actions(self, name: str) -> Script:
        from voxca.core.tools import Stroke

        state, session = self.state, self.session
        yield from self.hold(f"opening {name}", lambda: self.open(name))
        x, y, z = (side // 2 for side in session.status.size)
        tool = "water" if session.status.is_landscape else "wood"
        actions: dict[str, Callable[[], object]] = {
            "running": lambda: None,
            "a stroke": lambda: session.paint(Stroke(tool, (x, y, z), (x, y, z), 3, "brush")),
            "an autosave": lambda: state.autosave.tick(60) or state.autosave.tick(60),
            "an undo": session.undo,
            "a save": lambda: state.files.export(Path("a.voxca")),
            "an export": lambda: state.files.export(Path("a.glb")),
            "a picture": lambda: state.files.export(Path("a.png")),
            "a plot": lambda: self.plot(True),
            "the mesh renderer": lambda: self.plot(False) or state.viewer.choose("mesh"),
            "the path renderer": lambda: state.viewer.choose("path"),
            "a traced picture": lambda: state.files.export(Path("b.png")),
            "the raymarch renderer": lambda: state.viewer.choose("raymarch"),
        }
        if session.status.is_tree:
            actions["a species"] = lambda: state.grower.set_species(name)
            actions["a dial"] = lambda: state.grower.set_dial("height", 100)
        for action, begin in actions.items():
            yield from self.hold(f"{name}: {action}", begin)

    def open(self, name: str) -> None:
        self.session.open(name)

    def plot(self, shown: bool) -> None:
        panel = self.application.panel
        panel._tab, panel._plots._chosen = "World" if shown else panel._first_tab, shown

    def hold(self, work: str, begin: Callable[[], object]) -> Script:
        began = last = time.perf_counter()
        longest = 0.0
        begin()
        for _ in self.settled():
            yield
            now = time.perf_counter()
            longest, last = max(longest, now - last), now
        report(f"longest frame, {work}", longest, f"over {last - began:.1f} s")

    def settled(self) -> Script:
        """Until the world has done all that was asked, and then some frames more."""
        jobs, generation = self.session.jobs, None
        while self.session.status is None or generation in (None, self.session.status.generation):
            yield
            if request := self.session.request:
                self.session.request = None
                request.proceed()
            busy = jobs.label or jobs.backlog or self.session.status is None
            generation = (
                None if busy else self.session.status.generation if generation is None else generation
            )
        yield from self.frames()

    def frames(self, count: int = 0) -> Script:
        for _ in range(count or self.count):
            self.state.viewer.navigator.turntable = True
            yield


def report(work: str, seconds: float, note: str = "") -> None:
    print(json.dumps([work, round(seconds * 1000, 2), note]), flush=True)


def timed(function: Callable[..., Any], total: list[float]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        began = time.perf_counter()
        result = function(*arguments)
        total[0] += time.perf_counter() - began
        return result

    return call


def main(backend: str, quick: bool, kind: type[Visit] = Visit) -> None:
    from voxca import cli
    from voxca.app.application import Application
    from voxca.app.input.events import Move
    from voxca.app.input.window import Window
    from voxca.compute import relay

    waited, frame = [0.0], Application.frame
    running: list[tuple[Visit, Script]] = []

    def scripted(application: Application, seconds: float) -> None:
        if not running:
            application.window.events.append(Move((800, 400)))
            running.append((visit := kind(application, quick), visit.script()))
        visit, script = running[0]
        waited[0], began = 0, time.perf_counter()
        frame(application, seconds)
        visit.own.append(time.perf_counter() - began - waited[0])
        visit.state.quitting = next(script, True) is True

    Application.frame = scripted
    Window.present, relay.serve = timed(Window.present, waited), timed(relay.serve, waited)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_STATE_HOME"] = scratch
        cli.main(["bush", "--backend", backend])


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        if command := with_display(sys.executable, "-m", __name__, device.name, *["--quick"] * quick):
            for line in subprocess.check_output(command, text=True).splitlines():
                work, milliseconds, note = json.loads(line)
                yield Row(work, device.name, milliseconds, "ms", note)


if __name__ == "__main__":
    main(sys.argv[1], "--quick" in sys.argv)
