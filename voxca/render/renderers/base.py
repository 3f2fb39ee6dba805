"""What a renderer implements."""

from abc import ABC, abstractmethod
from typing import ClassVar, cast

import moderngl

from voxca.compute.view import View
from voxca.render.camera import Camera
from voxca.render.gl.pixels import Pixels
from voxca.render.gl.scope import GlScope
from voxca.render.passes.frame import Frame
from voxca.render.passes.lighting import light
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings


class Renderer(GlScope, ABC):
    """A stage makes one when it is chosen, and releases it, with all that it owns, when another is."""

    progressive: ClassVar[bool] = False
    """Whether it is too slow or noisy for a moving picture. It is then drawn a few `frame.rows` at a time."""

    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self.message: str | None = None
        """Set by `update` to decline the world. The ray marcher then stands in."""

    def update(self, view: View, world: DrawnWorld, settings: Settings) -> None:
        """The only call that may touch the view's volumes, which may be other ones than last time."""

    @abstractmethod
    def draw(self, frame: Frame, target: Pixels) -> None:
        """Fills `target`, usually with a `PixelPass`: with linear light, if `is_linear` says so."""

    @property
    def busy(self) -> bool:
        """Whether the picture may change with no change to the world, so that it must be drawn again."""
        return False

    def wait(self) -> None:
        """Returns when the next `draw` will show the last `update` in full."""


class Rasteriser(Renderer):
    """Finds each pixel's nearest face with triangles. The shared lighting does the rest."""

    @abstractmethod
    def rasterise(self, frame: Frame) -> None:
        """Draws, with the depth test on and nothing else, by shaders that call `emit_face` of face.glsl.

        The cutaway's cut face, and a camera inside a solid cell, are handled by the lighting.
        """

    def draw(self, frame: Frame, target: Pixels) -> None:
        if isinstance(frame.camera, Camera) and frame.camera.span:  # rays draw the same picture
            light(frame, target)
            return
        faces = target.faces
        faces.use()
        faces.clear()
        self.ctx.enable_only(moderngl.DEPTH_TEST)
        self.rasterise(frame)
        light(frame, target, cast(moderngl.Texture, faces.color_attachments[0]))
