"""The one pass that lights every real-time 3D picture."""

import moderngl

from voxca.render.gl.pixels import Pixels, pixel_pass
from voxca.render.passes.frame import Frame
from voxca.render.settings import VIEWS

_VIEW_CODES = {f"VIEW_{name.upper()}": code for code, name in enumerate(VIEWS)}


def light(frame: Frame, target: Pixels, faces: moderngl.Texture | None = None) -> None:
    """Shades the nearest faces: those in the texture `faces`, or else those that rays find."""
    view, defines = frame.settings.view, frame.defines | {"RASTERISED": faces is not None}
    if view in ("lit", "cost"):
        lighting = pixel_pass(frame.world.ctx, "light/pixel.glsl", COST=view == "cost", **defines)
    else:
        lighting = pixel_pass(frame.world.ctx, "light/first_surface.glsl", **defines, **_VIEW_CODES)
    lighting.run(target, frame.uniforms | {"faces": faces, "shown": VIEWS.index(view)})
