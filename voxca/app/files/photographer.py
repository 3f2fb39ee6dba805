"""Saves the window's picture as a file."""

import time
from collections.abc import Generator
from pathlib import Path

from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.app.view.viewer import Viewer
from voxca.app.view.warm_up import once_compiled
from voxca.compute import compiler, context
from voxca.core.grid import Array
from voxca.formats import disk, registry
from voxca.formats.output import Output
from voxca.render.camera import Resolution
from voxca.render.passes import denoising
from voxca.render.registry import PATH

_SPELL = 0.015
"""Seconds of path tracing between frames."""


def write_picture(output: Output, pixels: Array, number: int = 0) -> None:
    with output.opened(number) as file:
        output.writer.resolve()(file, pixels)


class Photographer:
    def __init__(self, session: Session, viewer: Viewer) -> None:
        self._session, self._viewer = session, viewer
        self.resolution: Resolution | None = None
        """Of pictures and videos; None for that of the window's picture."""
        self.transparent = False
        self.samples = 256 if context.is_hardware(context.current()) else 16
        """For `path`."""
        self.denoise = denoising.available()
        self.progress: float | None = None
        """The share of a path-traced picture that is done, while one is drawn."""

    def screenshot(self) -> None:
        name = f"voxca-{self._session.opened.origin.stem}-{time.strftime('%Y%m%d-%H%M%S')}.png"
        self.save(Path.cwd() / name, replace=False)

    def save(self, path: Path, replace: bool = True) -> None:
        self._session.submit(self._stages(path, replace), "Drawing the picture")

    def cancel(self) -> None:
        self.progress = None

    def _stages(self, path: Path, replace: bool) -> Stages:
        yield Thread.UI
        output = registry.output(path if replace else disk.unused_name(path))
        if self._viewer.renderer == PATH:
            pixels = yield from self._traced()
        else:
            pixels = yield from once_compiled(lambda: self._viewer.picture(self.resolution, self.transparent))
        if pixels is not None:
            yield Thread.WORKER
            write_picture(output, pixels)
            self._session.messages.post(f"Saved {output.path}")

    def _traced(self) -> Generator[Thread, None, Array | None]:
        """The world waits, and the camera stays free. Gives None if it is cancelled."""
        steps = self._viewer.picture_in_steps(self.resolution, self.transparent, self.samples, self.denoise)
        self.progress, began = 0.0, time.perf_counter()
        try:
            while self.progress is not None:
                with compiler.not_waiting():
                    self.progress = next(steps)
                if time.perf_counter() - began > _SPELL:
                    yield Thread.UI_NEXT_FRAME
                    began = time.perf_counter()
        except StopIteration as finished:
            return finished.value
        finally:
            steps.close()
            self.progress = None
        return None
