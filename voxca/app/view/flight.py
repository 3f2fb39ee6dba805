"""The camera path that the user has marked, and its playing."""

from voxca.render.camera_path import CameraPath


class Flight:
    def __init__(self, path: CameraPath) -> None:
        self.path = path
        self.seconds: float | None = None
        """How far it has got, while it plays."""

    @property
    def playing(self) -> bool:
        return self.seconds is not None

    def play(self) -> None:
        self.seconds = 0.0 if len(self.path.key) > 1 else None

    def stop(self) -> None:
        self.seconds = None

    def advance(self, seconds: float) -> float | None:
        """How far it has got a little later, or None if it is not playing."""
        ended = self.seconds is None or self.seconds >= self.path.duration
        self.seconds = None if ended else min((self.seconds or 0) + seconds, self.path.duration)
        return self.seconds
