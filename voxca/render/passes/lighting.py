"""The one pass that lights every 3D picture."""

import moderngl

from voxca.render.gl.pixels import Pixels, pixel_pass
from voxca.render.passes.frame import Frame


def light(frame: Frame, target: Pixels, faces: moderngl.Texture | None = None) -> None:
    """Shades the nearest faces: those in the texture `faces`, or else those that rays find."""
    defines = frame.defines | {f"VIEW_{frame.settings.view.upper()}": 1, "RASTERISED": faces is not None}
    pixel_pass(frame.world.ctx, "stage/light.glsl", **defines).run(target, frame.uniforms | {"faces": faces})
