"""The `lattice` renderer: a plane between every two layers of cells, which looks its faces up as it is drawn."""

import moderngl

from voxca.render.frame import Frame
from voxca.render.programs import assign, raster_program
from voxca.render.renderer import Rasteriser


class Lattice(Rasteriser):
    def rasterise(self, frame: Frame) -> None:
        program = raster_program(
            self.ctx, "raster/lattice.vert", "raster/lattice.frag", **frame.scenery.defines
        )
        assign(program, frame.uniforms)
        planes = self.ctx.vertex_array(program, [])
        planes.render(moderngl.TRIANGLES, vertices=6 * 3 * max(frame.scenery.size))
        planes.release()
