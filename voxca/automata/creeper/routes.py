"""Finds a way round walls and cliffs. It is imported only when one is in the way: numba is slow to load."""

import math

import numpy as np

from voxca.automata.creeper import steps
from voxca.automata.creeper.pieces import MAX_CORNERS, Spot, spacing
from voxca.compute import jit
from voxca.core.grid import Array, Size

_can_climb, _towards = jit.inline(steps.can_climb), jit.inline(steps.towards)
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))


def route(terrain: Array, start: Spot, goal: Spot, taken: list[Spot], size: Size) -> list[Spot]:
    """The corners of a short way, and then its end.

    That is the cell nearest the goal that can be reached and keeps its distance from those `taken`.
    """
    limits = steps.limits(size[1])
    path = _search(terrain, *start, *goal, np.array(taken, np.int64).reshape(-1, 2), spacing(size), *limits)
    corners = [0]
    while len(corners) < 2 or corners[-1] < len(path) - 1:
        corners.append(_furthest_in_sight(terrain, path, corners[-1], *limits))
    for i in range(1, len(corners) - 1):
        corners[i] = _tightest(terrain, path, corners[i - 1], corners[i], corners[i + 1], *limits)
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


@jit.inline
def _in_sight(terrain: Array, start: Array, end: Array, wall: int, climb: int) -> bool:
    """Whether a unit can walk straight from one cell to another."""
    x, z = start[0], start[1]
    while x != end[0] or z != end[1]:
        dx, dz = _towards(end[0] - x, end[1] - z)
        highest = max(terrain[z + dz, x + dx], terrain[z, x + dx], terrain[z + dz, x])
        if not _can_climb(terrain[z, x], highest, wall, climb):
            return False
        x, z = x + dx, z + dz
    return True


@jit.serial
def _furthest_in_sight(terrain: Array, path: Array, start: int, wall: int, climb: int) -> int:
    for end in range(len(path) - 1, start, -1):
        if _in_sight(terrain, path[start], path[end], wall, climb):
            return end
    return start


@jit.inline
def _length(a: Array, b: Array) -> float:
    return math.sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]))


@jit.serial
def _tightest(
    terrain: Array, path: Array, before: int, corner: int, after: int, wall: int, climb: int
) -> int:
    """Moves a corner back along the path, to where the way between its neighbours is shortest."""
    start, end, shortest = path[before], path[after], np.inf
    for i in range(corner, before, -1):
        length = _length(start, path[i]) + _length(path[i], end)
        if (
            length < shortest
            and _in_sight(terrain, path[i], end, wall, climb)
            and _in_sight(terrain, start, path[i], wall, climb)
        ):
            corner, shortest = i, length
    return corner
