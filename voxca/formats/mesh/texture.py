"""Keeps the colours of merged faces in one picture, with a texel for each face of a cell."""

import io
import math

import numpy as np
from PIL import Image

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.formats.mesh.colours import cell_colours
from voxca.formats.mesh.faces import Quads, unit_faces
from voxca.formats.solid import Solid
from voxca.render.faces import CORNERS

_MOST_TEXELS = 16384
"""A side of the largest texture that GPUs commonly take."""
_INSET = 1 / 32
"""Of a texel: keeps the edge of a quad from sampling the next quad's texels."""
_IN_PLANE = np.array([(1, 2), (1, 2), (0, 2), (0, 2), (0, 1), (0, 1)])


def textured(solid: Solid, quads: Quads) -> tuple[bytes, Array]:
    """A PNG, and the place in it, [n, 4, 2] from the top left, of each corner of each quad."""
    rows = np.arange(len(quads.faces))
    first, second = _IN_PLANE[quads.faces].T
    # Each rectangle stands on its short side, so that shelves of them pack tightly.
    turned = quads.extents[rows, first] > quads.extents[rows, second]
    across, down = np.where(turned, [second, first], [first, second])
    widths, heights = (quads.extents[rows, axis].astype(np.int32) for axis in (across, down))
    left, top, (width, height) = _shelved(widths, heights, quads.groups)

    quad, u, v, cells = unit_faces(quads, across, down)
    values, texels = solid.cells.at(cells), (top[quad] + v) * width + left[quad] + u
    colours = np.empty((len(values), 3), np.uint8)
    for value in np.flatnonzero(np.bincount(values)).tolist():
        (chosen,) = np.nonzero(values == value)
        colours[chosen] = cell_colours(solid.kinds[value].look, cells[chosen] + solid.offset)
    # A spare texel repeats the one before it, so that an engine's mipmaps mix in no other colour.
    sources = np.zeros(height * width, np.intp)
    sources[texels] = np.arange(len(texels))
    latest = np.zeros_like(sources)
    latest[texels] = texels
    pixels = colours.take(sources[np.maximum.accumulate(latest)], axis=0)
    file = io.BytesIO()
    Image.fromarray(pixels.reshape(height, width, 3)).save(file, "PNG", compress_level=1)

    places = np.empty((len(rows), 4, 2), "<f4")
    for column, (axis, low, length, side) in enumerate(
        [(across, left, widths, width), (down, top, heights, height)]
    ):
        # A lone texel is sampled at its middle, which is right under any filter.
        inset = np.where(length == 1, 0.5, _INSET)
        start, span = (((low + inset) / side).astype("<f4"), ((length - 2 * inset) / side).astype("<f4"))
        places[..., column] = start[:, None] + span[:, None] * CORNERS[quads.faces, :, axis]
    return file.getvalue(), places


def _shelved(widths: Array, heights: Array, groups: Array) -> tuple[Array, Array, tuple[int, int]]:
    """The left and top of each rectangle, and the size of the picture, whose sides are powers of two.

    A group's rectangles stay together, so an engine that blurs the texture mixes only colours that are alike.
    """
    widest = int(widths.max())
    width = _power_of_two(max(math.isqrt(int((widths * heights).sum())), 2 * widest))
    order = np.argsort(groups.astype(np.uint16) << 8 | (255 - heights).astype(np.uint16), kind="stable")
    # They are laid end to end and cut into shelves, with a margin for the one that lies across each cut.
    shelves, lefts = np.divmod(np.cumsum(widths[order]) - widths[order], width - widest + 1)
    depths = np.maximum.reduceat(heights[order], np.flatnonzero(np.diff(shelves, prepend=-1)))
    height = _power_of_two(int(depths.sum()))
    if max(width, height) > _MOST_TEXELS:
        raise VoxcaError(f"its colours need a texture of {width}x{height}; save a smaller world, or no asset")
    left, top = np.empty((2, len(order)), np.int64)
    left[order], top[order] = lefts, (np.cumsum(depths) - depths)[shelves]
    return left, top, (width, height)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
