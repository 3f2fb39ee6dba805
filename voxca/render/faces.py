"""The six faces of a box, and the quads that meshes are made of."""

import numpy as np

CHUNK = 64
"""Side of the cubes that are meshed on their own: a row of one is the bits of a word."""

QUAD = np.dtype([("cell", np.uint8, 3), ("type", np.uint8), ("extent", np.uint8, 3), ("face", np.uint8)])
"""One face of a box of cells of one type. `cell` is the box's low (x, y, z) within its chunk."""

CORNERS = np.array(
    [
        [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)],
        [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
        [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)],
        [(0, 1, 0), (0, 1, 1), (1, 1, 1), (1, 1, 0)],
        [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)],
        [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
    ],
    np.uint8,
)
"""Of the unit cube's faces -x, +x, -y, +y, -z and +z, anticlockwise from outside."""

TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)])
"""A quad's corners as two triangles."""
