"""Binary glTF 2.0."""

import json
import struct
from typing import Any, BinaryIO

import numpy as np

from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import Array
from voxca.core.look import rgb
from voxca.formats.mesh.build import Mesh, Part
from voxca.render.faces import TRIANGLES
from voxca.render.scene.looks import linear

_COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_VERTICES, _INDICES = 34962, 34963  # buffer targets
_NEAREST, _CLAMP = 9728, 33071
_BRIGHTER = "KHR_materials_emissive_strength"
_LIMIT = 2**32 - 1


class _Buffer:
    """The binary chunk, and the JSON that describes it."""

    def __init__(self) -> None:
        self.pieces: list[Any] = []
        self.length = 0
        self.views: list[dict[str, int]] = []
        self.accessors: list[dict[str, Any]] = []

    def view(self, data: memoryview, **description: int) -> int:
        self.views.append({"buffer": 0, "byteOffset": self.length, "byteLength": data.nbytes, **description})
        self.pieces += [data, bytes(-data.nbytes % 4)]
        self.length += data.nbytes + -data.nbytes % 4
        return len(self.views) - 1

    def accessor(self, array: Array, target: int = _VERTICES, **description: Any) -> int:
        layout = {
            "bufferView": self.view(np.ascontiguousarray(array).data, target=target),
            "componentType": _COMPONENT_TYPES[array.dtype.name],
            "type": "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}",
            "count": len(array),
        }
        self.accessors.append(layout | description)
        return len(self.accessors) - 1


def write(file: BinaryIO, mesh: Mesh, name: str) -> None:
    """One node, with a primitive and a material for each part."""
    buffer = _Buffer()
    primitives = [_primitive(buffer, part) | {"material": number} for number, part in enumerate(mesh.parts)]
    document: dict[str, Any] = {
        "asset": {"version": "2.0", "generator": "voxca"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"name": name, "primitives": primitives}],
        "materials": [_material(part, mesh.material_name(part, name)) for part in mesh.parts],
    }
    if mesh.texture is not None:
        document["images"] = [
            {"name": "colours", "bufferView": buffer.view(memoryview(mesh.texture)), "mimeType": "image/png"}
        ]
        document["samplers"] = [
            {"magFilter": _NEAREST, "minFilter": _NEAREST, "wrapS": _CLAMP, "wrapT": _CLAMP}
        ]
        document["textures"] = [{"source": 0, "sampler": 0}]
    if any("extensions" in material for material in document["materials"]):
        document["extensionsUsed"] = [_BRIGHTER]
    document |= {"accessors": buffer.accessors, "bufferViews": buffer.views}
    text = json.dumps(document | {"buffers": [{"byteLength": buffer.length}]}).encode()
    text += b" " * (-len(text) % 4)
    total = 28 + len(text) + buffer.length
    if total > _LIMIT:
        raise VoxcaError(f"this mesh takes {in_bytes(total)}, more than a .glb can hold; save it as .ply")
    file.write(struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text)
    file.write(struct.pack("<I4s", buffer.length, b"BIN\0"))
    file.writelines(buffer.pieces)


def _primitive(buffer: _Buffer, part: Part) -> dict[str, Any]:
    columns = part.positions.T
    bounds = {"min": [axis.min().item() for axis in columns], "max": [axis.max().item() for axis in columns]}
    attributes = {
        "POSITION": buffer.accessor(part.positions, _VERTICES, **bounds),
        "NORMAL": buffer.accessor(part.normals),
    }
    if part.uvs is not None:
        attributes["TEXCOORD_0"] = buffer.accessor(part.uvs)
    if part.sway is not None and not part.kind.clear:
        # Every engine imports vertex colours. White changes no colour, and an opaque material ignores alpha.
        colours = np.full((len(part.sway), 4), 255, np.uint8)
        colours[:, 3] = np.round(255 * part.sway)
        attributes["COLOR_0"] = buffer.accessor(colours, normalized=True)
    indices = part.quads.take(TRIANGLES.ravel(), axis=1).ravel()
    narrow = indices.astype("<u2") if len(part.positions) < 2**16 else indices
    return {"attributes": attributes, "indices": buffer.accessor(narrow, _INDICES)}


def _material(part: Part, name: str) -> dict[str, Any]:
    colour = linear(np.array(rgb(part.kind.look.colour)) / 255).round(7) if part.uvs is None else np.ones(3)
    light = part.kind.light
    surface = {
        "baseColorFactor": [*colour.tolist(), part.opacity],
        "metallicFactor": 0.0,
        "roughnessFactor": 0.1 if part.kind.look.transparency else 0.9,
    }
    material = {"name": name, "pbrMetallicRoughness": surface}
    if part.uvs is not None:
        surface["baseColorTexture"] = {"index": 0}
    if part.kind.clear:
        material["alphaMode"] = "BLEND"
    if light:
        material["emissiveFactor"] = (colour * min(light, 1)).tolist()
    if light and part.uvs is not None:
        material["emissiveTexture"] = {"index": 0}
    if light > 1 and colour.any():
        material["extensions"] = {_BRIGHTER: {"emissiveStrength": light}}
    return material
