"""Reads a picture as heights."""

from pathlib import Path

import numpy as np
from PIL import Image

from voxca.automata.landscape.embedded import HIGHEST, MAP_SIDE
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, size_text
from voxca.formats import pictures
from voxca.formats.disk import warn

_LEVELS = 4095
"""Finer steps than these would be lost in any world, and only make a save larger."""
_NO_DATA, _TOO_DEEP = -9999, -32767
"""Files of elevations mark a gap with the first, or with a number no higher than the second."""


def read(path: Path) -> Array:
    """[z, x], from 0 for its darkest pixel to HIGHEST for its lightest. What is clear counts as darkest."""
    values = _brightness(path)
    known = values[np.isfinite(values)]
    if not len(known) or known.min() == known.max():
        raise VoxcaError("the picture is all one shade; draw high ground light and low ground dark")
    shares = np.nan_to_num((values - known.min()) / (known.max() - known.min()), posinf=0, neginf=0)
    if max(shares.shape) > MAP_SIDE:
        depth, width = (min(side, MAP_SIDE) for side in shares.shape)
        warn(f"it is {size_text(shares.shape[::-1])}, and was reduced to {width}x{depth}")
        shares = np.asarray(Image.fromarray(shares).resize((width, depth), Image.Resampling.BOX))
    return np.rint(shares * _LEVELS).astype(np.int32) * HIGHEST // _LEVELS


def _brightness(path: Path) -> Array:
    """float32, with NaN where the picture is clear or has no data."""
    pixels = pictures.read(path)
    if pixels.shape[2] == 1:
        values = pixels[..., 0].astype(np.float32)
        return np.where((values == _NO_DATA) | (values <= _TOO_DEEP), np.float32("nan"), values)
    weighted = sum(weight * pixels[..., band].astype(np.float32) for band, weight in enumerate((2, 5, 1)))
    return np.where(pixels[..., 3] < pictures.HALF_CLEAR, np.float32("nan"), weighted)
