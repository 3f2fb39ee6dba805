"""Reads and writes files so that a failure names the file and loses nothing."""

import itertools
import os
import secrets
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import psutil

from voxca.core.errors import VoxcaError, VoxcaWarning, in_bytes

StrPath = str | os.PathLike[str]

_prefix = ContextVar("prefix", default="")
_synced = ContextVar("synced", default=True)


@contextmanager
def named(path: StrPath, remedy: str = "check the name and its permissions") -> Iterator[None]:
    """Puts the file's name in front of any error or `warn`. `remedy` is for the operating system's errors."""
    outer = _prefix.set(f"{os.fspath(path)}: ")
    try:
        yield
    except VoxcaError as error:
        raise VoxcaError(f"{os.fspath(path)}: {error}") from None
    except OSError as error:
        raise VoxcaError(f"{os.fspath(path)}: {error.strerror or error}; {remedy}") from error
    finally:
        _prefix.reset(outer)


def warn(message: str) -> None:
    warnings.warn(_prefix.get() + message, VoxcaWarning, stacklevel=2)


def require_memory(nbytes: int, what: str) -> None:
    """Refuses, before it is allocated, memory that the machine does not have."""
    if nbytes > (available := psutil.virtual_memory().available):
        raise VoxcaError(f"{what} needs {in_bytes(nbytes)} of memory, and {in_bytes(available)} is free")


def read_bytes(path: Path) -> bytes:
    require_memory(path.stat().st_size, "the file")
    return path.read_bytes()


def read_text(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise VoxcaError("this is not UTF-8 text; check its suffix, or save it again as UTF-8")
    return text


def check_writable(path: Path) -> None:
    """Raises whatever would stop `atomic`, short of a full disk."""
    _draft_beside(path).unlink()


def unused_name(path: Path) -> Path:
    """`path`, or if that is taken the first free one of name-2, name-3 and so on."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], others) if not os.path.lexists(each))


@contextmanager
def unsynced() -> Iterator[None]:
    """Saves do not wait for the disk. It is for files that are checked by digest, and can be made again."""
    outer = _synced.set(False)
    try:
        yield
    finally:
        _synced.reset(outer)


class Draft:
    """A hidden file, `self.path`, that takes another's place only once it is whole and on the disk."""

    def __init__(self, target: Path) -> None:
        self.path = _draft_beside(target)

    def commit(self, target: Path) -> None:
        target = target.resolve()  # a link stays a link
        if _synced.get():
            with self.path.open("rb+") as file:
                os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, self.path)
        self.path.replace(target)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Gives a path to write to. `path` is replaced if the block succeeds, and is otherwise untouched."""
    draft = Draft(path)
    try:
        yield draft.path
        draft.commit(path)
    finally:
        draft.discard()


def _draft_beside(path: Path) -> Path:
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise VoxcaError(f"there is no folder {folder}; create it, or choose another")
    if path.exists() and not path.is_file():
        raise VoxcaError("this is a folder or a device, not a file; choose another name")
    if path.exists() and not os.access(path, os.W_OK):
        raise VoxcaError("this file is read-only; choose another name")
    draft = folder / f".voxca-{secrets.token_hex(6)}.part"
    draft.touch(exist_ok=False)
    return draft
