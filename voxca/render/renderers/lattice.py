"""The `lattice` renderer: a plane for each layer of cells, which samples the type volume as it is drawn."""

import moderngl

from voxca.render.gl.programs import assign, raster_program
from voxca.render.passes.frame import Frame
from voxca.render.renderers.base import Rasteriser


class Lattice(Rasteriser):
    def rasterise(self, frame: Frame) -> None:
        program = raster_program(
            self.ctx, "raster/lattice.vert", "raster/lattice.frag", **frame.world.defines
        )
        assign(program, frame.uniforms)
        planes = self.ctx.vertex_array(program, [])
        planes.render(moderngl.TRIANGLES, vertices=6 * 3 * max(frame.world.size))
        planes.release()
