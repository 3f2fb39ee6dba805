"""The picture in the window: which renderer draws it, with what settings, and from where."""

from dataclasses import replace
from typing import Any

import moderngl

from voxca.app.document import Origin
from voxca.app.driver import Sight
from voxca.app.navigator import Navigator
from voxca.app.runner import Stages, Thread
from voxca.app.session import Session
from voxca.app.viewpoint import Viewpoint
from voxca.compute import context
from voxca.core.grid import Array, Size
from voxca.core.tools import Stroke
from voxca.render.camera import Camera, MapCamera, Pixel, Resolution
from voxca.render.picking import Pick
from voxca.render.registry import FLAT, RENDERERS, default_renderer
from voxca.render.settings import Settings
from voxca.render.stage import Stage
from voxca.render.still import chosen_renderer


class Viewer:
    def __init__(self, session: Session) -> None:
        self.navigator = Navigator()
        self.settings = Settings()
        """Its renderer is the one for 3D, which is kept while the slice renderer draws."""
        self.size: Resolution = (1, 1)
        self.flat = False
        """Whether the slice renderer is drawing."""
        self.moving = False
        """Whether the last picture differed from the one before."""
        self.stage = Stage()
        self._session = session
        self._shown: str | None = None
        """The renderer that has the world, if one has."""
        self._framed: tuple[Origin, Size] | None = None
        self._coming: list[str] = []
        """Renderers that have been chosen, and wait their turn."""
        self._content: object = None
        self._drawn: object = None
        self._insists_on_flat = False

    @property
    def renderer(self) -> str:
        return self._shown or self.settings.renderer

    @property
    def renderers(self) -> list[str]:
        facts = self._session.facts
        return [name for name in RENDERERS if name != FLAT or (facts and facts.flat)]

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
        if facts := self._session.facts:
            occupied = self.stage.occupied() if self._shown and not self.flat else None
            self.navigator.frame(facts.subject.union(occupied or facts.subject), facts.size, facts.plane)

    def show(self, sight: Sight) -> None:
        """Catches up with the world, while no job is running."""
        if self._insists_on_flat and self._framed is None:
            chosen_renderer(self._session.opened.world.simulation, FLAT)
        renderer = FLAT if sight.flat else self.settings.renderer
        self._shown = None
        try:
            self.stage.update(sight.view, replace(self.settings, renderer=renderer))
        except Exception as error:
            if renderer == default_renderer(sight.flat):
                raise
            self._session.messages.report(error)
            self.change(renderer=default_renderer(flat=False))
            self.show(sight)
            return
        self._shown, self.flat = renderer, sight.flat
        volumes = filter(None, (sight.view.types, sight.view.shade))
        self._content = (renderer, sight.view.markers, [(id(each), each.version) for each in volumes])
        facts, origin = sight.facts, self._session.opened.origin
        opened = self._framed is None or self._framed[0] is not origin
        if opened or (self._framed and self._framed[1] != facts.size):
            self._framed = (origin, facts.size)
            self.navigator.frame(facts.subject, facts.size, facts.plane)
            if opened and (viewpoint := Viewpoint.from_notes(origin.notes)):
                self._restore(viewpoint)

    def draw(self, target: moderngl.Framebuffer, left: int, highlight: Stroke | None, colour: str) -> None:
        """Fills the framebuffer from `left` to its right edge."""
        if self._shown is None or self._session.facts is None:
            return
        state = (self.camera, self.settings, self.size, self._content)
        self.moving, self._drawn = state != self._drawn, state
        settings = replace(self.settings, renderer=self._shown, highlight=highlight, highlight_colour=colour)
        self.stage.draw(self.camera, settings, target, (left, 0, *self.size), moving=True)

    def pick(self, pixel: Pixel) -> Pick | None:
        return self.stage.pick(self.camera, pixel, self.size) if self._shown else None

    def picture(self, size: Resolution | None = None, transparent: bool = False, fine: bool = True) -> Array:
        """The picture with no panel or brush. A `fine` one is anti-aliased even where that is slow."""
        size, camera = size or self.size, self.camera
        if isinstance(camera, MapCamera):
            camera = replace(camera, zoom=camera.zoom * min(size[0] / self.size[0], size[1] / self.size[1]))
        samples = 16 if context.is_hardware(context.current()) else 4 if fine else 1
        settings = replace(self.settings, renderer=self.renderer, transparent=transparent)
        return self.stage.picture(camera, settings, size, samples)

    def viewpoint(self) -> Viewpoint:
        camera, flat = self.navigator.camera, self.navigator.map
        return Viewpoint(
            position=camera.position,
            yaw=camera.yaw,
            pitch=camera.pitch,
            fov=camera.fov,
            map_centre=flat.centre,
            map_zoom=flat.zoom,
            sun_azimuth=self.settings.sun_azimuth,
            sun_elevation=self.settings.sun_elevation,
        )

    def release(self) -> None:
        self.stage.release()

    def _prefer(self, renderer: str) -> None:
        self._session.prefer_flat = renderer == FLAT
        if renderer != FLAT:
            self.change(renderer=renderer)

    def _restore(self, seen: Viewpoint) -> None:
        self.navigator.camera = Camera(seen.position, seen.yaw, seen.pitch, seen.fov)
        self.navigator.map = replace(self.navigator.map, centre=seen.map_centre, zoom=seen.map_zoom)
        self.change(sun_azimuth=seen.sun_azimuth, sun_elevation=seen.sun_elevation)
