"""The picture in the window: which renderer draws it, with what settings, and from where."""

from collections.abc import Generator
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

import moderngl

from voxca.app.session.driver import Update
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.app.session.status import WorldStatus
from voxca.app.view.flight import Flight
from voxca.app.view.navigator import Navigator
from voxca.app.view.viewpoint import KEPT_SETTINGS, Viewpoint
from voxca.app.view.warm_up import WarmUp
from voxca.compute import compiler, context
from voxca.compute.view import View
from voxca.core.grid import Array, Box
from voxca.core.rule import Rule
from voxca.formats import camera_path
from voxca.render.camera import Camera, MapCamera, Pixel, Resolution
from voxca.render.camera_path import CameraPath
from voxca.render.picking import Pick
from voxca.render.registry import FLAT, RENDERERS, default_renderer
from voxca.render.settings import Settings
from voxca.render.stage import POLL, Stage
from voxca.render.still import chosen_renderer

_FAR = 1e5
"""The distance at which the sky is in focus, in cells."""


class Viewer:
    def __init__(self, session: Session) -> None:
        self.navigator = Navigator()
        self.flight = Flight(CameraPath())
        self.settings = Settings()
        """Its renderer is the one for 3D, which is kept while the slice renderer draws."""
        self.size: Resolution = (1, 1)
        self.flat = False
        """Whether the slice renderer is drawing."""
        self.moving = False
        """Whether the last picture differed from the one before."""
        self.focusing = False
        """Whether the next click sets the focus, and does not paint."""
        self.stage = Stage()
        self._session = session
        self._shown: str | None = None
        """The renderer that has the world, if one has."""
        self._framed: WorldStatus | None = None
        self._coming: list[str] = []
        """Renderers that have been chosen, and wait their turn."""
        self._view: View | None = None
        self._content: object = None
        self._drawn: object = None
        self._picked: tuple[object, Pick | None] = (None, None)
        self._insists_on_flat = False
        self._tracing = False
        self._warm_up = WarmUp()
        session.warm_up = self._warm_up_for

    @property
    def renderer(self) -> str:
        return self._shown or self.settings.renderer

    @property
    def renderers(self) -> list[str]:
        status = self._session.status
        return [name for name in RENDERERS if name != FLAT or (status and status.flat)]

    @property
    def camera(self) -> Camera | MapCamera:
        return self.navigator.map if self.flat else self.navigator.camera

    def change(self, **settings: Any) -> None:
        self.settings = replace(self.settings, **settings)

    def begin_with(self, renderer: str | None) -> None:
        """The renderer for the first world. Left out, it is the one that suits the world."""
        self._insists_on_flat = renderer == FLAT
        self._prefer(renderer or FLAT)

    def choose(self, renderer: str) -> None:
        def stages() -> Stages:
            yield Thread.UI
            self._prefer(renderer)
            self._coming.pop(0)

        self._coming.append(renderer)
        self._session.submit(stages(), f"Preparing the {renderer} renderer")

    def choose_next(self, direction: int = 1) -> None:
        names = self.renderers
        present = next((name for name in reversed(self._coming) if name in names), self.renderer)
        self.choose(names[(names.index(present) + direction) % len(names)])

    def resize(self, size: Resolution) -> None:
        self.size = size
        self.navigator.resize(size)

    def frame(self) -> None:
        """Frames the subject, with whatever has been built beside it."""
        if status := self._session.status:
            occupied = self.stage.occupied() if self._shown and not self.flat else None
            self._frame(status, status.subject.union(occupied or status.subject))

    def mark(self) -> None:
        """Adds the present view to the camera path."""
        if not self.flat:
            self.set_path(self.flight.path.with_key(self.navigator.camera, self.settings))
            self._session.messages.post(f"Marked view {len(self.flight.path.key)}", topic="mark")

    def set_path(self, path: CameraPath, edited: bool = True) -> None:
        self.flight.stop()
        self.flight.path = path
        self._session.opened.note_camera_path(edited and bool(path.key))

    def go_to(self, seconds: float) -> None:
        """Takes the view from this far along the camera path."""
        self.navigator.camera = self.flight.path.camera_at(seconds)
        self.change(**self.flight.path.settings_at(seconds))

    def fly_on(self, seconds: float) -> bool:
        """Follows the camera path for a while. False if it is not playing, or has ended."""
        if (reached := self.flight.advance(seconds)) is not None:
            self.go_to(reached)
        return reached is not None

    def show(self, update: Update) -> None:
        """Catches up with the world, while no job is running."""
        if self._insists_on_flat and self._framed is None:
            chosen_renderer(self._session.opened.world.simulation, FLAT)
        renderer = FLAT if update.flat else self.settings.renderer
        self._shown = None
        try:
            self.stage.update(update.view, replace(self.settings, renderer=renderer))
        except Exception as error:
            if renderer == default_renderer(update.flat):
                raise
            self._session.messages.report(error)
            self.change(renderer=default_renderer(flat=False))
            self.show(update)
            return
        self._shown, self.flat, self._view = renderer, update.flat, update.view
        volumes = filter(None, (update.view.types, update.view.shade))
        versions = [(id(each), each.version) for each in volumes]
        self._content = (renderer, update.status.lineage, update.view.markers, versions)
        self._keep_framed(update.status)

    def draw(self, target: moderngl.Framebuffer, left: int, **marks: Any) -> None:
        """Fills the framebuffer from `left` to its right edge. `marks` are settings for this frame alone."""
        if self._shown is None or self._session.status is None:
            return
        state = (self.camera, self.settings, self.size, self._content, self.stage.samples)
        self.moving, self._drawn = state != self._drawn, state
        settings = replace(self.settings, renderer=self._shown, **marks)
        stepping = self._session.jobs.runner.on_worker and not self._session.playback.paused
        # To refine the picture would slow a saved one, and to sharpen it would slow a slow step further.
        if self._tracing or (stepping and self.stage.resolution != self.size):
            self.stage.expect_change()
        with compiler.not_waiting(), suppress(compiler.StillCompiling):
            self.stage.draw(self.camera, settings, target, (left, 0, *self.size), moving=True)

    def pick(self, pixel: Pixel) -> Pick | None:
        """Asking the GPU waits for it, so the answer is kept while nothing moves."""
        if self._shown is None:
            return None
        asked = (pixel, self.camera, self.size, self.settings.cutaway, self._content)
        if self._picked[0] != asked:
            self._picked = asked, self.stage.pick(self.camera, pixel, self.size)
        return self._picked[1]

    def focus_on(self, pixel: Pixel) -> None:
        if self._shown and not self.flat:
            self.change(focus=self.stage.focus_at(self.navigator.camera, pixel, self.size) or _FAR)
        self.focusing = False

    def picture(self, size: Resolution | None = None, transparent: bool = False, fine: bool = True) -> Array:
        """The picture with no panel or brush. A `fine` one is anti-aliased even where that is slow."""
        size, camera = size or self.size, self.camera
        if isinstance(camera, MapCamera):
            camera = replace(camera, zoom=camera.zoom * min(size[0] / self.size[0], size[1] / self.size[1]))
        samples = 16 if context.is_hardware(context.current()) else 4 if fine else 1
        settings = replace(self.settings, renderer=self.renderer, transparent=transparent)
        return self.stage.picture(camera, settings, size, samples)

    def picture_in_steps(
        self, size: Resolution | None, transparent: bool, samples: int, denoise: bool
    ) -> Generator[float, None, Array]:
        """A 3D picture, on a stage of its own. It yields the share done. The world must not change.

        If a step finds that a shader is still compiling, the picture starts again once it is ready.
        """
        assert self._view is not None
        camera, settings, size = (
            self.camera,
            replace(self.settings, transparent=transparent),
            size or self.size,
        )
        while True:
            stage, self._tracing = Stage(), True
            try:
                stage.update(self._view, settings)
                return (yield from stage.picture_in_steps(camera, settings, size, samples, denoise))
            except compiler.StillCompiling as pending:
                while wait([pending.compiled], POLL).not_done:
                    yield 0
            finally:
                self._tracing = False
                stage.release()

    def notes(self) -> dict[str, Any]:
        """What a .voxca file keeps of the view."""
        return self.viewpoint().notes() | camera_path.as_notes(self.flight.path)

    def viewpoint(self) -> Viewpoint:
        camera, flat = self.navigator.camera, self.navigator.map
        return Viewpoint(
            position=camera.position,
            yaw=camera.yaw,
            pitch=camera.pitch,
            fov=camera.fov,
            map_centre=flat.centre,
            map_zoom=flat.zoom,
            **{name: getattr(self.settings, name) for name in KEPT_SETTINGS},
        )

    def _warm_up_for(self, update: Update) -> Stages:
        settings = replace(self.settings, renderer=FLAT) if update.flat else self.settings
        if stage := (yield from self._warm_up.stage_for(update.view, update.status.backend, settings)):
            self.stage.release()
            self.stage = stage

    def _frame(self, status: WorldStatus, subject: Box) -> None:
        self.navigator.frame(subject, status.size, status.plane, status.is_tree, status.is_landscape)

    def _keep_framed(self, status: WorldStatus) -> None:
        before, self._framed, origin = self._framed, status, status.origin
        if before is None or before.origin is not origin:
            self._frame(status, status.subject)
            self.change(focus=None)
            self.flight = Flight(camera_path.from_notes(origin.notes))
            if viewpoint := Viewpoint.from_notes(origin.notes):
                self._restore(viewpoint)
        elif _only_turned(before.rule, status.rule):
            self.navigator.follow(status.subject, status.size)
        elif status.size != before.size:
            self._frame(status, status.subject)

    def _prefer(self, renderer: str) -> None:
        self._session.display.prefer_flat = renderer == FLAT
        if renderer != FLAT:
            self.change(renderer=renderer)

    def _restore(self, seen: Viewpoint) -> None:
        self.navigator.camera = Camera(seen.position, seen.yaw, seen.pitch, seen.fov)
        self.navigator.map = replace(self.navigator.map, centre=seen.map_centre, zoom=seen.map_zoom)
        self.change(**{name: getattr(seen, name) for name in KEPT_SETTINGS})


def _only_turned(before: Rule, after: Rule) -> bool:
    """Whether it is the same tree with other dials, and not one in another shape."""
    moulds = [getattr(rule.scene, "mould", None) for rule in (before, after)]
    return after is not before and after.dials != before.dials and moulds[0] == moulds[1]
