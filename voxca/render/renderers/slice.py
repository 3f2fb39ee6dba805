"""The `slice` renderer: a flat world, face on.

The cells in view are coloured once each, and that image is then scaled to the picture.
"""

import math
from typing import Any

import moderngl

from voxca.core.grid import ceil_div
from voxca.render.camera import MapCamera, Resolution
from voxca.render.gl.pixels import Image, Pixels, pixel_pass
from voxca.render.gl.programs import Define
from voxca.render.passes.frame import Frame
from voxca.render.renderers.base import Renderer

_TILE = 64
"""The image starts and ends on multiples of this many texels, so that panning seldom changes it."""
_GLOW_TEXELS = 192
"""Along the world's longer side, at most. A halo is a few of them wide."""
_LEAST_GLOW = 0.3
"""A look that glows no more than this lights only itself."""


class Slice(Renderer):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self._images: dict[str, Image] = {}
        self._coloured: object = None
        """What the image of the cells shows."""

    def draw(self, frame: Frame, target: Pixels) -> None:
        stride, corner, size = _region(frame)
        uniforms = frame.uniforms | {"stride": stride, "corner": corner}
        wanted = (frame.world.version, stride, corner, size, frame.settings.transparent)
        if wanted != self._coloured:
            self._colour(frame, uniforms, size, stride)
            self._coloured = wanted
        shrunk = frame.uniforms["map_step"][0] > stride
        scale = pixel_pass(self.ctx, "slice/scale.glsl", SHRUNK=shrunk, **frame.world.defines)
        scale.run(target, uniforms | {"image": self._images["cells"].colour})

    def _colour(self, frame: Frame, uniforms: dict[str, Any], size: Resolution, stride: int) -> None:
        world = frame.world
        glows = any(look.glow > _LEAST_GLOW for look in world.looks.palette)
        defines: dict[str, Define] = world.defines | {"LEAST_GLOW": _LEAST_GLOW}
        if glows:
            uniforms = uniforms | self._glow(frame, defines)
        defines |= {"GLOWS": glows, "HEIGHTS": "heights" in world.mirrors, "SAMPLES": min(stride, 4)}
        defines |= {"SIDE_ON": world.plane == "xy"}
        pixel_pass(self.ctx, "slice/cells.glsl", **defines).run(self._image("cells", size), uniforms)

    def _glow(self, frame: Frame, defines: dict[str, Define]) -> dict[str, Any]:
        """The light that glowing cells spill, gathered coarsely over the whole world and then blurred."""
        width, height, _ = frame.world.size
        stride = max(ceil_div(max(width, height), _GLOW_TEXELS), 2)
        size = ceil_div(width, stride), ceil_div(height, stride)
        light, spare = self._image("light", size, "f2"), self._image("spare", size, "f2")
        gather = pixel_pass(self.ctx, "slice/emission.glsl", **defines)
        gather.run(light, frame.uniforms | {"stride": stride})
        blur = pixel_pass(self.ctx, "slice/blur.glsl")
        blur.run(spare, {"image": light.colour, "along": (1, 0)})
        blur.run(light, {"image": spare.colour, "along": (0, 1)})
        return {"light": light.colour, "light_span": (size[0] * stride, size[1] * stride)}

    def _image(self, name: str, size: Resolution, dtype: str = "f1") -> Image:
        if name in self._images and self._images[name].size != size:
            self.free(self._images.pop(name))
        if name not in self._images:
            self._images[name] = self.own(Image(self.ctx, size, dtype))
        return self._images[name]


def _region(frame: Frame) -> tuple[int, tuple[int, ...], Resolution]:
    """The cells to a texel's side, and the first texel and the size of an image that covers the view.

    Texels are fixed to the world and at least half a pixel wide, so nothing shimmers as the view moves.
    """
    camera = frame.camera
    assert isinstance(camera, MapCamera)
    stride = 2 ** max(math.floor(-math.log2(camera.zoom)), 0)
    corner, size = [], []
    for centre, pixels, cells in zip(camera.centre, frame.size, frame.world.size[:2], strict=True):
        reach, texels = (pixels / 2 + 2) / camera.zoom + stride, ceil_div(cells, stride)
        low = min(max(math.floor((centre - reach) / stride / _TILE) * _TILE, 0), texels - 1)
        high = min(math.ceil((centre + reach) / stride / _TILE) * _TILE, texels)
        corner.append(low)
        size.append(max(high - low, 1))
    return stride, tuple(corner), (size[0], size[1])
