"""What follows from a brick's new cells: their types, and the bricks to wake."""

import numpy as np

from voxca.automata.growth.cpu.lanes import ROWS, copy_row, store_winners
from voxca.automata.growth.cpu.places import neighbour_of, origin_of
from voxca.automata.growth.engine import CELLS
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Point, Size


@inline
def _show(page: Array, visible: int, origin: Point, size: Size, volume: Array, winners: Array) -> None:
    for block in range(0, CELLS, ROWS * BRICK):
        store_winners(winners, page, block, visible)
    width = size[0] - origin[0]
    for z in range(min(BRICK, size[2] - origin[2])):
        for y in range(min(BRICK, size[1] - origin[1])):
            to = ((origin[2] + z) * size[1] + origin[1] + y) * size[0] + origin[0]
            at = (z * BRICK + y) * BRICK
            if width >= BRICK:
                copy_row(volume, to, winners, at)
            else:
                for x in range(width):
                    volume[to + x] = winners[at + x]


@inline
def _directions_changed(difference: Array, reach: Point, near: Array) -> int:
    """A bit for each of the 27 bricks in reach of a change. A row is two words; `near` masks its ends."""
    directions = 0
    for row in range(BRICK * BRICK):
        left, right = difference[2 * row], difference[2 * row + 1]
        if left | right:
            y, z = row % BRICK, row // BRICK
            along_x = (
                ((left & near[0] | right & near[1]) != 0) + 2 + 4 * ((left & near[2] | right & near[3]) != 0)
            )
            along_y = (y < reach[1]) + 8 + 64 * (y >= BRICK - reach[1])
            along_z = (z < reach[2]) + 512 + 512**2 * (z >= BRICK - reach[2])
            directions |= along_x * along_y * along_z
    return directions


@serial
def finish(
    bricks: Array, grid: tuple, old: tuple, new: tuple, shown: tuple, reach: Point, woken: Array
) -> None:
    """Writes the types of the bricks that changed, and marks those within reach in `woken`."""
    table, counts, size, _ = grid
    volume, visible = shown
    winners, difference = np.empty(CELLS, np.uint8), np.empty(CELLS // 8, np.int64)
    ends = np.empty(2 * BRICK, np.uint8)
    for x in range(BRICK):
        ends[x], ends[BRICK + x] = 255 * (x < reach[0]), 255 * (x >= BRICK - reach[0])
    near = ends.view(np.int64)
    for brick in bricks:
        page = table[brick]
        difference.fill(0)
        for channel in range(new[0].shape[1]):
            if (old[1][page] | new[1][page]) >> channel & 1:
                before, after = old[0][page, channel].view(np.int64), new[0][page, channel].view(np.int64)
                for i in range(CELLS // 8):
                    difference[i] |= before[i] ^ after[i]
        directions = _directions_changed(difference, reach, near)
        if directions:
            _show(new[0][page], visible, origin_of(brick, counts), size, volume, winners)
        for direction in range(27):
            neighbour = neighbour_of(brick, direction, counts)
            if directions >> direction & 1 and neighbour >= 0:
                woken[neighbour] = True
