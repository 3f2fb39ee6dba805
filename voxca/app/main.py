"""The window's entry point."""

import importlib
import os
import signal
import sys
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from voxca import gallery
from voxca.app import collector
from voxca.app.input.window import Window
from voxca.app.session.origins import read_origin
from voxca.automata.registry import simulation_type
from voxca.compute import context
from voxca.core.errors import VoxcaWarning
from voxca.render.registry import check_renderer


def run(
    source: str | os.PathLike[str],
    size: int | tuple[int, ...] | None = None,
    seed: int | None = None,
    backend: str = "auto",
    dispatch: str = "auto",
    renderer: str | None = None,
    dials: Mapping[str, float] | None = None,
    inside: str | os.PathLike[str] | None = None,
) -> None:
    """Shows a world until the user quits. If it cannot be opened, that is raised as a VoxcaError."""
    if renderer is not None:
        check_renderer(renderer)
    # numba compiles in Python, on the worker. The UI thread needs the GIL back many times a frame.
    sys.setswitchinterval(0.0005)
    collector.tune()

    # Most of opening the window is a wait for the driver, in which the rest can be read and imported.
    with collector.paused(), warnings.catch_warnings(record=True) as caught, ThreadPoolExecutor(1) as reader:
        warnings.simplefilter("always", VoxcaWarning)
        reading = reader.submit(read_origin, source, dials, inside)
        reader.submit(importlib.import_module, "voxca.app.application")
        reader.submit(lambda: simulation_type(reading.result().rule))
        reader.submit(gallery.by_kind)
        window = Window()
        origin = reading.result()
        window.show()
    from voxca.app.application import Application
    from voxca.app.state import State

    context.adopt(window.ctx)
    state = State(backend, dispatch)
    state.viewer.begin_with(renderer)
    state.session.begin(origin, size, seed)
    application = Application(window, state)
    to_terminal = warnings.showwarning

    def show_warning(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, VoxcaWarning):
            state.session.messages.post(str(message), "warning")
        to_terminal(message, category, *place)

    def interrupt(number: int, _: object) -> None:
        """It waits for the end of the frame, so that the world is whole when it is autosaved."""
        application.interrupted = True
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    with closing(window), window.compiling_aside(), closing(state):
        try:
            with warnings.catch_warnings(action="always", category=VoxcaWarning):
                warnings.showwarning = show_warning  # type: ignore[assignment]
                for each in caught:
                    show_warning(each.message, each.category, each.filename, each.lineno)
                application.run()
        finally:
            window.hide()
