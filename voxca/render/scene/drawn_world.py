"""The GL copy of what a world shows: all that drawing reads."""

from typing import Any, get_args

import moderngl
import numpy as np

from voxca.compute.view import Plane, View
from voxca.core.grid import Size
from voxca.core.look import Marker, Palette, Texture, rgb
from voxca.render.gl.programs import Define, has_compute
from voxca.render.gl.scope import GlScope
from voxca.render.scene.brickmap import Brickmap
from voxca.render.scene.computed_brickmap import ComputedBrickmap
from voxca.render.scene.host_brickmap import HostBrickmap
from voxca.render.scene.mirror import Mirror, new_mirror, volume_defines, volume_uniforms

_TEXTURES = get_args(Texture)
_TEXTURE_CODES = {f"TEXTURE_{name.upper()}": code for code, name in enumerate(_TEXTURES)}


class DrawnWorld(GlScope):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self.size: Size = (0, 0, 0)
        self.plane: Plane = "xy"
        self.palette: Palette = ()
        self.markers: tuple[Marker, ...] = ()
        self.mirrors: dict[str, Mirror] = {}
        """Of the view's types, and of its shade and relief if it has them."""
        self.brickmap: Brickmap | None = None
        self.version = 0
        """Grows whenever the picture may have changed, markers apart."""
        self._looks = self.texture((256, 3), 4, "f4")

    def update(self, view: View, solid: bool) -> None:
        """Only a `solid` picture, one in 3D, needs the brickmap."""
        for name, volume in (("type", view.types), ("shade", view.shade), ("relief", view.relief)):
            if name in self.mirrors and self.mirrors[name].volume is not volume:
                self._drop(name)
            if volume is not None:
                if name not in self.mirrors:
                    self.mirrors[name] = self.own(new_mirror(self.ctx, volume))
                    self.version += 1
                self.version += self.mirrors[name].update()
        if view.palette != self.palette:
            self._looks.write(_look_table(view.palette))
            self.version += 1
        self.size, self.plane = view.types.size, view.plane
        self.palette, self.markers = view.palette, view.markers
        if solid:
            if self.brickmap is None:
                kind = ComputedBrickmap if has_compute(self.ctx) else HostBrickmap
                self.brickmap = self.own(kind(self.ctx, self.mirrors["type"]))
            self.brickmap.update()

    @property
    def defines(self) -> dict[str, Define]:
        return volume_defines(self.mirrors) | _TEXTURE_CODES

    @property
    def uniforms(self) -> dict[str, Any]:
        shared = volume_uniforms(self.mirrors) | {"looks": self._looks}
        return shared | self.brickmap.uniforms if self.brickmap else shared

    def _drop(self, name: str) -> None:
        self.free(self.mirrors.pop(name))
        self.version += 1
        if name == "type":
            self.free(self.brickmap)
            self.brickmap = None


def _look_table(palette: Palette) -> np.ndarray:
    """The rows that look.glsl reads."""
    table = np.zeros((3, 256, 4), np.float32)
    for value, look in enumerate(palette):
        table[0, value, :3] = np.divide(rgb(look.colour), 255)
        table[1, value, :3] = np.divide(rgb(look.shaded or look.colour), 255)
        table[2, value, :3] = _TEXTURES.index(look.texture), look.roughness, look.glow
    return table
