"""A *sketch* is a brick of a tree's surroundings in brief, as the host sends it to the device.

It has the gloom [z, y, x] of the brick's blocks and of those round them, and then a bit for each cell that is
an obstacle. The device blends the gloom between the middles of the blocks.
"""

import numpy as np

from voxca.automata.landscape.matter.cells import BLOCK, PAGE
from voxca.compute.arrays import DeviceArray
from voxca.compute.jit import inline, serial
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.core.grid import BRICK, Array

OBSTACLE = 255
SIDE = BRICK // BLOCK + 2
OBSTACLES_AT = SIDE**3
SKETCH = OBSTACLES_AT + PAGE // 8
_DEFINES = {"SIDE": SIDE, "OBSTACLES_AT": OBSTACLES_AT, "SKETCH": SKETCH, "OBSTACLE": OBSTACLE}


class SketchFiller:
    """One serves all of a forest's nurseries."""

    def __init__(self, scope: Scope) -> None:
        self._scope, self._kernels = scope, Kernels(scope, "landscape", __name__, _DEFINES)
        self._cubes = DeviceArray.zeros(scope, (1, PAGE), np.uint8)

    def cubes_of(self, sketches: Array) -> DeviceArray:
        """They hold until the next call."""
        if count := len(sketches):
            if not count <= len(self._cubes) <= 4 * count + 2048:
                self._cubes = self._cubes.resized(self._scope, 2 * count)
            self._kernels.fill_in(Work(count, count, 128), sketches=sketches, cubes=self._cubes)
        return self._cubes


@inline
def _between(cell: int) -> tuple[int, int]:
    """For a cell of a brick: the block before it, counted from the one before the brick; and how far past
    that block's middle it is, in eighths."""
    return cell + BLOCK // 2 >> 2, 2 * (cell + BLOCK // 2 & 3) + 1


@serial
def fill_in(first: int, last: int, sketches: Array, cubes: Array) -> None:
    """The twin of fill_in.c. It blends along x into rows, along y into planes, and along z."""
    rows, planes = np.empty((SIDE * SIDE, BRICK), np.int32), np.empty((SIDE, BRICK**2), np.int32)
    for n in range(first, last):
        sketch, cube = sketches[n], cubes[n]
        for row in range(SIDE * SIDE):
            for x in range(BRICK):
                at, past = _between(x)
                rows[row, x] = sketch[row * SIDE + at] * (8 - past) + sketch[row * SIDE + at + 1] * past
        for line in range(SIDE * BRICK):
            at, past = _between(line % BRICK)
            row, plane = line // BRICK * SIDE + at, planes[line // BRICK, line % BRICK * BRICK :]
            for x in range(BRICK):
                plane[x] = rows[row, x] * (8 - past) + rows[row + 1, x] * past
        for z in range(BRICK):
            at, past = _between(z)
            level, near, far = cube[z * BRICK**2 :], planes[at], planes[at + 1]
            for cell in range(BRICK**2):
                level[cell] = np.int32(near[cell] * (8 - past) + far[cell] * past) >> 9
        for byte in range(PAGE // 8):
            for bit in range(8 if sketch[OBSTACLES_AT + byte] else 0):
                cube[8 * byte + bit] |= OBSTACLE * (sketch[OBSTACLES_AT + byte] >> bit & 1)
