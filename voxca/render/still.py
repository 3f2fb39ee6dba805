"""One picture of a world, framed by the options of `World.render`."""

from typing import TYPE_CHECKING, Any, Protocol

from voxca.compute.view import View
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.render.options import checked_resolution, parse_options
from voxca.render.registry import FLAT, PATH, check_renderer, default_renderer

if TYPE_CHECKING:
    from voxca.render.stage import Stage

_PATH_SAMPLES = 64
_BLURRED_SAMPLES = 32


class Shown(Protocol):
    @property
    def size(self) -> Size: ...

    @property
    def flat(self) -> bool: ...

    def view(self, flat: bool) -> View: ...

    def subject(self) -> Box: ...


def chosen_renderer(shown: Shown, renderer: str | None) -> str:
    renderer = default_renderer(shown.flat) if renderer is None else renderer
    check_renderer(renderer)
    if renderer == FLAT and not shown.flat:
        raise VoxcaError(f"the {FLAT} renderer draws flat worlds, and this one has depth; use raymarch")
    return renderer


def still(stage: "Stage", shown: Shown, size: Any, renderer: str | None = None, **given: Any) -> Array:
    """The picture as an array. `PictureOptions` lists the options."""
    size, options = checked_resolution(size), parse_options(given)
    settings = options.settings(chosen_renderer(shown, renderer))
    view = shown.view(settings.renderer == FLAT)
    stage.update(view, settings)
    usual = _PATH_SAMPLES if settings.renderer == PATH else _BLURRED_SAMPLES if settings.aperture else 1
    samples = options.samples or usual
    if settings.renderer == FLAT:
        fitted = options.map_camera(options.frame or Box((0, 0, 0), shown.size), size, view.plane)
        return stage.picture(fitted, settings, size, samples)
    boxes = options.frame or stage.solid_boxes()
    camera = options.camera(boxes if len(boxes) else shown.subject(), size)
    return stage.picture(camera, settings, size, samples, options.denoise)
