"""Open Image Denoise, which is an optional extra."""

import importlib.util
from collections.abc import Callable

import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.render.scene.looks import linear


def available() -> bool:
    return importlib.util.find_spec("mitsuba_oidn") is not None


def denoiser() -> Callable[[Array, Array, Array], Array]:
    """It takes the means, [height, width, 4], of the lit, albedo and normals views, and cleans the first."""
    if not available():
        raise VoxcaError("denoising needs an extra; install it with: pip install 'voxca[denoise]'")
    import mitsuba_oidn

    def denoised(light: Array, albedo: Array, normals: Array) -> Array:
        facing = np.where(normals[..., :3].any(axis=2, keepdims=True), 2 * normals[..., :3] - 1, 0)
        images = (light[..., :3], linear(albedo[..., :3]), facing)
        colour = mitsuba_oidn.denoise(*(np.ascontiguousarray(each, np.float32) for each in images), hdr=True)
        return np.dstack([colour, light[..., 3]])

    return denoised
