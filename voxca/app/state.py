"""All that input and the panel act on. It needs a GL context, but no window."""

from voxca.app.autosave import Autosave
from voxca.app.brush import Brush
from voxca.app.driver import Sight
from voxca.app.files import Files
from voxca.app.meters import Timings
from voxca.app.session import Session
from voxca.app.viewer import Viewer


class State:
    def __init__(self, backend: str = "auto", dispatch: str = "auto") -> None:
        self.session = Session(backend, dispatch)
        self.viewer = Viewer(self.session)
        self.brush = Brush(self.session, self.viewer)
        self.files = Files(self.session, self.viewer, self.brush)
        self.autosave = Autosave(self.session, lambda: self.viewer.viewpoint().notes())
        self.frame_times = Timings()
        self.panel_shown = True
        self.help_shown = False
        self.fullscreen = False
        self.quitting = False

    @property
    def animated(self) -> bool:
        """Whether the picture is changing with no input."""
        return self.viewer.moving or self.session.lockstep

    def tick(self, seconds: float, budget: float = 0.012) -> None:
        """Lets `seconds` pass. Stepping may take `budget` of them."""
        if self.files.film.output is None and not self.viewer.flat:
            self.viewer.navigator.spin(seconds)
        self.session.watch_rule_file(seconds)
        self.autosave.tick(seconds)
        self.session.tick(seconds, budget, self._show)

    def toggle(self, flag: str) -> None:
        setattr(self, flag, not getattr(self, flag))

    def escape(self) -> None:
        self.help_shown = False
        self.brush.cancel()
        self.session.messages.clear()

    def quit(self) -> None:
        self.session.confirm("quit", lambda: setattr(self, "quitting", True))

    def close(self) -> None:
        """Unless the user chose to quit, unsaved work is left for the next window to recover."""
        self.session.stop()
        self.files.film.close()
        document = self.session.document
        self.autosave.close(document.world if document and document.unsaved and not self.quitting else None)
        self.viewer.release()
        self.session.close()

    def _show(self, sight: Sight) -> None:
        if self.session.facts and self.session.facts.document is not sight.facts.document:
            self.brush.cancel()
        self.viewer.show(sight)
        self.files.film.capture()
