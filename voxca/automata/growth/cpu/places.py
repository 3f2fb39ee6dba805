"""Where a brick is, for numba."""

from voxca.compute.jit import inline
from voxca.core.grid import BRICK, Point, Size


@inline
def origin_of(brick: int, counts: Size) -> Point:
    return (
        brick % counts[0] * BRICK,
        brick // counts[0] % counts[1] * BRICK,
        brick // (counts[0] * counts[1]) * BRICK,
    )


@inline
def neighbour_of(brick: int, direction: int, counts: Size) -> int:
    """The brick in one of 27 directions, x fastest, or -1."""
    x = brick % counts[0] + direction % 3 - 1
    y = brick // counts[0] % counts[1] + direction // 3 % 3 - 1
    z = brick // (counts[0] * counts[1]) + direction // 9 - 1
    inside = (x >= 0) & (x < counts[0]) & (y >= 0) & (y < counts[1]) & (z >= 0) & (z < counts[2])
    return (z * counts[1] + y) * counts[0] + x if inside else -1
