"""The twins of list_shaded.c and tone.c."""

import numpy as np

from voxca.automata.growth.cpu.chance import smooth_noise
from voxca.automata.growth.toning import (
    BY_DEPTH,
    BY_HEIGHT,
    BY_PATCH,
    COVER_CELLS,
    FIRST_TONE,
    FULL_SCORE,
    FULLY_OPEN,
    TONE_COUNT,
    WAVES,
)
from voxca.compute.instructions import atomic_add
from voxca.compute.jit import inline, serial
from voxca.compute.store.cpu.pages import WORDS, update_brick
from voxca.compute.store.layout import PAGE_BYTES
from voxca.core.grid import BRICK, Array, Size


@inline
def _type_at(table: Array, atlas: Array, size: Size, x: int, y: int, z: int) -> int:
    if min(x, z) < 0 or x >= size[0] or y >= size[1] or z >= size[2]:
        return 0
    across, up = (size[0] + BRICK - 1) // BRICK, (size[1] + BRICK - 1) // BRICK
    page = np.int64(table[(z // BRICK * up + y // BRICK) * across + x // BRICK])
    return atlas[((page * BRICK + z % BRICK) * BRICK + y % BRICK) * BRICK + x % BRICK]


@serial
def list_shaded(
    first: int,
    last: int,
    type_table: Array,
    type_stamps: Array,
    wanted: Array,
    since: int,
    room: int,
    counts: Size,
) -> None:
    width, height, depth = counts
    for brick in range(first, last):
        latest = type_stamps[np.uint64(brick)]
        for way in range(18 if type_table[np.uint64(brick)] else 0):
            x = min(max(brick % width + way % 3 - 1, 0), width - 1)
            y = min(brick // width % height + way // 9, height - 1)
            z = min(max(brick // (width * height) + way // 3 % 3 - 1, 0), depth - 1)
            latest = max(latest, type_stamps[(z * height + y) * width + x])
        row = 1 + atomic_add(wanted, 0, 1) if latest > since else 0
        if 0 < row <= room:
            wanted[row] = brick


@serial
def tone(
    first: int,
    last: int,
    wanted: Array,
    type_table: Array,
    type_atlas: Array,
    toning: Array,
    cover: Array,
    top: int,
    size: Size,
    seed: int,
    atlas: Array,
    volume_table: Array,
    volume_stamps: Array,
    volume_free: Array,
    volume_version: int,
) -> None:
    words = np.empty(WORDS, np.uint64)
    looks = words.view(np.uint8)
    across, up = (size[0] + BRICK - 1) // BRICK, (size[1] + BRICK - 1) // BRICK
    for brick in wanted[1 + first : 1 + last]:
        page = np.int64(type_table[brick])
        for i in range(PAGE_BYTES):
            looks[i] = kind = type_atlas[page * PAGE_BYTES + i]
            count = toning[kind, TONE_COUNT]
            if count == 0:
                continue
            x = brick % across * BRICK + i % BRICK
            y = brick // across % up * BRICK + i // BRICK % BRICK
            z = brick // (across * up) * BRICK + i // BRICK**2
            openness = FULLY_OPEN
            for n in range(COVER_CELLS):
                if _type_at(type_table, type_atlas, size, x + cover[n, 0], y + cover[n, 1], z + cover[n, 2]):
                    openness -= 2
            at = (
                (x - size[0] // 2) * toning[kind, WAVES],
                y * toning[kind, WAVES + 1],
                (z - size[2] // 2) * toning[kind, WAVES + 2],
            )
            score = FULL_SCORE // 2 + toning[kind, BY_DEPTH] * openness
            score += toning[kind, BY_PATCH] * smooth_noise(seed, at, 1)[0] >> 6
            score += toning[kind, BY_HEIGHT] * (min(y, top) - top // 2) >> 8
            looks[i] = toning[kind, FIRST_TONE] + min(max(score, 0), FULL_SCORE - 1) * count // FULL_SCORE
        update_brick(atlas, volume_table, volume_free, volume_stamps, volume_version, brick, words)
