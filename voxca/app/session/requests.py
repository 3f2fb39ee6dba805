"""What a dialog may ask of the user."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Question:
    """Whether to save, discard or keep unsaved edits."""

    doing: str
    """Completes "before you ..."."""
    proceed: Callable[[], None]


@dataclass(frozen=True)
class FileRequest:
    title: str
    suffixes: tuple[str, ...]
    """A name typed with no suffix gets the chosen one, at first the first."""
    accept: Callable[[Path], None]
    stem: str | None = None
    """For a file to be written: the name to suggest."""
