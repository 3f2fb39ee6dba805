"""Draws cells. The twins of look.h, draw_flat.c and draw_deep.c."""

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.automata.sandbox.cpu.cells import divided, is_pressed, mass_of, pressure_at, trait_of, word
from voxca.automata.sandbox.cpu.homes import Grid, cell_in, grid_of, origin_of, pointer
from voxca.automata.sandbox.cpu.lanes import bits, put_row, row_at, where
from voxca.compute.instructions import lowest_bit
from voxca.compute.jit import inline, serial
from voxca.compute.store.cpu.pages import update_brick
from voxca.compute.twins import Voxels, touch_brick
from voxca.core.grid import BRICK, Array, Size


@inline
def age_shade(cell: int) -> int:
    return (cell >> c.AGE_SHIFT & c.MAX_AGE) * 36


@inline
def look_of(g: Grid, at: int, style: int) -> tuple[int, int]:
    cell = word(g, at)
    mass, kind = mass_of(cell), (cell & c.KIND_BITS) >> c.KIND_SHIFT
    if kind == c.AIR:
        return 0, 0
    if style == c.HEAT_MAP:
        warmth = word(g, at + c.HEAT) >> 16
        return c.AT_AIR_TEMPERATURE + divided(127 * warmth, abs(warmth) + 150 * c.DEGREE), 0
    age, other = age_shade(cell), trait_of(g, cell, c.OTHER_LOOK)
    if cell & c.BURNING:
        return other, age
    if cell & c.PHASE_BITS != c.LIQUID:
        return kind, age
    if mass < c.FULL and other != kind and not is_pressed(g, at):
        if style == c.IN_DEPTH:
            return (other, mass // 8) if mass >= c.FILM else (0, 0)
        return other, min(mass // 4 + 96 * (cell & c.SUPPORTED == 0), 255)
    depth = 255 - divided(255 * 1024, 1024 + (pressure_at(g, at) >> 7))
    return kind, age if trait_of(g, cell, c.AGEING) else depth


@serial
def draw_flat(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    clock: int,
    size: Size,
    types: Voxels,
    shade: Voxels,
    since: int,
    style: int,
) -> None:
    g = grid_of(words, traits, homes, records, clock, size)
    for home in range(max(first, 1), last):
        if records[home, c.STIRRED] < since:
            continue
        left, bottom, _ = origin_of(g, home)
        new_types = new_shade = False
        for y in range(bottom, min(bottom + BRICK, size[1])):
            for x in range(left, min(left + BRICK, size[0])):
                index, shading = look_of(g, cell_in(g, home, (y - bottom) * BRICK + x - left), style)
                new_types |= types.cells[0, y, x] != index
                new_shade |= shade.cells[0, y, x] != shading
                types.cells[0, y, x], shade.cells[0, y, x] = index, shading
        if new_types:
            touch_brick(types, left, bottom, 0)
        if new_shade:
            touch_brick(shade, left, bottom, 0)


@serial
def draw_deep(
    first: int,
    last: int,
    words: Array,
    traits: Array,
    homes: Array,
    records: Array,
    clock: int,
    size: Size,
    first_home: int,
    since: int,
    shades: int,
    style: int,
    atlas: Array,
    volume_table: Array,
    volume_stamps: Array,
    volume_free: Array,
    volume_version: int,
) -> None:
    g, page = grid_of(words, traits, homes, records, clock, size), np.empty(BRICK * c.SLICE, np.uint8)
    for home in range(first_home + first, first_home + last):
        if max(records[home, c.STIRRED], records[home, c.OPENED]) < since:
            continue
        brick = records[home, c.BRICK_HELD]
        for index in range(0, len(page), BRICK):
            at = cell_in(g, home, index)
            cells = row_at(g.words, at)
            kinds = (cells & c.KIND_BITS) >> c.KIND_SHIFT
            put_row(pointer(page), index, where(kinds, age_shade(cells), 0) if shades else kinds)
            special = (cells & c.PHASE_BITS == c.LIQUID) | cells & c.BURNING | (style == c.HEAT_MAP)
            waiting = bits(where(kinds, special, 0))
            while waiting:
                x = lowest_bit(waiting)
                waiting &= waiting - 1
                page[index + x] = look_of(g, at + x, style)[shades]
        update_brick(
            atlas, volume_table, volume_free, volume_stamps, volume_version, brick, page.view(np.uint64)
        )
