"""Writes a solid as a MagicaVoxel scene."""

import itertools
import math
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.core.look import rgb
from voxca.formats.disk import warn
from voxca.formats.materials import nearest_colour, teardown_numbers
from voxca.formats.options import ExportOptions
from voxca.formats.solid import Kind, Solid
from voxca.formats.vox_chunks import FRAME_KEY, MAGIC, MAX_FLUX, MAX_MODEL_SIDE

_VERSION = 150
_MOST_VOXELS = (2**31 - 2**24) // 4
_UNUSED_COLOUR = (128, 128, 128)


def write(file: BinaryIO, solid: Solid, options: ExportOptions) -> None:
    """It stands on MagicaVoxel's ground, in tiles if it is too large for one model.

    A world is centred, and an asset has its foot at the origin.
    """
    solid = solid.cropped() if options.asset else solid
    numbers = _teardown_numbers(solid) if options.teardown else _type_numbers(solid)
    width, height, depth = solid.extent
    sides = np.array([width, depth, height])  # the file's axes: a quarter turn about x
    foot = (int(solid.pivot[0]), int(depth - solid.pivot[2])) if options.asset else (width // 2, depth // 2)
    tiles = _tiles(solid, numbers, sides)
    if not options.asset:  # the first tile and the last mark the world's size, even if they are empty
        tiles = {(0, 0, 0): [], tuple((sides - 1) // MAX_MODEL_SIDE): []} | tiles

    file.write(MAGIC + struct.pack("<i4sii", _VERSION, b"MAIN", 0, 0))
    start = file.tell()
    centres = []
    for place in sorted(tiles):
        corner = MAX_MODEL_SIDE * np.array(place)
        size, voxels = np.minimum(sides - corner, MAX_MODEL_SIDE), b"".join(tiles.pop(place))
        file.write(_chunk(b"SIZE", *size) + _chunk(b"XYZI", len(voxels) // 4, voxels))
        centres.append(corner + size // 2 - (*foot, 0))
    file.writelines(_scene(centres, framed=not options.asset))
    # Where values share a number, the first of them gives its look.
    kinds = {int(number): kind for number, kind in reversed(list(zip(numbers, solid.kinds, strict=False)))}
    colours = (rgb(kinds[n].look.colour) if n in kinds else _UNUSED_COLOUR for n in range(1, 257))
    file.write(_chunk(b"RGBA", *(bytes([*colour, 255]) for colour in colours)))
    file.writelines(_chunk(b"MATL", n, finish) for n in sorted(kinds) if n and (finish := _finish(kinds[n])))
    length = file.tell() - start
    file.seek(start - 4)
    file.write(struct.pack("<i", length))


def _type_numbers(solid: Solid) -> Array:
    """For each value, its colour number. Type i is colour i, and a type's further looks follow the types."""
    types = [kind.type for kind in solid.kinds]
    spare = (number for number in range(1, 256) if number not in types)
    return np.array(
        [kind if types.index(kind) == at else next(spare) for at, kind in enumerate(types)], np.uint8
    )


def _teardown_numbers(solid: Solid) -> Array:
    numbers, crowded = np.zeros(len(solid.kinds), np.uint8), False
    taken: dict[range, list[str]] = defaultdict(list)
    for value in solid.cells.values():
        colour, allowed = solid.kinds[value].look.colour, teardown_numbers(solid.kinds[value])
        if len(taken[allowed]) < len(allowed):
            numbers[value] = allowed[len(taken[allowed])]
            taken[allowed].append(colour)
        else:
            numbers[value], crowded = allowed[nearest_colour(colour, taken[allowed])], True
    if crowded:
        warn("a material has more colours than Teardown has numbers for it, so the nearest were merged")
    return numbers


def _tiles(solid: Solid, numbers: Array, sides: Array) -> dict[tuple, list[bytes]]:
    """The voxels of each tile that has any, as the file stores them."""
    tiles: dict[tuple, list[bytes]] = defaultdict(list)
    total, counts = 0, (sides - 1) // MAX_MODEL_SIDE + 1
    for points, values in solid.cells.cells():
        if (total := total + len(values)) > _MOST_VOXELS:
            raise VoxcaError("the world has more voxels than a .vox file can hold; save it as .voxca or .npy")
        x, y, z = points.T
        places, within = np.divmod([x, sides[1] - 1 - z, y], MAX_MODEL_SIDE)
        voxels = np.stack([*within, numbers[values]], axis=1, dtype=np.uint8, casting="unsafe")
        keys = np.ravel_multi_index(places, counts)
        for key in np.flatnonzero(np.bincount(keys)):
            tiles[np.unravel_index(key, counts)].append(voxels.view(np.uint32)[keys == key].tobytes())
    return dict(tiles)


def _finish(kind: Kind) -> dict[str, str]:
    """MagicaVoxel's material for a look that glows or is clear."""
    finish: dict[str, float] = {}
    if kind.look.transparency:
        finish |= {"_trans": kind.look.transparency, "_alpha": kind.look.transparency}
    if kind.light:
        flux = min(max(math.ceil(math.log2(kind.light)), 0), MAX_FLUX)
        finish |= {"_emit": min(kind.light / 2**flux, 1), "_flux": flux}
    name = "_emit" if not kind.look.transparency else "_blend" if kind.light else "_glass"
    return {"_type": name} | {key: f"{value:g}" for key, value in finish.items()} if finish else {}


def _scene(centres: list[Array], framed: bool) -> Iterator[bytes]:
    """A root transform, a group, and a transform and a shape for each tile."""
    yield _chunk(b"nTRN", 0, {FRAME_KEY: "1"} if framed else {}, 1, -1, -1, 1, {})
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
