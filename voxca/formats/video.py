"""Streams frames into a video file, so that a long recording takes no more memory than a short one."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.formats.disk import Draft, unused_name, warn
from voxca.formats.output import Output


class Encoder(ABC):
    """One video format. Frames are uint8 [height, width, 3], all of one size."""

    @abstractmethod
    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None: ...

    @classmethod  # noqa: B027
    def check_installed(cls) -> None:
        """Raises a VoxcaError that says how to get what is missing."""

    @abstractmethod
    def add(self, frame: Array) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    @abstractmethod
    def abort(self) -> None:
        """Frees what is held. It may follow `finish`."""


class Recorder:
    """Call `add` for each frame, then `finish` or `abort`. Until `finish` an earlier file stays as it is."""

    def __init__(self, output: Output, fps: float = 30) -> None:
        if output.writer.kind != "video":
            raise VoxcaError(f"{output.path}: this is not a video format; use .gif or .mp4")
        if not 0.1 <= fps <= 240:
            raise VoxcaError(f"the frame rate must be from 0.1 to 240, not {fps}")
        self.output, self.fps, self.frames = output, fps, 0
        self._size = (0, 0)
        self._draft: Draft | None = None
        self._encoder: Encoder | None = None

    def add(self, frame: Array) -> None:
        """Takes uint8 [height, width, 3 or 4], top row first. The first frame sets the video's size."""
        with self.output.errors():
            if self._encoder is None:
                self._size = frame.shape[1], frame.shape[0]
                self._draft = Draft(self.output.path)
                self._encoder = self.output.writer.resolve()(self._draft.path, self._size, self.fps)
            self._encoder.add(_fitted(np.ascontiguousarray(frame[..., :3]), self._size))
        self.frames += 1

    def finish(self, path: Path | None = None) -> Path:
        """Completes the file, under another name in the same folder if one is given."""
        try:
            with self.output.errors():
                if self._encoder is None or self._draft is None:
                    raise VoxcaError("no frame was recorded; record for longer")
                self._encoder.finish()
                return _commit(self._draft, path or self.output.path)
        finally:
            self.abort()

    def abort(self) -> None:
        if self._encoder is not None:
            with suppress(OSError):  # closing flushes, and the disk may be full
                self._encoder.abort()
        if self._draft is not None:
            self._draft.discard()
        self._encoder = self._draft = None


def _commit(draft: Draft, path: Path) -> Path:
    """Windows will not replace a file that a player has open. A long recording must not be lost to that."""
    try:
        draft.commit(path)
    except PermissionError:
        path = unused_name(path.resolve())
        draft.commit(path)
        warn(f"this file could not be replaced, perhaps because it is open; the video is in {path.name}")
    return path


def _fitted(frame: Array, size: tuple[int, int]) -> Array:
    """A window may be resized while it records."""
    from PIL import Image, ImageOps

    return frame if frame.shape[1::-1] == size else np.asarray(ImageOps.fit(Image.fromarray(frame), size))
