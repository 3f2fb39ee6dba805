"""Fetches what a brick's taps read of one layer: as a list if few cells are not 0, and otherwise as a tile.

`reach` is the layer's row of `Tables.reaches`. Coordinates count from the brick's low corner.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from voxca.automata.growth import tables
from voxca.automata.growth.cpu.chance import luck_word, slide_of
from voxca.automata.growth.cpu.lanes import FLOAT_STRIDE, STRIDE, convert_rows, copy_rows, nonzero_cells
from voxca.automata.growth.tables import HIGHEST, LOWEST, NEARBY, OBSTACLE, PUSH, TESTED
from voxca.automata.growth.taps import MAX_OFFSET
from voxca.compute.instructions import bit_count, prefetch
from voxca.compute.jit import inline
from voxca.compute.store.cpu.pages import PLAIN, decoded, decoder
from voxca.compute.store.layout import DIRECTIONS, FIRST_LAYER, HERE, MASK_AT, PAGE_BYTES, SCALE_AT, SHIFT_AT
from voxca.core.grid import BRICK, Array, Point, Size

SIDE = BRICK + 2 * MAX_OFFSET
TILE = (SIDE * SIDE + 1) * STRIDE
"""The odd row keeps tiles from sharing cache sets."""
FLOAT_TILE = (SIDE * SIDE + 2) * FLOAT_STRIDE
X, Y, Z, VALUE, TEST = range(5)
"""The columns of a list of cells. The last is what a window tests."""
UNSEEN, TILED = -2, -1
"""In place of the length of a layer's list."""
MOST_SLIDING = (BRICK + 4) ** 3
"""Tips always go in a list. A steering pass reaches one cell, and two for its obstacle."""
_EACH_ROW = 0x0001_0001_0001_0001
_FEW = 20
"""Cells. With more than this, a tile is quicker than a list."""


def scratch(threads: int, layers: int) -> tuple[Array, Array, Array]:
    """Each thread's `tiles`, `float_tiles` and `lists`. They are kept, since their first touch is slow."""
    tiles = _aligned(threads * (layers + 1) * TILE).reshape(threads, -1)
    float_tiles = _aligned(4 * threads * layers * FLOAT_TILE).view(np.float32).reshape(threads, -1)
    return tiles, float_tiles, np.empty((threads, layers, MOST_SLIDING, TEST + 1), np.int16)


def _aligned(count: int) -> Array:
    """Bytes that start at a line of the cache."""
    room = np.empty(count + STRIDE, np.uint8)
    return room[-room.ctypes.data % STRIDE :][:count]


class Sources(NamedTuple):
    """What one thread knows of the brick that it is working on."""

    pool: Array
    """[page, word]"""
    pool_bytes: Array
    entries: Array
    around: Array
    """The slot of the brick in each direction, or -1."""
    ahead: Array
    """The same for the next brick along x, which is likely to be worked on next."""
    held: Array
    """For each layer, a bit for each direction in which it is not all zeros."""
    lists: Array
    lengths: Array
    tiles: Array
    """One for each layer, and then one of luck."""
    float_tiles: Array
    as_floats: bool
    """Whether `float_tiles` are used in place of `tiles`. Every tap is then plain."""
    luck_words: Array
    """The tile of luck, four cells to a word."""
    planes: Array
    """For each tile, a bit for each z, from -MAX_OFFSET, that is not all zeros. For luck: that is drawn."""
    luck_reach: tuple[int, int]
    """The range of x and y in which any tap needs luck."""
    size: Size
    seed: int
    luck_shift: Point


@inline
def in_tile(x: int, y: int, z: int) -> int:
    return ((z + MAX_OFFSET) * SIDE + y + MAX_OFFSET) * STRIDE + x + BRICK


@inline
def in_float_tile(x: int, y: int, z: int) -> int:
    return ((z + MAX_OFFSET) * SIDE + y + MAX_OFFSET) * FLOAT_STRIDE + x + BRICK


