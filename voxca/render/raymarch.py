"""The `raymarch` renderer: a ray for each pixel, straight through the type volume."""

from voxca.render.frame import Frame
from voxca.render.lighting import light
from voxca.render.programs import Pixels
from voxca.render.renderer import Renderer


class Raymarch(Renderer):
    def draw(self, frame: Frame, target: Pixels) -> None:
        light(frame, target)
