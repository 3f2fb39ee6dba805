"""Finds a way round walls and cliffs. It is imported only when one is in the way: numba is slow to load."""

import numpy as np

from voxca.automata.creeper import steps
from voxca.automata.creeper.pieces import MAX_CORNERS, Place, spacing
from voxca.compute import jit
from voxca.core.grid import Array, Size

_can_climb, _towards = jit.inline(steps.can_climb), jit.inline(steps.towards)
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))


def route(terrain: Array, start: Place, goal: Place, taken: list[Place], size: Size) -> list[Place]:
    """The corners of a short way, and then its end.

    That is the cell nearest the goal that can be reached and keeps its distance from those `taken`.
    """
    limits = steps.limits(size[1])
    path = _search(terrain, *start, *goal, np.array(taken, np.int64).reshape(-1, 2), spacing(size), *limits)
    corners = [0]
    while len(corners) < 2 or corners[-1] < len(path) - 1:
        corners.append(_furthest_in_sight(terrain, path, corners[-1], *limits))
    places = [(x, z) for x, z in path[corners[1:]].tolist()]
    return [*places[:-1][:MAX_CORNERS], places[-1]]


@jit.inline
def _is_clear(x: int, z: int, taken: Array, apart: int) -> bool:
    clear = True
    for i in range(len(taken)):
        dx, dz = x - taken[i, 0], z - taken[i, 1]
        clear &= dx * dx + dz * dz >= apart * apart
    return clear


@jit.serial
def _search(
    terrain: Array, x0: int, z0: int, x1: int, z1: int, taken: Array, apart: int, wall: int, climb: int
) -> Array:
    """Breadth first. Returns every cell [n, 2] of the path, from the start."""
    depth, width = terrain.shape
    came_by, queue = np.zeros(terrain.shape, np.uint8), np.empty(terrain.size, np.int32)
    came_by[z0, x0], queue[0] = 255, z0 * width + x0
    head, tail, best, end_x, end_z = 0, 1, 2**62, x0, z0
    while head < tail and best > 0:
        z, x = queue[head] // width, queue[head] % width
        head += 1
        distance = (x - x1) * (x - x1) + (z - z1) * (z - z1)
        if distance < best and _is_clear(x, z, taken, apart):
            best, end_x, end_z = distance, x, z
        for way in range(4):
            nx, nz = x + _WAYS[way][0], z + _WAYS[way][1]
            unseen = 0 <= nx < width and 0 <= nz < depth and not came_by[nz, nx]
            if unseen and _can_climb(terrain[z, x], terrain[nz, nx], wall, climb):
                came_by[nz, nx], queue[tail] = way + 1, nz * width + nx
                tail += 1

    length, x, z = 0, end_x, end_z
    while True:  # the queue has done its work, and now takes the path, backwards
        queue[length] = z * width + x
        length += 1
        if x == x0 and z == z0:
            break
        dx, dz = _WAYS[came_by[z, x] - 1]
        x, z = x - dx, z - dz
    path = np.empty((length, 2), np.int64)
    for i in range(length):
        path[i, 1], path[i, 0] = divmod(np.int64(queue[length - 1 - i]), width)
    return path


@jit.serial
def _furthest_in_sight(terrain: Array, path: Array, start: int, wall: int, climb: int) -> int:
    """The last cell of the path that a unit at `path[start]` can walk straight to."""
    for end in range(len(path) - 1, start, -1):
        x, z = path[start, 0], path[start, 1]
        while x != path[end, 0] or z != path[end, 1]:
            dx, dz = _towards(path[end, 0] - x, path[end, 1] - z)
            highest = max(terrain[z + dz, x + dx], terrain[z, x + dx], terrain[z + dz, x])
            if not _can_climb(terrain[z, x], highest, wall, climb):
                break
            x, z = x + dx, z + dz
        else:
            return end
    return start
