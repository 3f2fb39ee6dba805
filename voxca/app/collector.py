"""Keeps the pauses of Python's garbage collector few and short."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def tune() -> None:
    """Collects seldom, keeps to young objects, and hardly ever visits the old."""
    gc.set_threshold(25_000, 0, 100)


@contextmanager
def paused() -> Iterator[None]:
    """For imports, which make many objects that last. No later collection visits them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
