"""A host copy of a type volume that meshes again only the chunks an edit reaches. Nothing here needs GL."""

import itertools

import numpy as np

from voxca.core.grid import BRICK, Array, Point, Size, brick_counts
from voxca.render.faces import CHUNK

_SPAN = CHUNK // BRICK
_SIDES = [(axis, step) for axis in range(3) for step in (-1, 1)]


class Remesher:
    """It keeps the cells of each chunk that has any, by the chunk's z, y and x."""

    def __init__(self, size: Size, greedy: bool) -> None:
        self.greedy = greedy
        self._counts = brick_counts(size)[::-1]
        self._chunks: dict[tuple[int, ...], Array] = {}

    def remesh(self, bricks: Array, cells: Array) -> dict[Point, Array]:
        """Takes in the cells of some bricks, and returns new quads by the origin of their chunk."""
        places = np.stack(np.unravel_index(bricks, self._counts), axis=1)
        differs = np.stack([self._put(*each) for each in zip(places.tolist(), cells, strict=True)])

        # A change on a brick's side may hide or bare a face in the next brick.
        reached = [places[differs.any(axis=(1, 2, 3))]]
        for axis, step in _SIDES:
            on_side = differs.take(min(-step, 0), axis + 1).any(axis=(1, 2))
            reached.append(places[on_side] + step * np.eye(3, dtype=int)[axis])
        keys = set(map(tuple, (np.concatenate(reached) // _SPAN).tolist())) & self._chunks.keys()
        meshes = {(CHUNK * x, CHUNK * y, CHUNK * z): self._mesh((z, y, x)) for z, y, x in keys}
        for key in itertools.filterfalse(lambda key: self._chunks[key].any(), keys):
            del self._chunks[key]
        return meshes

    def _put(self, place: list[int], cells: Array) -> Array:
        """Returns which cells have changed."""
        key = tuple(at // _SPAN for at in place)
        if key not in self._chunks:
            if not cells.any():
                return cells != 0
            self._chunks[key] = np.zeros((CHUNK,) * 3, np.uint8)
        starts = (at % _SPAN * BRICK for at in place)
        held = self._chunks[key][
            *(slice(at, at + side) for at, side in zip(starts, cells.shape, strict=True))
        ]
        differs = held != cells
        held[:] = cells
        return differs

    def _mesh(self, key: tuple[int, ...]) -> Array:
        """Meshes a chunk inside a border of its neighbours' nearest cells."""
        from voxca.render.mesher import mesh_chunks  # numba is slow to import, so leave it to the worker

        bordered = np.zeros((CHUNK + 2,) * 3, np.uint8)
        bordered[1:-1, 1:-1, 1:-1] = self._chunks[key]
        for axis, step in _SIDES:
            neighbour = self._chunks.get(tuple(at + step * (n == axis) for n, at in enumerate(key)))
            if neighbour is not None:
                side = bordered.swapaxes(0, axis)[min(-step, 0), 1:-1, 1:-1]
                side[:] = neighbour.swapaxes(0, axis)[min(step, 0)]
        [(_, quads)] = mesh_chunks(bordered, [(1, 1, 1)], self.greedy)
        return quads
