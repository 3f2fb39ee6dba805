"""Compiles the shaders for a new kind of picture, while the window goes on drawing the old one."""

from collections.abc import Callable, Generator, Hashable
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from typing import TypeVar

from voxca.app.session.runner import Thread
from voxca.compute import compiler, context
from voxca.compute.view import View
from voxca.render.camera import Camera, MapCamera
from voxca.render.gl.scope import spare_framebuffer
from voxca.render.registry import FLAT
from voxca.render.scene.looks import Looks
from voxca.render.settings import Settings
from voxca.render.stage import Stage

_Result = TypeVar("_Result")
_SIZE = (3, 3)
"""Not a power of two, as few windows are: llvmpipe would compile a shader again for the other kind."""


def once_compiled(attempt: Callable[[], _Result]) -> Generator[Thread, None, _Result]:
    """Stages of a job, which call `attempt` on the UI thread until it needs no shader that is not ready."""
    while True:
        yield Thread.UI
        try:
            with compiler.not_waiting():
                return attempt()
        except compiler.StillCompiling as pending:
            yield Thread.WORKER
            wait([pending.compiled])


class WarmUp:
    def __init__(self) -> None:
        self._looks = Looks(())
        self._met: set[Hashable] = set()

    def stage_for(
        self, view: View, backend: str, settings: Settings
    ) -> Generator[Thread, None, Stage | None]:
        """If the picture needs other shaders than those so far, gives a new stage that has drawn it."""
        flat = view.types.flat
        if (view.palette, flat) != (self._looks.palette, self._looks.flat):
            self._looks = Looks(view.palette, flat)
        sized = self._looks.has_media and view.types.size  # gas and light are gathered by the world's size
        kind = (backend == "gl", flat, view.plane, sized, settings.renderer, *self._looks.defines.values())
        if kind not in self._met:
            self._met.add(kind)
            with suppress(Exception):  # showing the world meets the same fault, and deals with it
                return (yield from once_compiled(lambda: _drawn_once(view, settings)))
        return None


def _drawn_once(view: View, settings: Settings) -> Stage:
    """A stage that is stopped halfway through an update is of no more use."""
    camera = MapCamera(plane=view.plane) if settings.renderer == FLAT else Camera()
    with ExitStack() as on_failure:
        stage = Stage()
        on_failure.callback(stage.release)
        stage.update(view, settings)
        stage.render(camera, settings, _SIZE)
        stage.draw(camera, settings, spare_framebuffer(context.current()), (0, 0, *_SIZE), moving=True)
        on_failure.pop_all()
    return stage
