"""The chunks of a MagicaVoxel file, as plain data in the file's own axes, in which z is up."""

import itertools
import math
import struct
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.formats.disk import require_memory

MAGIC = b"VOX "
MAX_MODEL_SIDE = 256
MAX_FLUX = 4
"""A material gives off `_emit`, from 0 to 1, doubled `_flux` times."""
FRAME_KEY = "_voxca_frame"
"""Marks the root node of a whole world that voxca wrote, which opens at its old size, margins included."""
_NEWEST = 200
_MOST_ITEMS = 200_000
"""Chunks, attributes and children in one file. It bounds the time that a damaged one can take."""


def damaged(cause: str) -> VoxcaError:
    return VoxcaError(f"the file is damaged ({cause}); export it again")


class VoxModel(NamedTuple):
    size: Array
    voxels: Array
    """[n, 4]: x, y, z and colour."""


class Node(NamedTuple):
    """A transform, a group or a shape."""

    attributes: dict[str, str]
    children: tuple[int, ...] = ()
    model: int | None = None
    layer: int | None = None
    frame: dict[str, str] | None = None


def _default_palette() -> list[bytes]:
    """A colour cube less black, then ramps of red, green, blue and grey."""
    cube = list(itertools.product(range(255, -1, -51), repeat=3))[:-1]
    levels = [level for level in range(238, 0, -17) if level % 51]
    hues = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1))
    ramps = [[level * part for part in hue] for hue in hues for level in levels]
    return [bytes(colour) for colour in (*cube, *ramps)]


@dataclass
class Contents:
    models: list[VoxModel] = field(default_factory=list)
    nodes: dict[int, Node] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    palette: list[bytes] = field(default_factory=_default_palette)
    """RGB of colours 1 to 255."""
    materials: dict[int, dict[str, str]] = field(default_factory=dict)
    """By colour."""
    animated: bool = False
    """Whether a node has frames after its first, which are not read."""


class _Cursor:
    """Reads up to `end`, and refuses to go past it."""

    def __init__(self, data: bytes) -> None:
        self._data, self.at, self.end = memoryview(data), 0, len(data)
        self._items = 0

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= self.end - self.at:
            raise damaged(f"at byte {self.at} it claims {count} bytes and holds {self.end - self.at}")
        self.at += count
        return self._data[self.at - count : self.at]

    def number(self) -> int:
        return struct.unpack("<i", self.take(4))[0]

    def size(self) -> Array:
        return np.frombuffer(self.take(12), "<i4").astype(np.int64)

    def count(self, items: int | None = None) -> range:
        items = self.number() if items is None else items
        self._items += max(items, 0)
        if items < 0 or self._items > _MOST_ITEMS:
            raise damaged(f"by byte {self.at} it claims more than {_MOST_ITEMS} chunks and entries")
        return range(items)

    def text(self) -> str:
        return str(self.take(self.number()), "utf-8", "replace")

    def attributes(self) -> dict[str, str]:
        return {self.text(): self.text() for _ in self.count()}


def parse(data: bytes) -> Contents:
    if data[:4] != MAGIC or data[8:12] != b"MAIN":
        raise VoxcaError("this is not a MagicaVoxel file, or only its start; check its suffix and its size")
    cursor = _Cursor(data)
    cursor.take(4)
    if (version := cursor.number()) > _NEWEST:
        raise VoxcaError(f"it is of .vox version {version}, and voxca reads up to {_NEWEST}; upgrade voxca")
    cursor.take(4)
    own, nested = cursor.number(), cursor.number()
    cursor.take(own)
    start = cursor.at
    cursor.take(nested)
    end = cursor.at

    contents, size = Contents(), None
    while start < end:
        cursor.at, cursor.end = start, end
        cursor.count(1)
        name, own, nested = bytes(cursor.take(4)), cursor.number(), cursor.number()
        body = cursor.at
        cursor.take(own)
        cursor.take(nested)
        start, cursor.at, cursor.end = cursor.at, body, body + own
        if name == b"SIZE":
            size = cursor.size()
        elif name == b"XYZI":
            voxels = np.frombuffer(cursor.take(4 * cursor.number()), np.uint8).reshape(-1, 4)
            contents.models.append(VoxModel(_checked(size), voxels))
        elif name == b"TDCZ":
            contents.models.append(_teardown_model(cursor))
        else:
            _read_chunk(name, cursor, contents)
    return contents


def _checked(size: Array | None) -> Array:
    if size is None or not all(0 <= side <= MAX_MODEL_SIDE for side in size.tolist()):
        raise damaged(f"a model's size is missing, or more than {MAX_MODEL_SIDE} a side")
    return size


def _teardown_model(cursor: _Cursor) -> VoxModel:
    """Its size, and then a zlib stream of a colour for every cell, x changing fastest."""
    size = _checked(cursor.size())
    count = math.prod(size.tolist())
    require_memory(16 * count, "a compressed model")
    try:
        data = zlib.decompressobj().decompress(cursor.take(cursor.end - cursor.at), count + 1)
    except zlib.error:
        raise damaged("a compressed model cannot be unpacked") from None
    if len(data) != count:
        raise damaged("a compressed model does not have the cells that its size needs")
    cells = np.frombuffer(data, np.uint8).reshape(size[::-1])
    z, y, x = np.broadcast_arrays(*(np.uint8(axis) for axis in np.indices(cells.shape, sparse=True)))
    solid = cells > 0
    return VoxModel(size, np.stack([part[solid] for part in (x, y, z, cells)], axis=1))


def _read_chunk(name: bytes, cursor: _Cursor, contents: Contents) -> None:
    if name == b"RGBA":
        contents.palette = [bytes(cursor.take(4)[:3]) for _ in cursor.count(255)]
    if name not in (b"nTRN", b"nGRP", b"nSHP", b"LAYR", b"MATL"):
        return
    key, attributes = cursor.number(), cursor.attributes()
    if name == b"nTRN":
        child, _, layer, frames = (cursor.number() for _ in range(4))
        frame = cursor.attributes() if frames else None
        contents.nodes[key] = Node(attributes, (child,), layer=layer, frame=frame)
        contents.animated |= frames > 1
    elif name == b"nGRP":
        contents.nodes[key] = Node(attributes, tuple(cursor.number() for _ in cursor.count()))
    elif name == b"nSHP":
        frames = cursor.number()
        contents.nodes[key] = Node(attributes, model=cursor.number() if frames else None)
        contents.animated |= frames > 1
    elif name == b"MATL":
        contents.materials[key] = attributes
    elif attributes.get("_hidden") == "1":
        contents.hidden_layers.add(key)
