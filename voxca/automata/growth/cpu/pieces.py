"""Finds the pieces of a shape: the sets of its cells that are joined by faces."""

import numpy as np

from voxca.compute.jit import serial
from voxca.core.grid import Array

_UNSEEN = -1


def pieces_of(shape: Array) -> tuple[Array, int]:
    """Each cell's piece [z, y, x], counted from 1, and the longest walk up from the bottom of any."""
    cells = np.pad(shape.transpose(1, 0, 2), 1) * np.int32(_UNSEEN)  # [y, z, x]: the lowest cell is met first
    cells = np.ascontiguousarray(cells)
    furthest = _number(cells.reshape(-1), cells[0].size, cells.shape[2])
    return cells[1:-1, 1:-1, 1:-1].transpose(1, 0, 2), furthest


@serial
def _number(cells: Array, layer: int, row: int) -> int:
    queue, count, furthest = np.empty(len(cells), np.int32), 0, 0
    for start in range(len(cells)):
        if cells[start] != _UNSEEN:
            continue
        count += 1
        cells[start], queue[0], first, end, walk = count, start, 0, 1, 0
        while first < end:
            last, walk = end, walk + 1
            for place in range(first, last):
                for step in (1, -1, row, -row, layer, -layer):
                    if cells[queue[place] + step] == _UNSEEN:
                        cells[queue[place] + step], queue[end] = count, queue[place] + step
                        end += 1
            first = last
        furthest = max(furthest, walk)
    return furthest
