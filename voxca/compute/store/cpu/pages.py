"""What a system's twins use to find bricks and to read and write their pages, eight cells to a word."""

import numpy as np

from voxca.compute.instructions import atomic_add
from voxca.compute.jit import inline
from voxca.compute.store.layout import (
    CONSTANT_PAGES,
    HEAD,
    MASK_AT,
    PAGE_BYTES,
    RING,
    RING_MASK,
    SCALE_AT,
    SHIFT_AT,
    TAIL,
)
from voxca.core.grid import BRICK, Array, Point, Size

WORDS = PAGE_BYTES // 8
PLAIN = 255 << MASK_AT | 1 << SCALE_AT
"""The code that reads a page as it is."""
EACH_BYTE = np.uint64(0x0101010101010101)


@inline
def counts_of(size: Size) -> Size:
    return (size[0] + BRICK - 1) // BRICK, (size[1] + BRICK - 1) // BRICK, (size[2] + BRICK - 1) // BRICK


@inline
def place_of(size: Size, brick: int) -> Point:
    counts = counts_of(size)
    return brick % counts[0], brick // counts[0] % counts[1], brick // (counts[0] * counts[1])


@inline
def neighbour_of(size: Size, place: Point, direction: int) -> int:
    """The brick in one of the directions, or -1."""
    counts = counts_of(size)
    x, y, z = place[0] + direction % 3 - 1, place[1] + direction // 3 % 3 - 1, place[2] + direction // 9 - 1
    inside = (x >= 0) & (x < counts[0]) & (y >= 0) & (y < counts[1]) & (z >= 0) & (z < counts[2])
    return (z * counts[1] + y) * counts[0] + x if inside else -1


@inline
def decoder(code: int) -> tuple:
    """The shift, the mask and the scale that `decoded` takes."""
    code = code if code > 0 else PLAIN
    mask = np.uint64(code >> MASK_AT & 255) * EACH_BYTE
    return np.uint64(code >> SHIFT_AT & 255), mask, np.uint64(code >> SCALE_AT & 255)


@inline
def decoded(word: np.uint64, decoding: tuple) -> np.uint64:
    return (word >> decoding[0] & decoding[1]) * decoding[2]


@inline
def read_page(words: Array, pool: Array, page: int, code: int) -> None:
    """`pool` is [page, word]."""
    source, decoding = pool[page], decoder(code)
    for i in range(WORDS):
        words[i] = decoded(source[i], decoding)


@inline
def uniform_value(words: Array) -> int | np.int64:
    """The value of every cell of a page, or -1."""
    first, others = (words[0] & np.uint64(255)) * EACH_BYTE, np.uint64(0)
    for i in range(WORDS):
        others |= words[i] ^ first
    return -1 if others else np.int64(first & np.uint64(255))


@inline
def copy_page(target: Array, words: Array) -> None:
    for i in range(WORDS):
        target[i] = words[i]


@inline
def take_page(free: Array) -> int:
    """A page from a free list, or -1 if it has none."""
    taken = atomic_add(free, HEAD, 1)
    return free[RING + (taken & free[RING_MASK])] if np.int32(free[TAIL] - taken) > 0 else -1


@inline
def give_page(free: Array, page: int) -> None:
    free[RING + (atomic_add(free, TAIL, 1) & free[RING_MASK])] = page


@inline
def put_brick(atlas: Array, table: Array, free: Array, brick: int, words: Array) -> None:
    """Writes a brick of a paged volume, whose atlas is [page, word]. The caller stamps it."""
    old, page = table[brick], uniform_value(words)
    if page < 0:
        page = old if old >= CONSTANT_PAGES else take_page(free)
        copy_page(atlas[page], words)
    elif old >= CONSTANT_PAGES:
        give_page(free, old)
    table[brick] = page


@inline
def update_brick(
    atlas: Array, table: Array, free: Array, stamps: Array, version: int, brick: int, words: Array
) -> None:
    """Writes a brick and stamps it, if that changes it."""
    old, difference = atlas[table[brick]], np.uint64(0)
    for i in range(WORDS):
        difference |= words[i] ^ old[i]
    if difference:
        put_brick(atlas, table, free, brick, words)
        stamps[brick] = version
