"""All that input and the panel act on. It needs a GL context, but no window."""

from voxca.app.files.autosave import Autosave
from voxca.app.files.commands import Files
from voxca.app.session.driver import Update
from voxca.app.session.grower import Grower
from voxca.app.session.meters import Timings
from voxca.app.session.session import Session
from voxca.app.tools.brush import Brush
from voxca.app.tools.planter import Planter
from voxca.app.tools.pointer import Pointer
from voxca.app.tools.toolbox import Toolbox
from voxca.app.view.thumbnails import Thumbnails
from voxca.app.view.viewer import Viewer


class State:
    def __init__(self, backend: str = "auto", dispatch: str = "auto") -> None:
        self.session = Session(backend, dispatch)
        self.grower = Grower(self.session)
        self.viewer = Viewer(self.session)
        self.thumbnails = Thumbnails(self.session.messages)
        self.toolbox = Toolbox(self.session)
        self.planter = Planter(self.session)
        self.pointer = Pointer(self.session, self.viewer)
        self.brush = Brush(self.session, self.viewer, self.toolbox, self.planter, self.pointer)
        self.files = Files(self.session, self.viewer, self.brush, self.grower)
        self.autosave = Autosave(self.session, self.viewer.notes)
        self.frame_times = Timings()
        self.panel_shown = True
        self.help_shown = False
        self.key_labels: dict[str, str] = {}
        """From `Window.key_labels`, while the list of keys is shown."""
        self.fullscreen = False
        self.quitting = False

    @property
    def animated(self) -> bool:
        """Whether the picture is changing with no input."""
        return self.viewer.moving or self.session.playback.lockstep or self.thumbnails.busy

    def tick(self, seconds: float, budget: float = 0.012) -> None:
        """Lets `seconds` pass. Stepping may take `budget` of them."""
        in_real_time = self.files.recorder.output is None and not self.viewer.flat
        if in_real_time and not self.viewer.fly_on(seconds):
            self.viewer.navigator.spin(seconds)
        self.files.rule.watch(seconds)
        self.autosave.tick(seconds)
        with self.session.messages.catching():
            self.grower.tick()
        self.session.tick(seconds, budget, self._show)
        if not self.session.jobs.label:
            self.thumbnails.tick()

    def toggle(self, flag: str) -> None:
        setattr(self, flag, not getattr(self, flag))

    def escape(self) -> None:
        self.help_shown = self.viewer.focusing = False
        self.viewer.flight.stop()
        self.files.photographer.cancel()
        self.brush.cancel()
        self.session.messages.clear()

    def quit(self) -> None:
        self.session.confirm("quit", lambda: setattr(self, "quitting", True))

    def close(self) -> None:
        """Unless the user chose to quit, unsaved work is left for the next window to recover."""
        self.session.jobs.runner.close()
        self.files.recorder.close()
        document = self.session.document
        self.autosave.close(document.world if document and document.unsaved and not self.quitting else None)
        self.thumbnails.close()
        self.viewer.stage.release()
        self.session.close()

    def _show(self, update: Update) -> None:
        if self.session.status and self.session.status.lineage is not update.status.lineage:
            self.brush.cancel()
        self.viewer.show(update)
        self.files.recorder.capture()
