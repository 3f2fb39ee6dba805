"""A set of cells, kept brick by brick, so that its cost follows the cells and not the box round them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from voxca.core.grid import BRICK, Array, Box, Size, brick_counts, brick_places

_CUBE = (BRICK, BRICK, BRICK)


@dataclass(frozen=True)
class Mask:
    size: Size
    """Of the world."""
    bricks: Array
    """The flat indices of the bricks that hold any of its cells, ascending."""
    cells: Array
    """Booleans [len(bricks), z, y, x], each a whole cube. None is set past the edge of the world."""

    @classmethod
    def of_pieces(cls, size: Size, pieces: Iterable[tuple[Box, Array]]) -> "Mask":
        """The union of some [z, y, x] masks, each over a box that lies within the world."""
        cubes: dict[int, Array] = {}
        for box, chosen in pieces:
            for brick, cube in zip(*_cubes(size, box, chosen), strict=True):
                cubes[brick] = cubes[brick] | cube if brick in cubes else cube
        bricks = sorted(cubes)
        cells = np.array([cubes[brick] for brick in bricks], bool).reshape(-1, *_CUBE)
        return cls(size, np.array(bricks, np.int64), cells)

    @classmethod
    def of_points(cls, size: Size, points: Array) -> "Mask":
        """From [n, 3] cells (x, y, z). Those outside the world are left out."""
        places, within = np.divmod(points[((points >= 0) & (points < size)).all(axis=1)].T[::-1], BRICK)
        bricks, rows = np.unique(np.ravel_multi_index(places, brick_counts(size)[::-1]), return_inverse=True)
        cells = np.zeros((len(bricks), *_CUBE), bool)
        cells[rows, *within] = True
        return cls(size, bricks, cells)

    def __bool__(self) -> bool:
        return len(self.bricks) > 0

    def origins(self) -> Array:
        """The low corner (x, y, z) of each brick."""
        return brick_places(self.bricks, brick_counts(self.size)) * BRICK

    def points(self) -> Array:
        """[n, 3]: the x, y and z of each cell, brick by brick."""
        row, cell = np.divmod(np.flatnonzero(self.cells), BRICK**3)
        return self.origins()[row] + np.stack(np.unravel_index(cell, _CUBE)[::-1], axis=1)

    def pieces(self) -> Iterator[tuple[Box, Array]]:
        """Each brick's box within the world, and the mask over it."""
        for (x, y, z), cube in zip(self.origins().tolist(), self.cells, strict=True):
            box = Box((x, y, z), (x + BRICK, y + BRICK, z + BRICK)).clipped(self.size)
            yield box, cube[tuple(map(slice, box.size[::-1]))]


def _cubes(size: Size, box: Box, chosen: Array) -> tuple[list[int], Array]:
    """The bricks in which a mask over a box has any cell, and its part in each."""
    if not chosen.any():
        return [], np.zeros((0, *_CUBE), bool)
    low, high = np.array(box.low[::-1]), np.array(box.high[::-1])
    aligned = np.pad(chosen, list(zip(low % BRICK, -high % BRICK, strict=True)))
    nz, ny, nx = (side // BRICK for side in aligned.shape)
    cubes = aligned.reshape(nz, BRICK, ny, BRICK, nx, BRICK).transpose(0, 2, 4, 1, 3, 5)
    touched = cubes.any(axis=(3, 4, 5))
    bricks = np.ravel_multi_index(tuple((np.argwhere(touched) + low // BRICK).T), brick_counts(size)[::-1])
    return bricks.tolist(), cubes[touched]