@inline
def begin_brick(sources: Sources) -> None:
    """Call it once `around` is set."""
    sources.lengths.fill(UNSEEN)
    sources.planes[-1] = 0
    sources.held.fill(0)
    for direction in range(DIRECTIONS):
        if sources.around[direction] >= 0:
            entries = sources.entries[sources.around[direction], FIRST_LAYER:]
            for layer in range(len(sources.held)):
                sources.held[layer] |= np.int32((entries[layer, 0] != 0) * (1 << direction))


@inline
def fetch(sources: Sources, corner: Point, first_read: int, read: int, reach: Array, rule: Array) -> None:
    layer = first_read + read
    if not sources.held[layer] & reach[NEARBY]:
        sources.lengths[layer] = 0
        return
    shifted = corner[0] + sources.luck_shift[0], corner[1], corner[2] + sources.luck_shift[2]
    most = MOST_SLIDING if reach[TESTED] == tables.SLIDE else _FEW
    count = sources.lengths[layer] = _list_cells(sources, layer, reach, most)
    if count == TILED:
        sources.planes[layer] = _fill_tile(sources, layer, reach)
        if reach[TESTED] == tables.LUCK:
            _draw_luck(sources, sources.planes[layer], shifted)
    elif reach[TESTED] == tables.LUCK:
        for cell in sources.lists[layer, :count]:
            x = shifted[0] + cell[X]
            word = luck_word(sources.seed, x >> 2, shifted[1] + cell[Y], shifted[2] + cell[Z])
            cell[TEST] = word >> 8 * (x & 3) & 255
    elif reach[TESTED] == tables.SLIDE:
        for cell in sources.lists[layer, :count]:
            cell[TEST] = _slide(sources, corner, cell, rule[tables.PULLS + read], first_read)


@inline
def _within_reach(reach: Array, axis: int, side: int) -> tuple[int, int]:
    """The range of the planes that are read of the brick on one side, -1, 0 or 1."""
    low, high = reach[LOWEST + axis], BRICK + reach[HIGHEST + axis]
    return max(side * BRICK, low), min(side * BRICK + BRICK, high)


@inline
def _entry(sources: Sources, direction: int, layer: int) -> tuple[Any, Any]:
    slot = sources.around[direction]
    if slot < 0:
        return 0, PLAIN
    page, code = sources.entries[slot, FIRST_LAYER + layer, 0], sources.entries[slot, FIRST_LAYER + layer, 1]
    return np.int64(page), np.int64(code) if code > 0 else PLAIN


