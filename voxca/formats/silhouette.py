"""Reads a picture of a figure, and rounds it out into a solid."""

from pathlib import Path

import numpy as np
from PIL import Image

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.formats import pictures

_WIDEST = 512
_TALLEST = 240
_USUAL_HEIGHT = 96


def read(path: Path, height: float | None = None) -> Array:
    """Booleans [z, y, x], cropped to the figure. With no height, a pixel is a cell if the figure is small."""
    figure = _figure(path)
    rows, columns = (np.flatnonzero(figure.any(axis)) for axis in (1, 0))
    figure = figure[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    tall, wide = figure.shape
    scale = min((height or (tall if tall <= _TALLEST else _USUAL_HEIGHT)) / tall, _WIDEST / wide)
    size = max(round(wide * scale), 1), max(round(tall * scale), 1)
    resized = Image.fromarray(figure * np.uint8(255)).resize(size, Image.Resampling.BILINEAR)
    return _rounded_out(np.asarray(resized)[::-1] >= 96)


def _figure(path: Path) -> Array:
    """What is opaque or, in a picture with nothing clear, what differs from its border."""
    pixels = pictures.read(path)
    if pixels.shape[2] > 1 and pixels[..., 3].min() < pictures.HALF_CLEAR:
        figure = pixels[..., 3] >= pictures.HALF_CLEAR
    else:
        border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        apart = np.abs(pixels - np.median(border, axis=0).astype(np.float32)).max(axis=2)
        figure = apart > apart.max() / 2
    if not figure.any():
        raise VoxcaError("the picture is blank; draw a dark figure on a light or clear ground")
    return figure


def _rounded_out(outline: Array) -> Array:
    """Each part becomes about as thick as it is wide."""
    inward, left = np.zeros(outline.shape), outline
    while left.any():
        inward += left
        around = np.pad(left, 1)
        left = left & around[2:, 1:-1] & around[:-2, 1:-1] & around[1:-1, 2:] & around[1:-1, :-2]
        if inward.max() % 2 == 0:  # corners count on every other round, so that distances are nearly round
            left &= around[2:, 2:] & around[2:, :-2] & around[:-2, 2:] & around[:-2, :-2]
    half = np.sqrt(inward * (2 * inward.max() - inward))
    reach = int(half.max())
    return np.abs(np.arange(-reach, reach + 1))[:, None, None] < half
