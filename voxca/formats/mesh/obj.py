"""Wavefront .obj, with its materials in an .mtl file, and their colours in a .png if there is a texture."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from voxca.core.grid import Array
from voxca.core.look import rgb
from voxca.formats.mesh.build import Mesh, Part
from voxca.formats.mesh.faces import NORMALS

_ROWS = 2**14
"""Lines formatted at a time."""


def write(file: BinaryIO, mesh: Mesh, name: str) -> None:
    """`name` is that of the object and of its .mtl file."""
    file.write(f"# voxca, y is up\nmtllib {name}.mtl\no {name}\n".encode())
    file.writelines(_lines("vn %g %g %g", NORMALS))
    first_vertex = first_uv = 1
    for part in mesh.parts:
        points, vertex = _welded(part.positions)
        file.writelines(_lines("v %.7g %.7g %.7g", points))
        directions = (part.normals[part.quads[:, 0]] @ NORMALS.T).argmax(axis=1) + 1
        columns = [vertex[part.quads] + first_vertex, directions[:, None].repeat(4, axis=1)]
        corner = " %d//%d"
        first_vertex += len(points)
        if part.uvs is not None:
            places, uv = _welded(part.uvs)
            file.writelines(_lines("vt %.7f %.7f", places * (1, -1) + (0, 1)))  # v counts from the bottom
            columns.insert(1, uv[part.quads] + first_uv)
            corner, first_uv = " %d/%d/%d", first_uv + len(places)
        file.write(f"usemtl {one_word(mesh.material_name(part, name))}\n".encode())
        file.writelines(_lines("f" + 4 * corner, np.stack(columns, axis=2)))


def write_materials(file: BinaryIO, mesh: Mesh, name: str, texture_file: str | None) -> None:
    for part in mesh.parts:
        lines = [f"newmtl {one_word(mesh.material_name(part, name))}", *_material(part, texture_file)]
        file.writelines(f"{line}\n".encode() for line in lines)


def _material(part: Part, texture_file: str | None) -> Iterator[str]:
    colour = np.array(rgb(part.kind.look.colour)) / 255
    yield "Kd 1 1 1" if texture_file else "Kd {:.4f} {:.4f} {:.4f}".format(*colour)
    yield from ("Ks 0 0 0", f"d {part.opacity:.3g}", "illum 1")
    if part.kind.light:
        yield "Ke {:.4f} {:.4f} {:.4f}".format(*colour * part.kind.light)
    if texture_file:
        yield f"map_Kd {texture_file}"


def _welded(rows: Array) -> tuple[Array, Array]:
    """The distinct rows, and which of them each row is."""
    whole = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, firsts, inverse = np.unique(whole, return_index=True, return_inverse=True)
    return rows[firsts], inverse


def _lines(pattern: str, rows: Array) -> Iterator[bytes]:
    for start in range(0, len(rows), _ROWS):
        batch = rows[start : start + _ROWS]
        yield (f"{pattern}\n" * len(batch) % tuple(batch.ravel().tolist())).encode()


def one_word(name: str) -> str:
    """A space would end a name."""
    return "_".join(name.split())
