"""Says when device code is being compiled, so that a window or terminal can show it."""

from collections.abc import Iterator
from contextlib import contextmanager

_running: list[str] = []


def begin(what: str) -> None:
    _running.append(what)


def end(what: str) -> None:
    _running.remove(what)


@contextmanager
def compiling(what: str) -> Iterator[None]:
    begin(what)
    try:
        yield
    finally:
        end(what)


def now_compiling() -> str | None:
    """Safe to poll from any thread."""
    return next(iter(_running.copy()), None)
