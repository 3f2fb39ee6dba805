"""What a cell of the map can be. Saved worlds store these numbers."""

from enum import IntEnum

import numpy as np

from voxca.core.grid import Array


class CellKind(IntEnum):
    AIR = 0
    """Only above the ground: no cell of the map is air."""
    BANK = 1
    SLIDER = 2
    """A bank whose face moves along x, and drags the water with it."""
    WATER = 3
    SPRING = 4
    """Water that wells up at a fixed rate."""
    DRAIN = 5
    SOURCE = 6
    """Still water at a fixed pressure, which the height of the terrain under it gives."""
    SINK = 7


def is_solid(cells: Array) -> Array:
    return cells < np.uint8(CellKind.WATER)


def is_open(cells: Array) -> Array:
    """Where the pressure is given."""
    return cells >= np.uint8(CellKind.SOURCE)


def is_flowing(cells: Array) -> Array:
    """Where the pressure is solved for."""
    return ~(is_solid(cells) | is_open(cells))


def is_crossable(cells: Array, neighbours: Array) -> Array:
    """Whether water can cross the face between two cells."""
    return ~(is_solid(cells) | is_solid(neighbours) | is_open(cells) & is_open(neighbours))
