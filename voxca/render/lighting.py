"""The one pass that lights every 3D picture."""

from typing import Any

from voxca.render.frame import Frame
from voxca.render.programs import Pixels, pixel_pass
from voxca.render.settings import VIEWS


def light(frame: Frame, target: Pixels, faces: Any = None) -> None:
    """Shades the nearest faces: those in the texture `faces`, or else those that rays find."""
    defines = frame.defines | {f"VIEW_{name.upper()}": index for index, name in enumerate(VIEWS)}
    defines |= {"VIEW": VIEWS.index(frame.settings.view), "RASTERISED": faces is not None}
    pixel_pass(frame.scenery.ctx, "stage/light.glsl", **defines).run(
        target, frame.uniforms | {"faces": faces}
    )
