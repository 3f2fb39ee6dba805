"""The `path` renderer: progressive path tracing through the brickmap."""

from typing import Any

import moderngl

from voxca.render.gl.pixels import Pixels, pixel_pass
from voxca.render.passes.frame import Frame
from voxca.render.renderers.base import Renderer
from voxca.render.renderers.emitters import ROW, emitter_table


class PathTracer(Renderer):
    progressive = True

    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self._emitters: dict[str, Any] = {}
        self._listed: object = None
        """What the table of emitters was made from."""

    def draw(self, frame: Frame, target: Pixels) -> None:
        settings = frame.settings
        if frame.world.looks.has_light and self._listed != (
            wanted := (frame.world.version, settings.cutaway)
        ):
            table, count = emitter_table(frame)
            self.release()
            self._emitters = {
                "emitters": self.texture(table.shape[1::-1], 4, "f4", table),
                "emitter_count": count,
            }
            self._listed = wanted
        uniforms = {"bounces": settings.bounces, "focus": (settings.focus or 1, frame.lens_radius)}
        tracing = pixel_pass(self.ctx, "path/pixel.glsl", frame.tile, EMITTER_ROW=ROW, **frame.defines)
        tracing.run(target, frame.uniforms | self._emitters | uniforms, frame.rows)
