"""A pass of the rule. It reads its taps from a table, so that an edited rule needs no compile."""

import numpy as np

from voxca.automata.growth.cpu.lanes import (
    ROWS,
    STRIDE,
    add_chance_tap,
    add_tap,
    copy_row,
    start_sums,
    store_sums,
)
from voxca.automata.growth.cpu.places import neighbour_of, origin_of
from voxca.automata.growth.engine import CELLS, OUTSIDE
from voxca.automata.growth.taps import DX, DY, DZ, HIGH, LOW, LUCK_LEVELS, LUCK_ROW, MAX_OFFSET, READ, WEIGHT
from voxca.compute.jit import hash_pair, inline, serial
from voxca.core.grid import BRICK, Array, Point, Size

# A tile is one channel of a brick with its surroundings; the tile after the last channel holds luck.
SIDE = BRICK + 2 * MAX_OFFSET
TILE = SIDE * SIDE * STRIDE + 16  # the odd cache line keeps tiles from sharing cache sets


@inline
def _in_tile(x: int, y: int, z: int) -> int:
    return ((z + MAX_OFFSET) * SIDE + y + MAX_OFFSET) * STRIDE + x + BRICK


@inline
def _gather(tiles: Array, channel: int, pool: Array, around: Array, reach: Array, occupied: Array) -> None:
    """Fills a channel's tile. `occupied` gets, for each z, a bit for each row that is not all zeros."""
    sideways, tall, deep = reach[0] > 0, reach[1], reach[2]
    for z in range(-deep, BRICK + deep):
        rows = 0
        for part in range(3):  # the brick below, this one, and the one above
            middle = ((z + BRICK) // BRICK * 3 + part) * 3 + 1
            layer = channel * CELLS + (z & BRICK - 1) * BRICK * BRICK - (part - 1) * BRICK * BRICK
            left, right = around[middle - 1] + layer, around[middle + 1] + layer
            centre = around[middle] + layer
            for y in range(max((part - 1) * BRICK, -tall), min(part * BRICK, BRICK + tall)):
                to = channel * TILE + _in_tile(0, y, z)
                some = copy_row(tiles, to, pool, centre + y * BRICK)
                if sideways:
                    some |= copy_row(tiles, to - BRICK, pool, left + y * BRICK)
                    some |= copy_row(tiles, to + BRICK, pool, right + y * BRICK)
                rows |= some * (1 << y + MAX_OFFSET)
        occupied[z + MAX_OFFSET] = rows


@inline
def _draw_luck(tile: Array, origin: Point, seed: int, wanted: Array, words: Array) -> None:
    """Only for the rows that `wanted` has a bit for. `words` is room for one row."""
    levels = words.view(np.uint8)
    for z in range(SIDE):
        layer = hash_pair(seed, (origin[2] + z - MAX_OFFSET) & 0xFFFF)
        for y in range(SIDE if wanted[z] else 0):
            if wanted[z] >> y & 1:
                first = (origin[1] + y - MAX_OFFSET) * LUCK_ROW + (origin[0] - BRICK) // 4
                for word in range(STRIDE // 4):
                    words[word] = hash_pair(layer, (first + word) & 0xFFFFFFFF)
                for x in range(0, STRIDE, BRICK):
                    copy_row(tile, (z * SIDE + y) * STRIDE + x, levels, x)


@inline
def _sum_channel(cells: Array, bias: float, taps: Array, weights: Array, tiles: Array, luck: int) -> None:
    """`taps` has, for each: its place in the tiles, its window, and its non-zero rows for each z."""
    for z in range(BRICK):
        for y in range(0, BRICK, ROWS):
            here = (z * SIDE + y) * STRIDE
            sums = start_sums(bias)
            for tap in range(len(taps)):
                if taps[tap, 4 + z] >> y & (2**ROWS - 1):  # adding zeros changes no sum
                    at, low, high = taps[tap, 0] + here, taps[tap, 2], taps[tap, 3]
                    if high - low == LUCK_LEVELS:
                        sums = add_tap(sums, weights[tap], tiles, at)
                    else:
                        luck_at = luck + taps[tap, 1] + here
                        sums = add_chance_tap(sums, weights[tap], tiles, at, luck_at, low, high)
            store_sums(sums, cells, (z * BRICK + y) * BRICK)


@inline
def _choose_taps(rows: Array, present: int, occupied: Array, taps: Array, weights: Array) -> int:
    """Lays out, for `_sum_channel`, those taps that read something other than zeros; returns how many."""
    count = 0
    for row in range(len(rows)):
        read, dy, dz = rows[row, READ], rows[row, DY], rows[row, DZ]
        if present >> read & 1:
            some = 0
            for z in range(BRICK):
                taps[count, 4 + z] = occupied[read, z + dz + MAX_OFFSET] >> (dy + MAX_OFFSET) & (2**BRICK - 1)
                some |= taps[count, 4 + z]
            taps[count, 1] = _in_tile(rows[row, DX], dy, dz)
            taps[count, 0] = read * TILE + taps[count, 1]
            taps[count, 2] = rows[row, LOW]
            taps[count, 3] = rows[row, HIGH]
            weights[count] = np.int32(rows[row, WEIGHT]).view(np.float32)
            count += some != 0
    return count


@inline
def _clear_overhang(cells: Array, origin: Point, size: Size) -> None:
    width, height, depth = size[0] - origin[0], size[1] - origin[1], size[2] - origin[2]
    if min(width, height, depth) < BRICK:
        for row in range(BRICK * BRICK):
            for x in range(width if row % BRICK < height and row // BRICK < depth else 0, BRICK):
                cells[row * BRICK + x] = 0


@inline
def _any(cells: Array) -> bool:
    some = np.uint8(0)
    for i in range(CELLS):
        some = np.uint8(some | cells[i])
    return some != 0


@serial
def sum_pass(bricks: Array, grid: tuple, rule: tuple, source: tuple, target: tuple) -> None:
    """One pass over some bricks. A pool comes with a mask, for each page, of its non-zero channels."""
    table, counts, size, seed = grid
    rows, starts, bias, reach, chancy = rule
    channels = len(bias)
    pool, holds = source[0].reshape(-1), source[1]
    tiles = np.empty((channels + 1) * TILE, np.float32)
    luck, luck_words = tiles[channels * TILE :], np.empty(STRIDE // 4, np.uint32)
    occupied, wanted = np.empty((channels, SIDE), np.int64), np.empty(SIDE, np.int64)
    around = np.empty(27, np.int64)
    taps, weights = np.empty((len(rows) + 1, 4 + BRICK), np.int32), np.empty(len(rows) + 1, np.float32)
    for brick in bricks:
        origin, present = origin_of(brick, counts), 0
        for direction in range(27):
            neighbour = neighbour_of(brick, direction, counts)
            page = table[neighbour] if neighbour >= 0 else OUTSIDE
            around[direction] = page * channels * CELLS
            present |= holds[page]
        wanted.fill(0)
        for channel in range(channels):
            if present >> channel & 1 and reach[channel, 0] >= 0:
                _gather(tiles, channel, pool, around, reach[channel], occupied[channel])
                if chancy[channel]:
                    for z in range(MAX_OFFSET - reach[channel, 2], SIDE - MAX_OFFSET + reach[channel, 2]):
                        wanted[z] |= occupied[channel, z]
        _draw_luck(luck, origin, seed, wanted, luck_words)
        page, held = table[brick], 0
        for channel in range(channels):
            count = _choose_taps(
                rows[starts[channel] : starts[channel + 1]], present, occupied, taps, weights
            )
            if count or bias[channel] >= 1 or target[1][page] >> channel & 1:
                cells = target[0][page, channel]
                _sum_channel(cells, bias[channel], taps[:count], weights, tiles, channels * TILE)
                _clear_overhang(cells, origin, size)
                held |= int(_any(cells)) << channel
        target[1][page] = held
