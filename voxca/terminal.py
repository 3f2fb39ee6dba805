"""What a command shows while it works, and how it hears Ctrl+C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, SpinnerColumn, Task, TimeRemainingColumn
from rich.text import Text

from voxca.core import activity


class _Doing(ProgressColumn):
    def render(self, task: Task) -> Text:
        compiling = activity.now_compiling()
        return Text(f"Compiling {compiling}" if compiling else task.description)


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """A bar with one task, on stderr. It leaves no trace, and shows only on a terminal."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), BarColumn(), TimeRemainingColumn(), _Doing()
    hidden = not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        bar.add_task(description, total=None)
        yield bar


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl+C, or a request to terminate, only sets the event, so that no step is cut in half.

    A second one is not deferred.
    """
    asked = threading.Event()

    def handle(*_: Any) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
