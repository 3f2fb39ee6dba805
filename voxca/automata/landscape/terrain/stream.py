"""A stream: a chain of level pools, each held by a sill, from a spring to drains at the world's edge.

It opens a cell above its sills, so all of it runs at once. It cannot dry out, since each sill holds its pool,
nor flood, since its banks have drains. Water runs well only along long rows of cells, so it is wide, and its
bends are gentle.
"""

import numpy as np

from voxca.automata.landscape.scene import Stream
from voxca.automata.landscape.terrain.columns import Columns, highest_round, wave
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array
from voxca.core.noise import eased, fractal

SMALLEST = 48
"""The side of the smallest world that has room for one."""
DEEPEST = 5
BANK = 2
"""How far the banks stand above the water at rest."""
_SPACING = 640
"""Of the streams of a large world."""
_POND_SPACING = 400
_BEND = 140
"""Cells from one bend to the next on the same side."""
_STEP = 3
_CLEAR = 12
"""The shortest pool."""
_SPRING, _BASIN, _SPRING_FALL = 10, 5, 4
"""The x of the spring, the length of its basin, and the drop from that."""
_REACH = 24
"""Distances from the water's middle are exact up to this."""


def bands(depth: int) -> list[slice]:
    """The part of a world's depth in which each of its streams runs."""
    count = max(round(depth / _SPACING), 1)
    return [slice(depth * n // count, depth * (n + 1) // count) for n in range(count)]


class Course:
    """The way of one stream across a band of land. Arrays are [x] or [z, x]."""

    def __init__(self, stream: Stream, shape: tuple[int, int], lowest: int, fall: int, seed: int) -> None:
        depth, width = self._shape = shape
        self._stream, self._seed, self._x = stream, seed, np.arange(width)
        self._radius = min(stream.pond, width // 7, depth // 7)
        count = max(round(width / _POND_SPACING), 1) if self._radius >= stream.width else 0
        self._ponds = [int(width * (n + 0.48 + 0.14 * self._draw(n + 1)) / count) for n in range(count)]

        room = depth * min(stream.at, 1 - stream.at)
        self._line = depth * stream.at + min(room / 2, 90) * self._noise(300, 1)
        bends = wave(self._x / _BEND + self._draw(0) + 0.3 * self._noise(150, 2))
        self._middle = self._line + stream.winding * min(room / 4, 22) * bends
        self._levels = lowest + self._drops(fall)
        self.floor = lowest + BANK + fall * (1 - self._x / width)
        """The height of the valley's floor."""

    def _draw(self, number: int) -> float:
        return hash_pair(self._seed, number) / 2**32

    def _noise(self, wavelength: float, number: int) -> Array:
        return fractal((1, len(self._x)), wavelength, hash_pair(self._seed, 100 + number), 2)[0].astype(float)

    def _drops(self, fall: int) -> Array:
        """How far the water at each x is above its last pool. It falls into and out of each pond first."""
        reach, x = self._radius * 3 // 2, self._x
        free = (x > _SPRING + _BASIN + _CLEAR) & (x < len(x) - _CLEAR)
        steps = [pond + side for side in (reach, -reach) for pond in self._ponds if free[pond + side]]
        steps = steps[: fall // _STEP]
        for pond in self._ponds:
            free &= np.abs(x - pond) > reach + _CLEAR
        places = np.flatnonzero(free)
        count = min(fall // _STEP - len(steps), len(places) // _CLEAR)
        steps += [
            places[int(len(places) * (n + 0.35 + 0.3 * self._draw(200 + n)) / count)] for n in range(count)
        ]
        return _STEP * (x[:, None] < np.array(steps)).sum(axis=1) + _SPRING_FALL * (x < _SPRING + _BASIN)

    def offsets(self) -> Array:
        """How far along z each column is from the valley's middle, in widths of its side."""
        return ((np.arange(self._shape[0])[:, None] - self._line) / self._stream.valley).astype(np.float32)

    def from_water(self) -> Array:
        """Cells from each column to the water's edge: negative within it, and only roughly when far."""
        depth, width = self._shape
        margin = _REACH + 2 * self._radius + self._stream.width
        near = slice(max(int(self._middle.min()) - margin, 0), min(int(self._middle.max()) + margin, depth))
        z = np.arange(depth, dtype=np.float32)[near, None]
        half = self._stream.width / 2 * (1 + 0.3 * self._noise(40, 3))
        half = half * (0.5 + 0.5 * eased((self._x - _SPRING - _BASIN + 1) / 3))
        away = np.full((len(z), width), _REACH, np.float32)
        for shift in range(-_REACH, _REACH + 1):
            x = (self._x + shift).clip(_SPRING + 2, width - 1)
            across, along = z - self._middle[x].astype(np.float32), (x - self._x).astype(np.float32)
            np.minimum(away, np.sqrt(across * across + along * along) - half[x].astype(np.float32), out=away)
        ragged = 1 + 0.5 * fractal((len(z), width), 1.5 * self._radius + 1, hash_pair(self._seed, 99), 2)
        for pond in self._ponds:
            along, across = (self._x - pond) / 1.2, (z - self._middle[pond]) / 0.9
            away = np.minimum(away, np.sqrt(along * along + across * across) - self._radius * ragged)
        whole = np.full(self._shape, _REACH, np.float32)
        whole[near] = away
        return whole

    def shores(self, heights: Array, away: Array) -> Array:
        """Land that comes down to the banks, and a knoll round the spring."""
        along, across = self._x - _SPRING + 1, np.arange(self._shape[0])[:, None] - self._middle[_SPRING]
        knoll = eased(1.5 - np.sqrt(along * along + across * across / 2) / 9)
        nearby = (self._x + np.arange(-20, 4)[:, None]).clip(_SPRING + _BASIN, len(self._x) - 1)
        banks = self._levels[nearby].sum(axis=0) / len(nearby) + BANK + 0.5
        heights = banks + (heights - banks) * eased(away / _REACH)
        return heights + np.maximum(self._levels[0] + BANK + 3 - heights, 0) * knoll

    def dig(self, land: Columns, band: slice, away: Array, kinds: dict[str, int]) -> None:
        heights, tops, x = land.heights[band], land.tops[band], self._x
        z = np.arange(len(away))[:, None]
        wet = away < 0
        wet[:2] = wet[-2:] = False
        ragged = (x + hash_pair(self._seed, z // 2) % 3 * (x > _SPRING + _BASIN)).clip(max=len(x) - 1)
        levels = np.where(wet, self._levels[ragged], 0).astype(heights.dtype)
        land.levels[band] = np.where(wet, levels, land.levels[band])
        _raise_banks(heights, tops, levels, kinds)

        heights[wet] = (levels - (2.4 - away / 1.5).clip(2, DEEPEST).astype(heights.dtype))[wet]
        tops[wet] = np.where(away[wet] < -0.7 * self._stream.width, kinds["mud"], kinds["gravel"])
        sills = wet & ((-highest_round(np.where(wet, -levels, -levels.max())) < levels) | (x >= len(x) - 2))
        stones = ((z + self._seed) % 5 == 0) & (x > _SPRING + _BASIN) & (x < len(x) - 2)
        heights[sills], tops[sills] = (levels - 1 + 2 * stones)[sills], kinds["stone"]
        tops[wet[:, -1], -1] = kinds["drain"]

        middle = int(self._middle[_SPRING + 2] + 0.5)
        wall, level = int(wet[middle - 1 : middle + 2].any(axis=0).argmax()) - 1, int(self._levels[0])
        land.taps += [(wall, level, band.start + middle + side) for side in (-1, 0, 1)]


def _raise_banks(heights: Array, tops: Array, levels: Array, kinds: dict[str, int]) -> None:
    """A strip of gravel, and then a bank with a drain here and there, which takes what a flood brings."""
    x, first = np.arange(levels.shape[1]), highest_round(levels)
    second = highest_round(first)
    shore, third = (first > 0) & (levels == 0), highest_round(second)
    np.maximum(heights, (third + BANK) * (third > 0), out=heights)
    heights[shore], tops[shore] = (np.maximum(first, second - 1) + BANK - 1)[shore], kinds["gravel"]
    overflows = (second > 0) & (first == 0) & (x % 8 == 0)
    heights[overflows], tops[overflows] = second[overflows] + BANK, kinds["drain"]
    spring = (third > 0) & (x < _SPRING + _BASIN + 4)
    heights[spring], tops[spring] = np.maximum(heights, third + BANK + 1)[spring], kinds["stone"]
    tops[third[:, _SPRING] > 0, :_SPRING] = kinds["stone"]  # so that a grass fire cannot go round
