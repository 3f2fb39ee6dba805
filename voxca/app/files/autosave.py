"""Keeps a copy of unsaved work, and finds the copies that a crash left behind."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import platformdirs
import psutil

from voxca.app.session.origins import Origin, read_origin
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.core.snapshot import Snapshot
from voxca.formats import disk, registry
from voxca.world import World

QUIET = 2.0
"""Seconds without an edit before a save, so that it never interrupts a stroke."""
INTERVAL = 15.0
"""The least time between saves. After twice this, one is made even while the editing goes on."""
_SHARE = 0.005
"""Of the time, at most, that copying the world may take. A huge one is therefore saved less often."""


def folder() -> Path:
    return platformdirs.user_state_path("voxca", appauthor=False) / "autosave"


def _owner(process: psutil.Process) -> str:
    """Process numbers are used again, so the name also has the time at which the process began."""
    return f"{process.pid}-{process.create_time():.0f}"


def _abandoned(path: Path) -> bool:
    try:
        process = psutil.Process(int(path.stem.partition("-")[0]))
        return process.status() == psutil.STATUS_ZOMBIE or _owner(process) != path.stem
    except (ValueError, psutil.Error):
        return True


def latest_abandoned() -> Path | None:
    """The newest autosave of a window that is no longer running."""
    return max(
        filter(_abandoned, folder().glob("*.voxca")), key=lambda path: path.stat().st_mtime, default=None
    )


class Autosave:
    def __init__(self, session: Session, notes: Callable[[], dict[str, Any]]) -> None:
        self.path = folder() / f"{_owner(psutil.Process())}.voxca"
        self.offer = latest_abandoned()
        """A file to offer for recovery."""
        self.offer_time = self.offer.stat().st_mtime if self.offer else 0.0
        self._session, self._notes = session, notes
        self._writer = ThreadPoolExecutor(1, "voxca-autosave")
        self._writing: Future[None] | None = None
        self._seen: object = None
        self._saved: object = None
        self._quiet = self._waiting = 0.0
        self._since_save = self._interval = INTERVAL

    def tick(self, seconds: float) -> None:
        document = self._session.document
        self._since_save += seconds
        if document is None or not document.unsaved:
            if self._saved is not None and self._session.idle:
                self._saved = None
                self._writer.submit(self.path.unlink, missing_ok=True)
            return
        state = document.revision
        self._quiet = self._quiet + seconds if state == self._seen else 0.0
        self._waiting = self._waiting + seconds if state != self._saved else 0.0
        self._seen = state
        due = self._waiting > 2 * self._interval or (
            self._quiet > QUIET and self._since_save > self._interval
        )
        if state != self._saved and due and (self._writing is None or self._writing.done()):
            self._saved, self._since_save = state, 0.0
            notes = self._named_notes()
            self._session.do(lambda world: self._start_writing(world, notes))

    def recover(self) -> None:
        path, self.offer = self.offer, None
        assert path is not None

        def stages() -> Stages:
            yield Thread.WORKER
            origin = read_origin(path)
            yield Thread.UI
            self._session.playback.paused = True
            name = str(origin.notes.get("name", "recovered"))
            self._session.begin(Origin(name, origin.start, None, origin.notes, recovered=True))
            # The file becomes this window's own only if it opens.
            self._session.do(lambda _: self._session.opened.origin.recovered and path.replace(self.path))

        self._session.submit(stages(), "Recovering")

    def put_off(self) -> None:
        """Leaves the offer for the next window to make."""
        self.offer = None

    def discard_offer(self) -> None:
        if self.offer is not None:
            self.offer.unlink(missing_ok=True)
        self.offer = None

    def close(self, world: World | None) -> None:
        """Removes the autosave or, given a world, brings it up to date."""
        self._writer.shutdown()
        if world is None:
            self.path.unlink(missing_ok=True)
        else:
            self._write(world.snapshot(), self._named_notes())

    def _named_notes(self) -> dict[str, Any]:
        return self._notes() | {"name": self._session.opened.origin.stem}

    def _start_writing(self, world: World, notes: dict[str, Any]) -> None:
        began = time.monotonic()
        self._writing = self._writer.submit(self._write, world.snapshot(), notes)
        self._interval = max(INTERVAL, (time.monotonic() - began) / _SHARE)

    def _write(self, snapshot: Snapshot, notes: dict[str, Any]) -> None:
        with self._session.messages.catching():
            with disk.named(self.path, "autosave is not working, so save your work yourself"):
                self.path.parent.mkdir(parents=True, exist_ok=True)
            registry.write_snapshot(self.path, snapshot, notes)
