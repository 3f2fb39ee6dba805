"""Rain and lightning. Rain is not matter, so it wakes nothing: it puts fire out, and is drawn as streaks."""

import itertools
import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.land import emptied
from voxca.automata.landscape.life import TENDING
from voxca.automata.landscape.scene import cell_at
from voxca.automata.landscape.seasons import is_winter
from voxca.automata.landscape.traits import BEARS, FALLS, FREE, LOOSE
from voxca.automata.sandbox.exchange import ALIGHT, KIND
from voxca.compute.hashing import hash_pair
from voxca.compute.store import cubes
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box
from voxca.core.look import Marker
from voxca.core.mask import Mask
from voxca.core.rule import MAX_SIDE
from voxca.core.tools import Stroke, Tool

TOOLS = (
    Tool("rain", "#9db8d6", "A shower, which puts fire out", aim="inside"),
    Tool("lightning", "#f4f0a8", "Strikes the tallest thing near", aim="inside", drags=False),
)
_ACRE = 256 * 256
_SHOWER = 256
"""Generations."""
_SMALLEST_SHOWER = 24
_MOST_SHOWERS = 64
_ATTRACTION = 12
"""Lightning hits the tallest thing within so many cells."""
_LIT = 3
"""The radius of what it lights."""
_BOLT = 72
"""Its length."""
_STREAKS = 700
"""In a downpour."""
_CLOUDS = 96
"""How far above the ground a streak starts."""
_STRIKING, _DOUSING = 22, 23

_Cells = Annotated[int, Field(ge=-MAX_SIDE, le=2 * MAX_SIDE)]


class Shower(NamedTuple):
    x: _Cells
    z: _Cells
    radius: Annotated[int, Field(ge=1, le=MAX_SIDE)]
    until: int

    def reaches(self, x: Any, z: Any) -> Any:
        return (x - self.x) ** 2 + (z - self.z) ** 2 <= self.radius**2


_SHOWERS = TypeAdapter(Annotated[list[Shower], Field(max_length=_MOST_SHOWERS)])


def stored_showers(extras: Any) -> list[Shower]:
    try:
        return _SHOWERS.validate_python(extras)
    except ValidationError:
        raise VoxcaError("the stored landscape is damaged in its showers; use another copy") from None


