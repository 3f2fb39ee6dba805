"""A host copy of a type volume that meshes again only the chunks an edit reaches. Nothing here needs GL."""

import numpy as np

from voxca.core.bricks import brick_shape
from voxca.core.grid import BRICK, Array, Point, Size, brick_counts
from voxca.render.faces import CHUNK


class Remesher:
    def __init__(self, size: Size, greedy: bool) -> None:
        self.greedy = greedy
        nx, ny, nz = brick_counts(size)
        d, h, w = brick_shape(size[::-1])
        self._types = np.zeros((nz * d, ny * h, nx * w), np.uint8)
        self._bricks = self._types.reshape(nz, d, ny, h, nx, w).transpose(0, 2, 4, 1, 3, 5)

    def remesh(self, bricks: Array, cells: Array) -> dict[Point, Array]:
        """Takes in the cells of some bricks, and returns new quads by the origin of their chunk."""
        from voxca.render.mesher import mesh_chunks  # numba is slow to import, so leave it to the worker

        counts = self._bricks.shape[:3]
        places = np.stack(np.unravel_index(bricks, counts), axis=1)
        differs = self._bricks[*places.T] != cells
        changed = differs.any(axis=(1, 2, 3))
        places, differs = places[changed], differs[changed]
        self._bricks[*places.T] = cells[changed]

        # A change on a brick's side may hide or bare a face in the next brick.
        reached = [places]
        for axis, step in enumerate(np.eye(3, dtype=int)):
            reached.append(places[differs.take(0, axis + 1).any(axis=(1, 2))] - step)
            reached.append(places[differs.take(-1, axis + 1).any(axis=(1, 2))] + step)
        inside = np.clip(np.concatenate(reached), 0, np.subtract(counts, 1))
        origins = np.unique(inside * BRICK // CHUNK * CHUNK, axis=0).tolist()
        return dict(mesh_chunks(self._types, [(x, y, z) for z, y, x in origins], self.greedy))
