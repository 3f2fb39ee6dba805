"""What the window has to tell its user. Any thread may post."""

import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from voxca.core.errors import VoxcaError

Level = Literal["info", "warning", "error"]
_SECONDS_SHOWN: dict[Level, float] = {"info": 5, "warning": 12, "error": 15}
_MOST_SHOWN = 4


@dataclass(frozen=True)
class Message:
    text: str
    level: Level
    topic: str
    expires: float


class Messages:
    def __init__(self) -> None:
        self._posted: list[Message] = []

    def post(self, text: str, level: Level = "info", topic: str | None = None) -> None:
        """A message replaces an earlier one with the same text, or on the same topic."""
        message = Message(text, level, topic or text, time.monotonic() + _SECONDS_SHOWN[level])
        others = [each for each in self._posted if each.topic != message.topic]
        self._posted = [*others, message][-_MOST_SHOWN:]

    def report(self, error: Exception) -> None:
        if isinstance(error, VoxcaError):
            self.post(str(error), "error")
        elif isinstance(error, MemoryError):
            self.post("there is not enough memory for that; choose a smaller size", "error")
        else:
            text = f"a fault in voxca: {error!r:.200}; the terminal has the details"
            if all(message.text != text for message in self._posted):
                traceback.print_exception(error)
            self.post(text, "error")

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Turns an exception into a message, since a crash would lose the user's world."""
        try:
            yield
        except Exception as error:
            self.report(error)

    def shown(self) -> list[Message]:
        return [message for message in self._posted if message.expires > time.monotonic()]

    def clear(self) -> None:
        self._posted = []
