"""The rectangles of a solid's surface."""

from typing import NamedTuple

import numpy as np

from voxca.core.bricks import Bricks
from voxca.core.grid import Array, Box
from voxca.formats.disk import require_memory
from voxca.render.faces import CHUNK, CORNERS, QUAD
from voxca.render.mesher import mesh_chunks

NORMALS = np.array([(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)], "<f4")
"""Of each face, in the order of `CORNERS`."""
_BYTES_PER_QUAD = 400
"""At the peak of writing a mesh."""


class Quads(NamedTuple):
    """Each is one face of a box of cells. Those of a group are together, and the groups are in order."""

    cells: Array
    """[n, 3]: the box's low corner (x, y, z)."""
    extents: Array
    faces: Array
    groups: Array

    def corners(self) -> Array:
        """[n, 4, 3], anticlockwise from outside."""
        return self.cells[:, None] + CORNERS[self.faces] * self.extents[:, None]


def surface(cells: Bricks, groups: Array, clear: Array, merge: bool) -> Quads:
    """The faces that show. For each value, `groups` and `clear` say what it merges with and if it is clear.

    An opaque cell shows to empty and clear cells, and a clear one only to empty cells.
    """
    is_clear = np.zeros(256, bool)
    is_clear[groups[clear]] = True
    passes = [(np.where(clear, 0, groups).astype(np.uint8), False)] + [(groups, True)] * bool(clear.any())
    chunks, origins = [np.zeros(0, QUAD)], [(0, 0, 0)]
    for (x, y, z), _ in cells.tiles(CHUNK):
        bordered = cells.region(Box((x - 1, y - 1, z - 1), (x + CHUNK + 1, y + CHUNK + 1, z + CHUNK + 1)))
        for table, clear_pass in passes:
            ((_, quads),) = mesh_chunks(table.take(bordered), [(1, 1, 1)], merge)
            chunks.append(quads[is_clear[quads["type"]]] if clear_pass else quads.copy())
            origins.append((x, y, z))
    counts = [len(chunk) for chunk in chunks]
    require_memory(_BYTES_PER_QUAD * sum(counts), f"a mesh of {2 * sum(counts):,} triangles")
    words = np.concatenate([chunk.view(np.uint64) for chunk in chunks])
    order = np.argsort(words.view(QUAD)["type"], kind="stable")
    quads = words[order].view(QUAD)
    lows = np.repeat(np.array(origins, np.int32), counts, axis=0)[order] + quads["cell"]
    return Quads(lows, quads["extent"], quads["face"], quads["type"])


def unit_faces(quads: Quads, across: Array, down: Array) -> tuple[Array, Array, Array, Array]:
    """Every cell of every quad, given each quad's two axes: its quad, its steps along each, and the cell."""
    rows = np.arange(len(quads.cells))
    widths, heights = (quads.extents[rows, axis].astype(np.int32) for axis in (across, down))
    areas = widths * heights
    quad = np.repeat(rows, areas)
    units = np.arange(len(quad))
    v, u = np.divmod((units - (np.cumsum(areas) - areas)[quad]).astype(np.int32), widths[quad])
    cells = quads.cells[quad]
    cells[units, across[quad]] += u
    cells[units, down[quad]] += v
    return quad, u, v, cells
