"""Binary PLY, with a normal and an sRGB colour on each vertex."""

from typing import BinaryIO

import numpy as np

from voxca.core.look import rgb
from voxca.formats.mesh.build import Mesh
from voxca.render.faces import TRIANGLES


def write(file: BinaryIO, mesh: Mesh) -> None:
    sways = mesh.parts[0].sway is not None
    header = [
        "ply",
        "format binary_little_endian 1.0",
        "comment voxca, y is up",
        f"element vertex {sum(len(part.positions) for part in mesh.parts)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        *["property float sway"] * sways,
        f"element face {sum(2 * len(part.quads) for part in mesh.parts)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    file.write("\n".join(header).encode())
    layout = [
        ("position", "<f4", 3),
        ("normal", "<f4", 3),
        ("colour", "u1", 3),
        *[("sway", "<f4", ())] * sways,
    ]
    for part in mesh.parts:
        vertices = np.empty(len(part.positions), layout)
        vertices["position"], vertices["normal"] = part.positions, part.normals
        vertices["colour"] = rgb(part.kind.look.colour)
        if sways:
            vertices["sway"] = part.sway
        file.write(vertices.data)
    first = 0
    for part in mesh.parts:
        faces = np.empty(2 * len(part.quads), [("count", "u1"), ("corners", "<i4", 3)])
        faces["count"], faces["corners"] = 3, part.quads[:, TRIANGLES].reshape(-1, 3) + first
        file.write(faces.data)
        first += len(part.positions)
