"""The GL copy of what a world shows: all that drawing reads."""

from typing import Any

import moderngl

from voxca.compute.view import Plane, View
from voxca.core.grid import Size
from voxca.core.look import Marker
from voxca.render.gl.programs import Define, has_compute
from voxca.render.gl.scope import GlScope
from voxca.render.scene.brickmap import Brickmap
from voxca.render.scene.computed_brickmap import ComputedBrickmap
from voxca.render.scene.host_brickmap import HostBrickmap
from voxca.render.scene.looks import LOOK_DEFINES, Looks
from voxca.render.scene.mirror import Mirror, new_mirror, volume_defines, volume_uniforms
from voxca.render.scene.outskirts import DrawnOutskirts

_OPAQUE_ONLY = Looks(()).defines


class DrawnWorld(GlScope):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self.size: Size = (0, 0, 0)
        self.plane: Plane = "xy"
        self.looks = Looks(())
        self.markers: tuple[Marker, ...] = ()
        self.mirrors: dict[str, Mirror] = {}
        """Of the view's types, and of its shade and heights if it has them."""
        self.brickmap: Brickmap | None = None
        self.outskirts: DrawnOutskirts | None = None
        self.version = 0
        """Grows whenever the picture may have changed, markers apart."""
        self._look_table = self.texture(self.looks.table.shape[1::-1], 4, "f4")

    def update(self, view: View, solid: bool, exact: bool) -> None:
        """Only a `solid` picture, one in 3D, needs the brickmap. `exact` is as for `Mirror.update`."""
        for name, volume in (("type", view.types), ("shade", view.shade), ("heights", view.heights)):
            if name in self.mirrors and self.mirrors[name].volume is not volume:
                self.free(self.mirrors.pop(name))
                self.version += 1
            if volume is not None:
                if name not in self.mirrors:
                    self.mirrors[name] = self.own(new_mirror(self.ctx, volume))
                    self.version += 1
                self.version += self.mirrors[name].update(exact)
        if (view.palette, view.types.flat) != (self.looks.palette, self.looks.flat):
            self.looks = Looks(view.palette, view.types.flat)
            self._look_table.write(self.looks.table)
            self.version += 1
        self.size, self.plane, self.markers = view.types.size, view.plane, view.markers
        if view.outskirts is not (self.outskirts and self.outskirts.source):
            self.free(self.outskirts)
            self.outskirts = None
            if view.outskirts:
                self.outskirts = self.own(DrawnOutskirts(self.ctx, view.outskirts, self.size))
            self.version += 1
        if self.brickmap and not self.brickmap.suits(self.mirrors, self.looks):
            self.free(self.brickmap)
            self.brickmap = None
        if solid:
            if self.brickmap is None:
                kind = ComputedBrickmap if has_compute(self.ctx) else HostBrickmap
                self.brickmap = self.own(kind(self.ctx, self.mirrors, self.looks))
            self.brickmap.update()

    @property
    def is_lost(self) -> bool:
        """Whether a `gl` world has freed a texture since the last update, as it does to enlarge its atlas."""
        return any(isinstance(mirror.cells.mglo, moderngl.InvalidObject) for mirror in self.mirrors.values())

    @property
    def defines(self) -> dict[str, Define]:
        """For a shader that reads cells. One that traces rays needs `looks.defines` too."""
        return volume_defines(self.mirrors) | LOOK_DEFINES | _OPAQUE_ONLY

    @property
    def uniforms(self) -> dict[str, Any]:
        shared = volume_uniforms(self.mirrors) | {"looks": self._look_table}
        return shared | self.brickmap.uniforms if self.brickmap else shared