@inline
def _list_cells(sources: Sources, layer: int, reach: Array, most: int) -> int:
    """Returns how many are not 0, or TILED if that is more than `most`."""
    count, cells = 0, sources.lists[layer]
    unread = sources.held[layer] & reach[NEARBY]
    while unread:
        direction = HERE if unread >> HERE & 1 else trailing_zeros(unread)  # the likeliest to be full
        unread ^= 1 << direction
        page, code = _entry(sources, direction, layer)
        shift, mask, scale = code >> SHIFT_AT & 255, code >> MASK_AT & 255, code >> SCALE_AT & 255
        x0, x1 = _within_reach(reach, 0, direction % 3 - 1)
        y0, y1 = _within_reach(reach, 1, direction // 3 % 3 - 1)
        z0, z1 = _within_reach(reach, 2, direction // 9 - 1)
        wanted = ((1 << x1 - x0) - 1 << (x0 & BRICK - 1)) * _EACH_ROW
        for z in range(z0, z1):
            for first in range(y0 & -4, y1, 4):
                at = page * PAGE_BYTES + ((z & BRICK - 1) * BRICK + (first & BRICK - 1)) * BRICK
                found = nonzero_cells(sources.pool_bytes, at, mask << shift) & wanted
                if direction == HERE and bit_count(found) > most:
                    return TILED
                while found:
                    cell, found = trailing_zeros(found), found & found - 1
                    if y0 <= first + (cell >> 4) < y1:
                        if count == most:
                            return TILED
                        cells[count, X], cells[count, Y] = (x0 & -BRICK) + (cell & 15), first + (cell >> 4)
                        cells[count, Z], cells[count, TEST] = z, 0
                        cells[count, VALUE] = (
                            sources.pool_bytes[np.uint64(at + cell)] >> shift & mask
                        ) * scale
                        count += 1
    return count


@inline
def _cell_nearby(sources: Sources, layer: int, x: int, y: int, z: int) -> Any:
    page, code = _entry(sources, HERE + (x >> 4) + 3 * (y >> 4) + 9 * (z >> 4), layer)
    word = decoded(sources.pool[page, ((z & 15) * BRICK + (y & 15)) * 2 + (x >> 3 & 1)], decoder(code))
    return np.int64(word >> np.uint64(8 * (x & 7))) & 255


@inline
def _slide(sources: Sources, corner: Point, cell: Array, pull: Array, first_read: int) -> int:
    x, y, z = cell[X], cell[Y], cell[Z]
    fall_x = fall_y = fall_z = 0
    if pull[PUSH]:
        for face in range(6):
            way = face % 2 * 2 - 1
            dx, dy, dz = way * (face // 2 == 0), way * (face // 2 == 1), way * (face // 2 == 2)
            height = _cell_nearby(sources, first_read + pull[OBSTACLE], x + dx, y + dy, z + dz)
            fall_x, fall_y, fall_z = fall_x - dx * height, fall_y - dy * height, fall_z - dz * height
    at = corner[0] + x - sources.size[0] // 2, corner[1] + y, corner[2] + z - sources.size[2] // 2
    return slide_of(sources.seed, pull, at, cell[VALUE], (fall_x, fall_y, fall_z))


@inline
def _fill_tile(sources: Sources, layer: int, reach: Array) -> int:
    """Returns its planes."""
    planes, xs = 0, (BRICK + reach[LOWEST], 2 * BRICK - 1 + reach[HIGHEST])
    for middle in range(1, DIRECTIONS, 3):
        if not reach[NEARBY] >> middle & 1:
            continue
        y0, y1 = _within_reach(reach, 1, middle // 3 % 3 - 1)
        z0, z1 = _within_reach(reach, 2, middle // 9 - 1)
        left, own, right = (
            _entry(sources, middle - 1, layer),
            _entry(sources, middle, layer),
            _entry(sources, middle + 1, layer),
        )
        pages = (
            left[0] * PAGE_BYTES * (reach[NEARBY] >> middle - 1 & 1),
            own[0] * PAGE_BYTES,
            right[0] * PAGE_BYTES * (reach[NEARBY] >> middle + 1 & 1),
        )
        codes = left[1], own[1], right[1]
        slot = max(sources.ahead[middle + (reach[NEARBY] >> middle + 1 & 1)], 0)
        next_page = np.int64(sources.entries[slot, FIRST_LAYER + layer, 0]) * PAGE_BYTES
        for z in range(z0, z1):
            at = ((z & BRICK - 1) * BRICK + (y0 & BRICK - 1)) * BRICK
            if sources.as_floats:
                to = layer * FLOAT_TILE + in_float_tile(0, y0, z)
                some = convert_rows(sources.float_tiles, to, sources.pool_bytes, pages, codes, at, y1 - y0)
            else:
                to = layer * TILE + in_tile(-BRICK, y0, z)
                some = copy_rows(sources.tiles, to, sources.pool_bytes, pages, codes, at, y1 - y0, xs)
            for row in range(0, y1 - y0, 4):
                prefetch(sources.pool_bytes, next_page + at + row * BRICK, 2)
            planes |= some * (1 << z + MAX_OFFSET)
    return planes


@inline
def _draw_luck(sources: Sources, planes: int, shifted: Point) -> None:
    """The tile starts at a whole word, so its cells lie `shifted[0] & 3` further along x than others."""
    first, missing = (shifted[0] - BRICK) >> 2, planes & ~sources.planes[-1]
    sources.planes[-1] |= planes
    low, high = sources.luck_reach
    words = range(BRICK + low + (shifted[0] & 3) >> 2, BRICK + high + (shifted[0] & 3) + 3 >> 2)
    for z in range(-MAX_OFFSET, BRICK + MAX_OFFSET):
        if missing >> z + MAX_OFFSET & 1:
            for y in range(low, high):
                row = sources.luck_words[in_tile(-BRICK, y, z) // 4 :]
                for word in words:
                    row[word] = luck_word(sources.seed, first + word, shifted[1] + y, shifted[2] + z)
