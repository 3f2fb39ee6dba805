"""How the host holds a landscape's cells, and how compiled code reads them.

A cell is one word: its code, the leaf that has been shed there, and the tree that owns it. Some cells are
passed round as int64 [n, (x, y, z, word)]. Each block also has a sum, which counts what it holds.
"""

from typing import NamedTuple, cast

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from voxca.automata.landscape.matter.traits import FALLS, FREE, LEAF, SHADE_AT, WATER, WOOD
from voxca.compute.jit import inline, serial
from voxca.core.grid import BRICK, Array, Box, Size

SHED_AT, OWNER_AT = 11, 16
CODE = (1 << SHED_AT) - 1
SHED = (1 << OWNER_AT) - 1 - CODE
"""Where a tree has dropped a leaf for the winter: the type of its species that will come back."""
PAGE = BRICK**3

BLOCK = 4
"""The side of the cubes over which light and moisture are worked out."""
BLOCKS = (BRICK // BLOCK) ** 3
SHADE = 0xFFFF
"""The low bits of a sum. Each byte above them counts cells."""
WET_AT, TIMBER_AT, OWNED_AT, UNOWNED_AT, FALLS_AT, BARE_AT = range(16, 64, 8)
"""Water; wood and leaf; a tree's; anything else but air; what of that could fall; and shed leaves."""

NO_CELLS = np.zeros((0, 4), np.int64)
int64 = cast(type[int], np.int64)
"""In compiled code it is an int like any other."""


class HostCells(NamedTuple):
    """The arrays are flat. The table gives each brick a page, and page 0 is all air."""

    table: Array
    words: Array
    sums: Array
    traits: Array
    size: Size


@inline
def is_inside(size: Size, x: int, y: int, z: int) -> bool:
    return (0 <= x < size[0]) & (0 <= y < size[1]) & (0 <= z < size[2])


@inline
def brick_at(size: Size, x: int, y: int, z: int) -> np.uint64:
    return np.uint64(((z >> 4) * (size[1] + 15 >> 4) + (y >> 4)) * (size[0] + 15 >> 4) + (x >> 4))


@inline
def cell_in(page: int, x: int, y: int, z: int) -> np.uint64:
    return np.uint64(page << 12 | (z & 15) << 8 | (y & 15) << 4 | x & 15)


@inline
def block_in(page: int, x: int, y: int, z: int) -> np.uint64:
    return np.uint64(page << 6 | (z & 12) << 2 | y & 12 | x >> 2 & 3)


@inline
def spread_out(cell: int) -> np.uint64:
    """From a cell's number in its block to how far it is, in the page, from the block's first."""
    return np.uint64((cell >> 4) << 8 | (cell & 12) << 2 | cell & 3)


@inline
def word_at(cells: HostCells, x: int, y: int, z: int) -> int:
    """Outside the world there is air."""
    page = cells.table[brick_at(cells.size, x, y, z)] if is_inside(cells.size, x, y, z) else 0
    return int64(cells.words[cell_in(page, x, y, z)])


@inline
def sum_at(cells: HostCells, x: int, y: int, z: int) -> int:
    """Of the block that holds a cell of the world."""
    return cells.sums[block_in(cells.table[brick_at(cells.size, x, y, z)], x, y, z)]


@inline
def trait_of(cells: HostCells, word: int) -> int:
    return int64(cells.traits[np.uint64(word & CODE)])


@inline
def is_free(cells: HostCells, x: int, y: int, z: int) -> bool:
    """Whether a tree could take a cell."""
    word = word_at(cells, x, y, z)
    return is_inside(cells.size, x, y, z) & (word >> OWNER_AT == 0) & (trait_of(cells, word) & FREE != 0)


@inline
def is_wood(cells: HostCells, word: int) -> bool:
    """Of a tree's own cell."""
    return (word & SHED == 0) & (trait_of(cells, word) & LEAF == 0)


@inline
def taken(word: int) -> int:
    """What is left where a tree gives a cell up."""
    return word & CODE if word & SHED else 0


@inline
def weight_of(cells: HostCells, word: int) -> int:
    """What a cell adds to the sum of its block."""
    trait, owned = trait_of(cells, word), word >> OWNER_AT != 0
    weight = trait >> SHADE_AT | (trait & WATER != 0) << WET_AT | (trait & (WOOD | LEAF) != 0) << TIMBER_AT
    others = (word != 0) << UNOWNED_AT | (trait & FALLS != 0) << FALLS_AT
    return weight | (1 << OWNED_AT | (word & SHED != 0) << BARE_AT if owned else others)


@inline
def put_row(rows: Array, row: int, x: int, y: int, z: int, word: int) -> int:
    """Returns the next row."""
    rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = x, y, z, word
    return row + 1


@inline
def over_ground(cells: HostCells, x: int, top: int, z: int) -> int:
    """A height, up to `top`, above which a column has only air and trees."""
    y = top
    while y >= 0 and not sum_at(cells, x, y, z) >> UNOWNED_AT & 255:
        y = (y & -BLOCK if cells.table[brick_at(cells.size, x, y, z)] else y & -BRICK) - 1
    return y


@inline
def surface_at(cells: HostCells, x: int, top: int, z: int) -> int:
    """The y of the highest solid or liquid, up to `top`, that no tree owns; or -1."""
    for y in range(over_ground(cells, x, top, z), -1, -1):
        word = word_at(cells, x, y, z)
        if not trait_of(cells, word) & FREE and not word >> OWNER_AT:
            return y
    return -1


@serial
def cells_of(cells: HostCells, number: int, box: Box) -> Array:
    """Those of one tree, within its box."""
    (x0, y0, z0), (x1, y1, z1) = box
    blocks = np.empty(
        (((x1 - x0) // BLOCK + 2) * ((y1 - y0) // BLOCK + 2) * ((z1 - z0) // BLOCK + 2), 4), np.int64
    )
    count = most = 0
    for z in range(z0 & -BLOCK, z1, BLOCK):
        for y in range(y0 & -BLOCK, y1, BLOCK):
            for x in range(x0 & -BLOCK, x1, BLOCK):
                owned = sum_at(cells, x, y, z) >> OWNED_AT & 255
                if owned:
                    count = put_row(blocks, count, x, y, z, cells.table[brick_at(cells.size, x, y, z)])
                    most += owned
    found, row = np.empty((most, 4), np.int64), 0
    for n in range(count):
        left, bottom, front, own = blocks[n, 0], blocks[n, 1], blocks[n, 2], np.uint64(0)
        words = cells.words[cell_in(blocks[n, 3], left, bottom, front) :]
        for at in range(BLOCK**3):
            own |= np.uint64(words[spread_out(at)] >> OWNER_AT == number) << np.uint64(at)
        while own:
            at = int64(trailing_zeros(own))
            own &= own - np.uint64(1)
            x, y, z = left + (at & 3), bottom + (at >> 2 & 3), front + (at >> 4)
            if is_inside((x1 - x0, y1 - y0, z1 - z0), x - x0, y - y0, z - z0):
                row = put_row(found, row, x, y, z, words[spread_out(at)])
    return found[:row]
