"""The GL copy of what a world shows: all that drawing reads."""

from typing import Any, get_args

import moderngl
import numpy as np

from voxca.compute.view import Plane, View
from voxca.core.grid import Size
from voxca.core.look import Marker, Palette, Texture, rgb
from voxca.render.brickmap import Brickmap, new_brickmap
from voxca.render.mirror import Mirror
from voxca.render.programs import Define

_TEXTURES = get_args(Texture)
_TEXTURE_CODES = {f"TEXTURE_{name.upper()}": code for code, name in enumerate(_TEXTURES)}


class Scenery:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.size: Size = (0, 0, 0)
        self.plane: Plane = "xy"
        self.palette: Palette = ()
        self.markers: tuple[Marker, ...] = ()
        self.mirrors: dict[str, Mirror] = {}
        """Of the view's `types`, and of its `shade` and `relief` if it has them."""
        self.brickmap: Brickmap | None = None
        self.version = 0
        """Grows whenever the picture may have changed, markers apart."""
        self._looks = ctx.texture((256, 3), 4, dtype="f4")

    def update(self, view: View, solid: bool) -> None:
        """Only a `solid` picture, one in 3D, needs the brickmap."""
        for name, volume in (("types", view.types), ("shade", view.shade), ("relief", view.relief)):
            if name in self.mirrors and self.mirrors[name].volume is not volume:
                self._drop(name)
            if volume is not None:
                if name not in self.mirrors:
                    self.mirrors[name] = Mirror(self.ctx, volume)
                self.version += self.mirrors[name].update()
        if view.palette != self.palette:
            self._looks.write(_look_table(view.palette))
            self.version += 1
        self.size, self.plane = view.types.size, view.plane
        self.palette, self.markers = view.palette, view.markers
        if solid:
            self.brickmap = self.brickmap or new_brickmap(self.ctx, self.mirrors["types"])
            self.brickmap.update()

    @property
    def defines(self) -> dict[str, Define]:
        return {"FLAT": self.size[2] == 1, **_TEXTURE_CODES}

    @property
    def uniforms(self) -> dict[str, Any]:
        types = self.mirrors["types"]
        return {
            "world_size": self.size,
            "looks": self._looks,
            "type_volume": types.texture,
            "shade_volume": self.mirrors.get("shade", types).texture,
            "relief_volume": self.mirrors.get("relief", types).texture,
            "has_shade": "shade" in self.mirrors,
            "has_relief": "relief" in self.mirrors,
            **(self.brickmap.uniforms if self.brickmap else {}),
        }

    def release(self) -> None:
        for name in list(self.mirrors):
            self._drop(name)
        self._looks.release()

    def _drop(self, name: str) -> None:
        self.mirrors.pop(name).release()
        self.version += 1
        if name == "types" and self.brickmap:
            self.brickmap.release()
            self.brickmap = None


def _look_table(palette: Palette) -> np.ndarray:
    """The rows that look.glsl reads."""
    table = np.zeros((3, 256, 4), np.float32)
    for value, look in enumerate(palette):
        table[0, value, :3] = np.divide(rgb(look.colour), 255)
        table[1, value, :3] = np.divide(rgb(look.shaded or look.colour), 255)
        table[2, value, :3] = _TEXTURES.index(look.texture), look.roughness, look.glow
    return table
