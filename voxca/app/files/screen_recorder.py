"""Records the window's picture as a video, or the run as a numbered sequence of files."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from voxca.app.files.exporting import Exporting
from voxca.app.files.photographer import write_picture
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.app.view.viewer import Viewer
from voxca.formats import registry
from voxca.formats.output import Output
from voxca.formats.video import Recorder
from voxca.render.camera import Resolution

FPS = 30


class ScreenRecorder:
    """The world moves by one frame's worth of its pace between frames, however long they take to draw."""

    def __init__(self, session: Session, viewer: Viewer, exporting: Exporting) -> None:
        self._session, self._viewer, self._exporting = session, viewer, exporting
        self._encoder = ThreadPoolExecutor(1, "voxca-recorder")
        self._encoding: Future[None] | None = None
        self._video: Recorder | None = None
        self._size: Resolution = (0, 0)
        self._steps_owed = self._next_at = 0.0
        self.output: Output | None = None
        self.frames = 0
        self._turned = 0
        """Frames for which the turntable has been on."""
        self._generation = 0
        """That of the last frame."""

    def start(self, path: Path, size: Resolution | None = None, flying: bool = False) -> None:
        """With `flying`, it follows the camera path from its start to its end."""
        self.stop()
        output = registry.output(path)
        if output.writer.kind != "video" and not output.numbered:
            output = registry.output(path.with_stem(f"{path.stem}_{{:04d}}"))
        self._video = Recorder(output, FPS) if output.writer.kind == "video" else None
        self.output, self._size, self.frames = output, size or self._viewer.size, 0
        self._turned, self._session.playback.lockstep = 0, True
        if flying:
            self._viewer.flight.play()
            self._viewer.go_to(0)

    def capture(self) -> None:
        """Takes a frame if one is due. Call it when the viewer has just caught up with the world."""
        output, session, navigator = self.output, self._session, self._viewer.navigator
        if output is None or session.playback.steps_asked or time.monotonic() < self._next_at:
            return
        if self._encoding is not None and not self._encoding.done():
            return  # waiting for the encoder keeps memory bounded
        self._next_at = max(self._next_at + 1 / FPS, time.monotonic())
        try:
            if self._encoding is not None:
                self._encoding.result()
            self._take_frame(output)
        except Exception as error:
            session.messages.report(error)
            self.stop()
            return
        if not session.playback.paused:
            steps, self._steps_owed = divmod(self._steps_owed + session.playback.pace / FPS, 1)
            session.playback.steps_asked += int(steps)
        if self._viewer.flight.playing:
            if not self._viewer.fly_on(1 / FPS):
                self.stop()
        elif navigator.turntable and not self._viewer.flat:
            navigator.spin(1 / FPS)
            self._turned += 1
            if self._turned >= round(navigator.turn_seconds * FPS):
                self.stop()  # one whole turn, so that the video loops

    def stop(self) -> None:
        if self.output is not None:
            self._encoder.submit(self._finish, self.output, self._video, self.frames)
        self.output = self._video = self._encoding = None
        self._session.playback.lockstep = False

    def close(self) -> None:
        self.stop()
        self._encoder.shutdown()

    def _take_frame(self, output: Output) -> None:
        number, generation = self.frames, self._session.opened.world.generation
        if output.writer.kind == "data":
            if number and generation == self._generation:
                return
            self._session.submit(self._write_data(output, number))
        else:
            pixels = self._viewer.picture(self._size, fine=False)
            write = self._video.add if self._video else partial(write_picture, output, number=number)
            self._encoding = self._encoder.submit(write, pixels)
        self.frames, self._generation = number + 1, generation

    def _write_data(self, output: Output, number: int) -> Stages:
        world = self._session.opened.world
        yield Thread.WORKER
        try:
            if not output.writer.needs_cells or world.bounds():
                yield from self._exporting.write(world, output, number)
        except Exception:
            self.output, self._session.playback.lockstep = None, False
            raise

    def _finish(self, output: Output, video: Recorder | None, frames: int) -> None:
        with self._session.messages.catching():
            if video is not None:
                video.finish()
            self._session.messages.post(f"Saved {frames} frames as {output.path}")
