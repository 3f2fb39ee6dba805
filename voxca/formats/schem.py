"""Sponge schematics, version 2, for WorldEdit and others: gzipped NBT, streamed a layer at a time."""

import gzip
import math
import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box, size_text
from voxca.formats.materials import minecraft_block
from voxca.formats.searches import FACES, distances, longest_axes
from voxca.formats.solid import Solid

_DATA_VERSION = 3465
"""Minecraft 1.20.1. Later releases upgrade the blocks as they load them."""
_AIR = "minecraft:air"
_LOG = re.compile(r".*(_log|_wood|_hyphae|(crimson|warped)_stem)")
_DECAY = 7
"""Steps from a log at which a leaf decays."""
_MOST_SIDE, _MOST_BYTES = 2**15 - 1, 2**31 - 1
_END, _SHORT, _INT, _BYTE_ARRAY, _LIST, _COMPOUND = 0, 2, 3, 7, 9, 10  # NBT's tags


def write(file: BinaryIO, solid: Solid) -> None:
    """The solid is a cropped one. Pasted, its foot lands where the player stands."""
    _check_fits(solid, math.prod(solid.extent))
    names, states = _block_states(solid)
    # A varint of 128 or more takes a second byte.
    length = math.prod(solid.extent) + int(np.count_nonzero(states.data >= 128))
    _check_fits(solid, length)
    offsets = {f"WEOffset{axis}": -int(at) for axis, at in zip("XYZ", solid.pivot, strict=True)}
    sides = zip(("Width", "Height", "Length"), solid.extent, strict=True)
    with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
        packed.write(_tag(_COMPOUND, "Schematic"))
        packed.write(_ints({"Version": 2, "DataVersion": _DATA_VERSION, "PaletteMax": len(names)}))
        packed.write(b"".join(_tag(_SHORT, name) + struct.pack(">h", side) for name, side in sides))
        packed.write(_compound("Metadata", offsets))
        packed.write(_compound("Palette", {name: number for number, name in enumerate(names)}))
        packed.write(_tag(_LIST, "BlockEntities") + struct.pack(">bi", _COMPOUND, 0))
        packed.write(_tag(_BYTE_ARRAY, "BlockData") + struct.pack(">i", length))
        packed.writelines(_layers(states, *solid.extent))
        packed.write(bytes([_END]))


def _check_fits(solid: Solid, length: int) -> None:
    if max(solid.extent) > _MOST_SIDE or length > _MOST_BYTES:
        raise VoxcaError(
            f"{size_text(solid.extent)} blocks are more than a .schem can hold; save a smaller world"
        )


def _block_states(solid: Solid) -> tuple[list[str], Bricks]:
    """The block states in use, air first, and each cell's index into them. Every brick in use is stored."""
    blocks = [_AIR, *map(minecraft_block, solid.kinds[1:])]
    logs = solid.table(lambda kind: bool(_LOG.fullmatch(minecraft_block(kind))), np.bool_)
    leaves = solid.table(lambda kind: minecraft_block(kind).endswith("_leaves"), np.bool_)
    cells, points = solid.cells, solid.points(logs)

    # A cell's variant is a log's axis, or a leaf's distance from a log.
    reach = distances(cells, points, leaves, FACES, _DECAY - 1)
    values = cells.blocks(reach.index)
    variants = np.minimum(reach.data, _DECAY) * leaves[values]
    places, within = np.divmod(points.T[::-1], BRICK)
    rows = np.searchsorted(reach.index, np.ravel_multi_index(places, cells.grid))
    variants[rows, *within] = longest_axes(cells, points, logs)
    codes = variants << 8 | values

    used = np.zeros(2**16, bool)
    used[codes] = True
    names, numbers = {_AIR: 0}, np.zeros(2**16, np.uint16)
    for code in np.flatnonzero(used).tolist():
        variant, value = divmod(code, 256)
        name = blocks[value]
        if logs[value]:
            name += f"[axis={'xyz'[variant]}]"
        elif leaves[value]:
            name += f"[distance={variant},persistent={str(variant == _DECAY).lower()},waterlogged=false]"
        numbers[code] = names.setdefault(name, len(names))
    return list(names), replace(Bricks.zeros(cells.shape, np.uint16), index=reach.index, data=numbers[codes])


def _layers(states: Bricks, width: int, height: int, depth: int) -> Iterator[bytes]:
    for y in range(height):
        numbers: Array = states.region(Box((0, y, 0), (width, y + 1, depth))).ravel()
        (long,) = np.nonzero(numbers >= 128)
        low = numbers.astype(np.uint8)
        low[long] |= 128
        yield np.insert(low, long + 1, numbers[long] >> 7).tobytes()


def _tag(kind: int, name: str) -> bytes:
    return struct.pack(">bH", kind, len(name.encode())) + name.encode()


def _ints(values: dict[str, int]) -> bytes:
    return b"".join(_tag(_INT, name) + struct.pack(">i", value) for name, value in values.items())


def _compound(name: str, values: dict[str, int]) -> bytes:
    return _tag(_COMPOUND, name) + _ints(values) + bytes([_END])
