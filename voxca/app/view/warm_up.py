"""Compiles the shaders for a new kind of picture, while the window goes on drawing the old one."""

import functools
from collections.abc import Hashable
from concurrent.futures import Future, wait
from dataclasses import replace

from voxca.app.session.runner import Stages, Thread
from voxca.compute import compiler
from voxca.compute.backends import open_device
from voxca.compute.view import View
from voxca.core.grid import BRICK
from voxca.core.look import Palette
from voxca.render.camera import Camera, MapCamera
from voxca.render.registry import FLAT
from voxca.render.scene.looks import Looks
from voxca.render.settings import Settings
from voxca.render.stage import Stage

_PIXELS = (8, 8)


class WarmUp:
    """It draws an empty brick that has the world's looks, and so needs the same shaders."""

    def __init__(self) -> None:
        self._done: set[Hashable] = set()

    def stages(self, view: View, backend: str, settings: Settings) -> Stages:
        """From a job on the worker."""
        flat = view.types.flat
        kind = (backend == "gl", flat, view.plane, _features(view.palette, flat), settings.renderer)
        if kind in self._done:
            return
        self._done.add(kind)
        brick = open_device(backend).volume((BRICK, BRICK, 1 if flat else BRICK))
        small = replace(view, types=brick, shade=view.shade and brick, heights=view.heights and brick)
        try:
            yield Thread.UI
            while compiled := _try_drawing(small, settings):
                yield Thread.WORKER
                wait([compiled])
                yield Thread.UI
        finally:
            brick.release()


@functools.lru_cache(1)
def _features(palette: Palette, flat: bool) -> Hashable:
    return tuple(Looks(palette, flat).defines.values())


def _try_drawing(view: View, settings: Settings) -> Future[None] | None:
    """Gives what it must wait for, if anything."""
    camera = MapCamera(plane=view.plane) if settings.renderer == FLAT else Camera()
    stage = Stage()
    try:
        with compiler.not_waiting():
            stage.update(view, settings)
            stage.picture(camera, settings, _PIXELS)
    except compiler.StillCompiling as pending:
        return pending.compiled
    finally:
        stage.release()
    return None
