"""Reads a picture's pixels, for the formats that make a shape of them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array

HALF_CLEAR = 128
"""The least alpha that counts as opaque."""


def read(path: Path) -> Array:
    """The right way up: uint8 [y, x, RGBA], or [y, x, 1] for one channel of more than 8 bits."""
    with path.open("rb") as file:
        try:
            image = ImageOps.exif_transpose(Image.open(file))
            return (
                np.asarray(image)[..., None] if image.mode[0] in "IF" else np.asarray(image.convert("RGBA"))
            )
        except (OSError, Image.DecompressionBombError, SyntaxError, ValueError):
            raise VoxcaError(
                "this is not a picture that can be read; save it again as a smaller .png"
            ) from None
