"""The twin of kernels/store/job.h. A thread takes a brick at a time, and does all of its jobs."""

import numpy as np

from voxca.compute.jit import inline
from voxca.compute.store.cpu.pages import copy_page, decoded, decoder, neighbour_of, take_page, uniform_value
from voxca.compute.store.layout import (
    AWAKE,
    DIRECTIONS,
    HALTED,
    JOBS,
    LAST_AWAKE,
    LAST_JOBS,
    NO_PAGES,
    NO_ROOM,
    SLOTS,
    WOKE,
)
from voxca.core.grid import BRICK, Array, Point, Size

PLANE_WORDS = BRICK * BRICK // 8


@inline
def has_jobs(status: Array, sweep: int, job_room: int, awake_room: int, slot_room: int) -> bool:
    if status[HALTED]:
        return False
    count, bricks = status[JOBS], status[AWAKE]
    fits = count <= job_room and bricks <= awake_room and status[SLOTS] + bricks <= slot_room
    status[LAST_JOBS + sweep] = count
    status[LAST_AWAKE] = bricks
    status[NO_ROOM] = not fits
    status[WOKE] = 0
    return fits


@inline
def look_around(around: Array, table: Array, size: Size, place: Point) -> None:
    """Finds the slot of the brick in each direction, or -1."""
    for direction in range(DIRECTIONS):
        neighbour = neighbour_of(size, place, direction)
        around[direction] = table[neighbour] if neighbour >= 0 else -1


@inline
def clear_overhang(cells: Array, place: Point, size: Size) -> None:
    width, height, depth = size[0] - place[0] * BRICK, size[1] - place[1] * BRICK, size[2] - place[2] * BRICK
    if min(width, height, depth) < BRICK:
        for row in range(BRICK * BRICK):
            for x in range(width if row % BRICK < height and row // BRICK < depth else 0, BRICK):
                cells[row * BRICK + x] = 0


@inline
def finish_job(job: Array, words: Array, old: Array, pool: Array, status: Array, changes: Array) -> None:
    """Compares a layer's new words with its old entry. If that has a spare page, the words are in it already.

    `changes` is room for the words of one plane.
    """
    before, decoding, along_z = pool[old[0]], decoder(old[1]), 0
    changes.fill(0)
    for z in range(BRICK):
        some = np.uint64(0)
        new_plane, old_plane = words[z * PLANE_WORDS :], before[z * PLANE_WORDS :]
        for i in range(PLANE_WORDS):
            change = new_plane[i] ^ decoded(old_plane[i], decoding)
            changes[i] |= change
            some |= change
        along_z |= (some != 0) * (1 << z)
    job[2] = along_z
    if not along_z:
        return
    along_xy, left, right = 0, np.uint64(0), np.uint64(0)
    for y in range(BRICK):
        along_xy |= ((changes[2 * y] | changes[2 * y + 1]) != 0) * (1 << BRICK + y)
        left, right = left | changes[2 * y], right | changes[2 * y + 1]
    for x in range(BRICK):
        along_xy |= (((left if x < 8 else right) >> np.uint64(x % 8 * 8) & np.uint64(255)) != 0) * (1 << x)
    page = uniform_value(words)
    if page < 0 and old[1] < 0:
        page = -old[1]
    elif page < 0:
        page = take_page(status)
        if page < 0:
            status[NO_PAGES] = 1
        else:
            copy_page(pool[page], words)
    job[0] = page
    job[1] = along_xy