class Weather:
    def __init__(self, forest: Forest, showers: list[Shower]) -> None:
        """It keeps the list of showers up to date, in place."""
        self._forest, self._land, self._showers = forest, forest.land, showers
        self._unchecked = forest.land.watch()
        """The bricks that may hold fire."""

    def act(self) -> None:
        """At each tending, with the land refreshed."""
        forest, (width, _, depth) = self._forest, self._land.size
        rule, now = forest.rule, forest.generation
        self._showers[:] = [shower for shower in self._showers if shower.until > now]
        if rule.rain or self._showers:
            self._douse()
        for strike in rule.scene.strikes:
            if now - TENDING < max(strike.generation, 1) <= now:
                self._strike(*cell_at(strike.at, self._land.size))
        mean = rule.lightning * TENDING / 10_000 * width * depth / _ACRE
        for number in range(int(mean + forest.draw(_STRIKING, now) / 2**32)):
            x, z = (forest.draw(_STRIKING, now, number, axis) for axis in range(2))
            self._strike(x % width, z % depth)

    def apply(self, stroke: Stroke) -> None:
        """One of TOOLS, with the land refreshed."""
        x, _, z = stroke.end
        if stroke.tool == "lightning":
            self._strike(x, z)
            return
        radius, until = (
            min(max(round(stroke.radius), _SMALLEST_SHOWER), MAX_SIDE),
            self._forest.generation + _SHOWER,
        )
        (x0, _, z0), count = stroke.start, min(math.ceil(math.dist(stroke.start, stroke.end) / radius), 16)
        for step in range(count + 1):
            x1, z1 = (end + (start - end) * step // max(count, 1) for start, end in ((x0, x), (z0, z)))
            new = Shower(*np.clip((x1, z1), -MAX_SIDE, 2 * MAX_SIDE).tolist(), radius, until)
            near = new._replace(radius=radius // 4)
            kept = [old for old in self._showers if old.radius > radius or not near.reaches(old.x, old.z)]
            self._showers[:] = [*kept, new][-_MOST_SHOWERS:]
        self._douse()

    # Rain

    def _douse(self) -> None:
        """Puts out what burns under the open sky: all in a shower, and the rain's share of the rest."""
        forest, land, fire = self._forest, self._land, self._forest.kind("fire")
        bricks, found = emptied(self._unchecked), [np.zeros((0, 3), np.int64)]
        for part in cubes.batches(len(bricks), 256):
            codes = land.codes.blocks(bricks[part])
            alight = (codes & ALIGHT != 0) | (codes == fire)
            burning = alight.any(axis=(1, 2, 3))
            self._unchecked.update(bricks[part][burning].tolist())
            found.append(Mask(land.size, bricks[part][burning], alight[burning]).points())
        points = np.concatenate(found)
        x, y, z = points.T
        salt = forest.draw(_DOUSING, forest.generation)
        wet = hash_pair(hash_pair(salt, x // 4), z // 4) < forest.rule.rain * 2**32
        for shower in self._showers:
            wet |= shower.reaches(x, z)
        roofs = np.stack([x, land.surface(points[:, ::2]), z], axis=1)
        points = points[
            wet & ((roofs[:, 1] <= y) | (land.traits_at(roofs) & (BEARS | FALLS | LOOSE) != BEARS))
        ]
        codes = land.codes.at(points)
        land.put(points, np.where(codes & KIND == fire, forest.kind("smoke"), codes & ~np.uint16(ALIGHT)))

    def streaks(self) -> tuple[Marker, ...]:
        """The rain as it is drawn."""
        (width, _, depth), rule = self._land.size, self._forest.rule
        if not rule.rain and not self._showers:
            return ()
        numbers = np.arange(round(_STREAKS * rule.rain))
        places = [np.stack([hash_pair(1, numbers) % width, hash_pair(2, numbers) % depth], axis=1)]
        for shower in self._showers:
            numbers = np.arange(min(shower.radius**2 // 3, _STREAKS // len(self._showers)))
            x, z = (
                at
                - shower.radius
                + hash_pair(hash_pair(shower.x % 2**32, shower.z % 2**32) ^ axis, numbers)
                % (2 * shower.radius)
                for axis, at in enumerate(shower[:2])
            )
            places.append(np.stack([x, z], axis=1)[shower.reaches(x, z)])
        columns = np.concatenate(places)
        columns = columns[((columns >= 0) & (columns < (width, depth))).all(axis=1)]
        return self._falling_on(columns)

    def _falling_on(self, columns: Array) -> tuple[Marker, ...]:
        """In winter it falls as flakes."""
        rule, now = self._forest.rule, self._forest.generation
        colour, speed, length = ("#ffffff", 0.3, 0.6) if is_winter(rule, now) else ("#b4c6da", 2, 3.5)
        angle = math.radians(rule.wind_direction)
        up = np.array([-0.3 * rule.wind * math.cos(angle), 1, -0.3 * rule.wind * math.sin(angle)])
        heights = (hash_pair(*columns.T) - speed * now) % _CLOUDS
        ends = np.insert(columns + 0.5, 1, self._land.surface(columns) + 1, axis=1) + heights[:, None] * up
        pairs = zip(map(tuple, ends.tolist()), map(tuple, (ends + length * up).tolist()), strict=True)
        return tuple(Marker(start, 0, colour, "line", end) for start, end in pairs)

    # Lightning

    def _strike(self, x: int, z: int) -> None:
        forest, land = self._forest, self._land
        area = Box(
            (x - _ATTRACTION, 0, z - _ATTRACTION), (x + _ATTRACTION + 1, land.size[1], z + _ATTRACTION + 1)
        )
        if 0 in (area := area.clipped(land.size)).size:
            return
        points = np.mgrid[tuple(map(slice, *area))].reshape(3, -1).T
        away = np.square(points[:, ::2] - (x, z)).sum(axis=1)
        solid = (land.traits_at(points) & FREE == 0) & (away <= _ATTRACTION**2)
        if not solid.any():
            return
        hit = points[solid][np.argmax(points[solid, 1] * (_ATTRACTION**2 + 1) - away[solid])]

        burns = np.zeros(KIND + 1, bool)
        burns[: len(forest.rule.kinds)] = [
            each.flammability > 0 and each.burn_time > 0
            for each in map(forest.rule.matter.materials.__getitem__, forest.rule.kinds)
        ]
        near = hit + np.array(list(itertools.product(range(-_LIT, _LIT + 1), repeat=3)))
        near = near[np.square(near - hit).sum(axis=1) <= _LIT**2]
        lit = near[burns[land.codes.at(near) & KIND]]
        land.put(lit, land.codes.at(lit) | ALIGHT)
        bolt = hit + _zigzag(forest.draw(_STRIKING, forest.generation, x, z))
        land.put(bolt[land.is_free(bolt)], forest.kind("bolt"))


def _zigzag(seed: int) -> Array:
    """The cells of a bolt, from above the cell that it hits."""
    heights = np.arange(_BOLT)
    x, z = ((hash_pair(seed ^ axis, (heights + 2 * axis) // 5) % 3 - 1) * (heights > 1) for axis in range(2))
    cells = np.stack([x.cumsum(), heights + 1, z.cumsum()], axis=1)
    return np.concatenate([cells, cells[:-1] + np.array([0, 1, 0])])
