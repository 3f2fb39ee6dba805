"""A world's surface as a coloured triangle mesh: binary glTF and PLY. A cell is one unit, and y is up."""

import json
import struct
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import Array
from voxca.core.look import Look, Palette, rgb
from voxca.render.faces import CORNERS, TRIANGLES

_FLOAT, _UNSIGNED = 5126, 5125  # glTF's component types
_VERTICES, _INDICES = 34962, 34963  # and its buffer targets
_GLB_LIMIT = 2**32 - 1


class _Part(NamedTuple):
    """The faces of one type."""

    type: int
    vertices: Array
    triangles: Array


def write_glb(file: BinaryIO, types: Array, palette: Palette, names: Sequence[str] = ()) -> None:
    """One material for each type, called by its entry in `names`. With no normals, glTF shades flat."""
    parts = list(_surface(types))
    arrays: list[Array] = []
    views: list[dict[str, int]] = []
    accessors: list[dict[str, Any]] = []

    def accessor(array: Array, target: int, **description: Any) -> int:
        offset = sum(each.nbytes for each in arrays)
        arrays.append(array)
        views.append({"buffer": 0, "byteOffset": offset, "byteLength": array.nbytes, "target": target})
        accessors.append({"bufferView": len(views) - 1, "count": len(array), **description})
        return len(accessors) - 1

    primitives = []
    for material, (_, vertices, triangles) in enumerate(parts):
        bounds = {"min": vertices.min(axis=0).tolist(), "max": vertices.max(axis=0).tolist()}
        position = accessor(vertices, _VERTICES, componentType=_FLOAT, type="VEC3", **bounds)
        indices = accessor(triangles.ravel(), _INDICES, componentType=_UNSIGNED, type="SCALAR")
        primitives.append({"attributes": {"POSITION": position}, "indices": indices, "material": material})

    length = sum(array.nbytes for array in arrays)
    labels = dict(enumerate(names))
    document = {
        "asset": {"version": "2.0", "generator": "voxca"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "world", "mesh": 0}],
        "meshes": [{"name": "world", "primitives": primitives}],
        "materials": [_material(labels.get(p.type, f"type {p.type}"), palette[p.type]) for p in parts],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": length}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    total = 28 + len(text) + length
    if total > _GLB_LIMIT:
        raise VoxcaError(f"this mesh takes {in_bytes(total)}, more than a .glb can hold; save it as .ply")
    file.write(struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text)
    file.write(struct.pack("<I4s", length, b"BIN\0"))
    file.writelines(array.data for array in arrays)


def write_ply(file: BinaryIO, types: Array, palette: Palette) -> None:
    """Binary, with an sRGB colour on each vertex."""
    parts = list(_surface(types))
    header = [
        "ply",
        "format binary_little_endian 1.0",
        "comment voxca, y is up",
        f"element vertex {sum(len(part.vertices) for part in parts)}",
        *(f"property float {axis}" for axis in "xyz"),
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        f"element face {sum(len(part.triangles) for part in parts)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    file.write("\n".join(header).encode())
    for part in parts:
        vertices = np.empty(len(part.vertices), [("position", "<f4", 3), ("colour", "u1", 3)])
        vertices["position"], vertices["colour"] = part.vertices, rgb(palette[part.type].colour)
        file.write(vertices.data)
    first = 0
    for part in parts:
        faces = np.empty(len(part.triangles), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, part.triangles + first
        file.write(faces.data)
        first += len(part.vertices)


def _surface(types: Array) -> Iterator[_Part]:
    """Faces are not merged, since that would leave T-junctions, and the mesh would not be closed."""
    from voxca.render.mesher import mesh_volume

    origins, chunks = zip(*mesh_volume(types), strict=True)
    quads = np.concatenate(chunks)
    if not len(quads):
        raise VoxcaError("the world is empty, so it has no surface to save as a mesh; step or paint it first")
    # A corner is one number, its index in the grid of corners, so that equal ones are cheap to weld.
    depth, height, width = (side + 1 for side in types.shape)
    strides = np.array([1, width, width * height])
    cells = np.repeat(np.array(origins) @ strides, [len(chunk) for chunk in chunks]) + quads["cell"] @ strides
    for kind in np.unique(quads["type"]).tolist():
        chosen = quads["type"] == kind
        corners = cells[chosen, None] + (CORNERS @ strides)[quads["face"][chosen]]
        welded, indices = np.unique(corners, return_inverse=True)
        vertices = np.stack(np.unravel_index(welded, (depth, height, width))[::-1], axis=1).astype("<f4")
        yield _Part(kind, vertices, indices.astype("<u4").reshape(-1, 4)[:, TRIANGLES].reshape(-1, 3))


def _material(name: str, look: Look) -> dict[str, Any]:
    encoded = np.array(rgb(look.colour)) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    surface = {"baseColorFactor": [*linear.tolist(), 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.9}
    return {"name": name, "pbrMetallicRoughness": surface, "emissiveFactor": (linear * look.glow).tolist()}
