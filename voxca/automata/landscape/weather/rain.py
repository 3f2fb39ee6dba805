"""Rain. It is not matter, so it wakes nothing: it puts fire out, and is drawn as streaks."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from voxca.automata.landscape import draws
from voxca.automata.landscape.matter.ledger import BURNING
from voxca.automata.landscape.matter.traits import BEARS, FALLS, LOOSE
from voxca.automata.landscape.seasons import is_winter
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.sandbox.codes import ALIGHT, KIND
from voxca.compute.hashing import hash_pair
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, ceil_div
from voxca.core.look import Marker
from voxca.core.rule import MAX_SIDE
from voxca.core.tools import Stroke

_HEAVY = 0.5
"""Rain that puts every fire out at once."""
_SHOWER = 256
"""Generations."""
_SMALLEST_SHOWER = 24
_MOST_SHOWERS = 64
_STREAKS = 700
"""In a downpour, and in all the showers together."""
_CLOUDS = 96
"""How far above the ground a streak starts."""

_Cells = Annotated[int, Field(ge=0, le=MAX_SIDE)]


class Shower(NamedTuple):
    x: _Cells
    z: _Cells
    radius: Annotated[int, Field(ge=1, le=MAX_SIDE)]
    until: int

    def reaches(self, x: Any, z: Any) -> Any:
        return (x - self.x) ** 2 + (z - self.z) ** 2 <= self.radius**2


def stored_showers(extras: Any) -> list[Shower]:
    try:
        return TypeAdapter(list[Shower]).validate_python(extras)[:_MOST_SHOWERS] if extras != [] else []
    except ValidationError:
        raise VoxcaError("the stored landscape is damaged in its showers; use another copy") from None


class Rain:
    def __init__(self, forest: Forest, showers: list[Shower]) -> None:
        """It keeps the list of showers up to date, in place."""
        self._forest, self._land, self._showers = forest, forest.land, showers

    def shower(self, stroke: Stroke) -> None:
        """Starts some along a stroke. Each takes the place of any that it all but covers."""
        radius = min(max(round(stroke.radius), _SMALLEST_SHOWER), MAX_SIDE)
        ends = np.clip([stroke.start, stroke.end], 0, self._land.size)[:, ::2]
        count = min(ceil_div(int(np.ptp(ends, axis=0).max()), radius), _MOST_SHOWERS)
        for step in range(count + 1):
            x, z = (ends[0] + (ends[1] - ends[0]) * step // max(count, 1)).tolist()
            new = Shower(x, z, radius, self._forest.generation + _SHOWER)
            middle = new._replace(radius=radius // 4)
            kept = [old for old in self._showers if old.radius > radius or not middle.reaches(old.x, old.z)]
            self._showers[:] = [*kept, new][-_MOST_SHOWERS:]
        self.fall()

    def fall(self) -> None:
        """Puts out what burns under the open sky: all in a shower or in heavy rain, and otherwise some."""
        forest, land, fire = self._forest, self._land, self._forest.kind("fire")
        self._showers[:] = [shower for shower in self._showers if shower.until > forest.generation]
        if not (forest.rule.rain or self._showers) or not len(points := land.marked_cells(BURNING)[:, :3]):
            return
        x, y, z = points.T
        salt = forest.draw(draws.RAIN, forest.generation)
        wet = hash_pair(hash_pair(salt, x // 4), z // 4) < forest.rule.rain / _HEAVY * 2**32
        for shower in self._showers:
            wet |= shower.reaches(x, z)
        tops = land.surface(points[:, ::2])
        roofed = (tops[:, 1] > y) & (land.traits_at(tops) & (BEARS | FALLS | LOOSE) == BEARS)
        codes = land.codes_at(points := points[wet & ~roofed])
        land.put(points, np.where(codes & KIND == fire, forest.kind("smoke"), codes & ~ALIGHT))

    def streaks(self) -> tuple[Marker, ...]:
        """The rain as it is drawn. In winter it falls as flakes."""
        rule, now = self._forest.rule, self._forest.generation
        if not rule.rain and not self._showers:
            return ()
        colour, speed, length = ("#ffffff", 0.3, 0.6) if is_winter(rule, now) else ("#b4c6da", 2, 3.5)
        angle, columns = math.radians(rule.wind_direction), self._rained_on()
        up = np.array([-0.3 * rule.wind * math.cos(angle), 1, -0.3 * rule.wind * math.sin(angle)])
        heights = (hash_pair(*columns.T) - speed * now) % _CLOUDS
        ends = np.add(self._land.surface(columns), (0.5, 1, 0.5)) + heights[:, None] * up
        pairs = zip(map(tuple, ends.tolist()), map(tuple, (ends + length * up).tolist()), strict=True)
        return tuple(Marker(start, 0, colour, "line", end) for start, end in pairs)

    def _rained_on(self) -> Array:
        """The column (x, z) of each streak."""
        sides = self._land.size[::2]
        lucks = hash_pair(np.arange(_STREAKS)[:, None], np.arange(2))
        places = [lucks[: round(_STREAKS * self._forest.rule.rain)] % sides]
        for shower in self._showers:
            count = min(shower.radius**2 // 3, _STREAKS // len(self._showers))
            square = lucks[:count] % (2 * shower.radius) - shower.radius + shower[:2]
            places.append(square[shower.reaches(*square.T)])
        columns = np.concatenate(places)
        return columns[((columns >= 0) & (columns < sides)).all(axis=1)]
