"""The `raymarch` renderer: a ray for each pixel, straight through the type volume."""

from voxca.render.gl.pixels import Pixels
from voxca.render.passes.frame import Frame
from voxca.render.passes.lighting import light
from voxca.render.renderers.base import Renderer


class Raymarch(Renderer):
    def draw(self, frame: Frame, target: Pixels) -> None:
        light(frame, target)
