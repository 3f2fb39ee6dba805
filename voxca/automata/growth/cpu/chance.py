"""The twin of chance.h and noise.h, a cell at a time."""

from voxca.automata.growth.tables import (
    FREQUENCY,
    GNARL,
    GNARL_Y,
    GNARL_Z,
    PULL_STRIDE,
    PULL_X,
    PULL_Y,
    PULL_Z,
    PUSH,
)
from voxca.automata.growth.taps import LUCK_ROW, LUCK_WRAP
from voxca.compute.jit import hash_pair, inline
from voxca.core.grid import Array, Point


@inline
def luck_word(seed: int, word: int, y: int, z: int) -> int:
    """The luck of four cells along x. The luck's shift has been added."""
    return hash_pair(hash_pair(seed, z & LUCK_WRAP - 1), (y * LUCK_ROW + (word & LUCK_ROW - 1)) & 0xFFFFFFFF)


@inline
def _blend(low: int, high: int, share: int) -> int:
    """Three numbers at once, 20 bits apart."""
    return (low * (256 - share) + high * share) >> 8 & 0xFF000FF000FF


@inline
def smooth_noise(seed: int, at: Point, frequency: int) -> Point:
    x, y, z = at[0] * frequency + 2**27, at[1] * frequency + 2**27, at[2] * frequency + 2**27
    planes = rows = corners = 0
    for corner in range(8):
        row = hash_pair(hash_pair(seed, (z >> 12) + corner // 4), (y >> 12) + corner // 2 % 2)
        bits = hash_pair(row, (x >> 12) + corner % 2)
        value = bits & 255 | (bits >> 8 & 255) << 20 | (bits >> 16 & 255) << 40
        corners = _blend(corners, value, x >> 4 & 255) if corner % 2 else value
        if corner % 2:
            rows = _blend(rows, corners, y >> 4 & 255) if corner % 4 == 3 else corners
        if corner % 4 == 3:
            planes = _blend(planes, rows, z >> 4 & 255) if corner == 7 else rows
    return (planes & 255) - 128, (planes >> 20 & 255) - 128, (planes >> 40) - 128


@inline
def slide_of(seed: int, pull: Array, at: Point, value: int, fall: Point) -> int:
    """`at` is counted from the middle of the floor, and `fall` is how the obstacle falls along each axis."""
    noise = smooth_noise(seed, at, pull[FREQUENCY])
    x = pull[PULL_X] + (pull[GNARL] * noise[0] >> 6) + (pull[PUSH] * fall[0] >> 6)
    y = pull[PULL_Y] + (pull[GNARL_Y] * noise[1] >> 6) + (pull[PUSH] * fall[1] >> 6)
    z = pull[PULL_Z] + (pull[GNARL_Z] * noise[2] >> 6) + (pull[PUSH] * fall[2] >> 6)
    total = abs(x) + abs(y) + abs(z)
    place = at[0] * 53 + at[1] * 159 + at[2] * 29
    level = (value * pull[PULL_STRIDE] if pull[PULL_STRIDE] else place) + hash_pair(seed, 0)
    draw = (level & 255) * max(total, 256) >> 8
    if draw < abs(x):
        return 1 + (x < 0)
    if draw < abs(x) + abs(y):
        return 3 + (y < 0)
    return 5 + (z < 0) if draw < total else 0
