"""The one pass that lights every real-time 3D picture."""

import moderngl

from voxca.core.grid import ceil_div
from voxca.render.gl.pixels import Pixels, pixel_pass
from voxca.render.passes.frame import Frame
from voxca.render.settings import VIEWS

_VIEW_CODES = {f"VIEW_{name.upper()}": code for code, name in enumerate(VIEWS)}
_SLICING = {"SLICES_ACROSS": 4, "SLICES_DOWN": 6}
_SLICE_PIXELS = 480
"""Along the longer side of a slice of a large picture."""


def light(frame: Frame, target: Pixels, faces: moderngl.Texture | None = None) -> None:
    """Shades the nearest faces: those in the texture `faces`, or else those that rays find."""
    view, defines = frame.settings.view, frame.defines | {"RASTERISED": faces is not None}
    uniforms = frame.uniforms | {"faces": faces, "shown": VIEWS.index(view)}
    if view in ("lit", "cost"):
        if frame.world.looks.has_gas:
            uniforms["gas_slices"] = _gas_slices(frame, target)
        defines |= _SLICING | {"COST": view == "cost"}
        lighting = pixel_pass(frame.world.ctx, "light/pixel.glsl", frame.tile, **defines)
    else:
        lighting = pixel_pass(frame.world.ctx, "light/first_surface.glsl", **defines, **_VIEW_CODES)
    lighting.run(target, uniforms)


def _gas_slices(frame: Frame, target: Pixels) -> moderngl.Texture:
    """Gas is soft, so most of it is lit at a lower resolution. lit_gas.glsl says how."""
    coarseness = max(round(max(target.size) / _SLICE_PIXELS), 3)
    width, height = (ceil_div(side, coarseness) for side in target.size)
    slices = target.scratch((_SLICING["SLICES_ACROSS"] * width, _SLICING["SLICES_DOWN"] * height))
    slicing = pixel_pass(frame.world.ctx, "light/gas_slices.glsl", **frame.defines, **_SLICING)
    slicing.run(slices, frame.uniforms | {"tile_size": (width, height)})
    return slices.colour
