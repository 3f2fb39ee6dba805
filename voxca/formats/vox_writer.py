"""Writes a type volume as a MagicaVoxel scene: type i is colour i."""

import itertools
import struct
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.core.look import Palette, rgb
from voxca.formats.vox_chunks import FRAME_KEY, MAGIC, MAX_MODEL_SIDE

_VERSION = 150
_MOST_BYTES = 2**31 - 1
_UNUSED_COLOUR = (128, 128, 128)


def write(file: BinaryIO, types: Array, palette: Palette) -> None:
    """The world stands on MagicaVoxel's ground, centred, in tiles if it is too large for one model."""
    if 4 * np.count_nonzero(types) > _MOST_BYTES - 2**24:
        raise VoxcaError("the world has more voxels than a .vox file can hold; save it as .voxca or .npy")
    cells = types.transpose(2, 0, 1)[:, ::-1]  # [x, y, z] of the file: a quarter turn about x
    middle = np.array([cells.shape[0] // 2, cells.shape[1] // 2, 0])
    file.write(MAGIC + struct.pack("<i4sii", _VERSION, b"MAIN", 0, 0))
    start = file.tell()
    centres = []
    for corner, tile in _tiles(cells):
        points = np.nonzero(tile)
        voxels = np.stack([*points, tile[points]], axis=1, dtype=np.uint8, casting="unsafe")
        file.write(_chunk(b"SIZE", *tile.shape) + _chunk(b"XYZI", len(voxels), voxels.tobytes()))
        centres.append(corner + np.array(tile.shape) // 2 - middle)
    file.writelines(_scene(centres))
    colours = [rgb(look.colour) for look in palette[1:]]
    colours += [_UNUSED_COLOUR] * (256 - len(colours))
    file.write(_chunk(b"RGBA", *(bytes([*colour, 255]) for colour in colours)))
    length = file.tell() - start
    file.seek(start - 4)
    file.write(struct.pack("<i", length))


def _tiles(cells: Array) -> Iterator[tuple[Array, Array]]:
    """Empty tiles are left out, but for the first and the last, which mark the world's size."""
    corners = list(itertools.product(*(range(0, side, MAX_MODEL_SIDE) for side in cells.shape)))
    for corner in corners:
        tile = cells[tuple(slice(low, low + MAX_MODEL_SIDE) for low in corner)]
        if corner in (corners[0], corners[-1]) or tile.any():
            yield np.array(corner), tile


def _scene(centres: list[Array]) -> Iterator[bytes]:
    """A root transform, a group, and a transform and a shape for each tile."""
    yield _chunk(b"nTRN", 0, {FRAME_KEY: "1"}, 1, -1, -1, 1, {})
    yield _chunk(b"nGRP", 1, {}, len(centres), *range(2, 2 + 2 * len(centres), 2))
    for model, centre in enumerate(centres):
        node = 2 + 2 * model
        yield _chunk(b"nTRN", node, {}, node + 1, -1, 0, 1, {"_t": " ".join(map(str, centre))})
        yield _chunk(b"nSHP", node + 1, {}, 1, model, {})
    yield _chunk(b"LAYR", 0, {"_name": "world"}, -1)


def _chunk(name: bytes, *values: int | bytes | dict[str, str]) -> bytes:
    body = b"".join(map(_encoded, values))
    return name + struct.pack("<ii", len(body), 0) + body


def _encoded(value: int | bytes | str | dict[str, str]) -> bytes:
    if isinstance(value, dict):
        return _encoded(len(value)) + b"".join(map(_encoded, itertools.chain(*value.items())))
    if isinstance(value, str):
        return _encoded(len(value)) + value.encode("ascii")
    return value if isinstance(value, bytes) else struct.pack("<i", value)
