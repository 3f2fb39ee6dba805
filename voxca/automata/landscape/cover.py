"""What lies on the ground: grass grows back, litter rots, puddles soak away, and snow comes and goes.

Each patch of land, one brick wide, is visited in its turn. One on which nothing could happen is passed over
until it changes, which never changes a result.
"""

import math

import numpy as np

from voxca.automata.landscape.forest import Forest
from voxca.automata.landscape.grass import exposure, grass_at
from voxca.automata.landscape.land import emptied
from voxca.automata.landscape.life import TENDING
from voxca.automata.landscape.paged import Pages, value_at
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.seasons import WINTER, is_winter, time_of_year
from voxca.automata.landscape.traits import BEARS, FREE, LIQUID
from voxca.automata.sandbox.exchange import ALIGHT, FALLEN, KIND, THIN
from voxca.compute.hashing import hash_pair
from voxca.compute.jit import serial
from voxca.core.grid import BRICK, Array

_OTHER, _GRASS, _SOIL, _BURNT, _MUD, _LITTER, _POURED, _SNOW, _FITTING, _WATER, _FILM = range(11)
"""What a code is to the cover. A fitting is a tap or a drain, and a film is under half a cell of water."""
_ROLES = {
    "grass": _GRASS, "soil": _SOIL, "burnt grass": _BURNT, "mud": _MUD, "snow cover": _SNOW, "water": _WATER,
    "ash": _LITTER, "char": _LITTER, "rotten wood": _LITTER, "tap": _FITTING, "drain": _FITTING,
}  # fmt: skip

# Mean generations
_SPREADING, _SEEDING = 300, 2000
"""Until bare soil is grass: beside grass, and far from it."""
_SCARRED = 3
"""Burnt ground takes so many times as long."""
_ROTTING = 600
_DRYING = 2000
_DROWNING = 400
_SETTLING = 128
_SOAKING = 96

_SNOWING, _THAWING = 0.075, 0.075
"""The shares of a year over which snow spreads down from the high ground, and goes back."""
_DRAWS = 21
_UP = np.array([0, 1, 0])
_BESIDE = np.array([(x, y, z) for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1)) for y in (-1, 0, 1)])


class Cover:
    def __init__(self, forest: Forest) -> None:
        self._forest, self._land, self._changed = forest, forest.land, forest.land.watch()
        width, _, depth = self._land.size
        self._turns = min(max(math.isqrt(width * depth) // 128, 2), 16)
        """Tendings from one visit to the next. A large world is visited less often."""
        self._busy = np.ones(self._land.codes.table[:, 0].shape, bool)
        self._rule: LandscapeRule | None = None
        self._conditions: tuple[bool, ...] = ()

    def patrol(self) -> None:
        """At each tending, with the land refreshed."""
        forest, rule = self._forest, self._forest.rule
        if (
            conditions := (is_winter(rule, forest.generation), rule.seasons, rule.ageing)
        ) != self._conditions:
            self._conditions, self._busy[:] = conditions, True
        if self._changed:
            z, _, x = np.unravel_index(emptied(self._changed), self._land.codes.table.shape)
            self._busy[z, x] = True
        patches = np.flatnonzero(self._busy)
        patches = patches[(hash_pair(_DRAWS, patches) + forest.generation // TENDING) % self._turns == 0]
        if not len(patches):
            return
        if rule is not self._rule:
            self._rule, self._roles = rule, _roles_of(rule, len(self._land.traits))
            self._stops = (self._land.traits & BEARS != 0) | (self._roles == _SNOW)
        self._busy.flat[patches] = False
        self._visit(_ground(self._land.codes.cells, self._land.owners.cells, self._stops, patches))

    def _visit(self, ground: Array) -> None:
        """Every change is chosen from the land as it was, and then all are made."""
        land, rule, kind = self._land, self._forest.rule, self._forest.kind
        winter, over = self._conditions[0], land.codes.at(ground + _UP)
        top, above = self._roles[land.codes.at(ground)], self._roles[over]
        dry = land.traits[over] & FREE != 0
        changes: list[tuple[Array, Array | int]] = []

        if winter:
            lying = self._candidates(ground, dry & (top != _SNOW) & (top != _FITTING))
            changes.append((self._snowed_on(lying) + _UP, kind("snow cover")))
        else:
            greening = self._greening(self._candidates(ground, dry & ((top == _SOIL) | (top == _BURNT))))
            changes.append((greening, grass_at(rule, self._forest.seed, *greening.T)))
        if rule.seasons or rule.ageing:
            changes.append((self._melting(ground[top == _SNOW]), 0))
        if rule.ageing:
            litter = self._due(self._candidates(ground, top == _LITTER), _ROTTING)
            changes.append((litter[self._rests(litter)], 0))
            changes.append((self._due(self._candidates(ground, dry & (top == _MUD)), _DRYING), kind("soil")))

        porous = (top >= _GRASS) & (top <= _BURNT)
        drowned = self._due(self._candidates(ground, porous & (above == _WATER)), _DROWNING)
        films = self._candidates(ground, above == _FILM) + _UP
        changes += [(drowned, kind("mud")), (self._soaking(films), 0)]
        changes.append((self._settling(self._candidates(ground, top == _POURED)), kind("soil")))
        for points, codes in changes:
            land.put(points, codes)

    def _candidates(self, points: Array, chosen: Array) -> Array:
        """The chosen cells, whose patches are then visited again."""
        points = points[chosen]
        self._busy[points[:, 2] // BRICK, points[:, 0] // BRICK] = True
        return points

    def _due(self, points: Array, mean: Array | int) -> Array:
        """Those whose time has come, for something that takes so many generations in the mean."""
        if not len(points):
            return points
        salt = self._forest.draw(_DRAWS, self._forest.generation)
        return points[hash_pair(hash_pair(salt, points[:, 0]), points[:, 2]) % mean < self._turns * TENDING]

    def _beside(self, points: Array, offsets: Array, role: int) -> Array:
        near = self._land.codes.at((points[:, None] + offsets).reshape(-1, 3))
        return np.asarray((self._roles[near] == role).reshape(-1, len(offsets)).any(axis=1))

    def _rests(self, points: Array) -> Array:
        return (points[:, 1] == 0) | (self._land.traits_at(points - _UP) & (BEARS | LIQUID) != 0)

    def _greening(self, bare: Array) -> Array:
        means = np.where(self._beside(bare, _BESIDE, _GRASS), _SPREADING, _SEEDING)
        return self._due(
            bare, means * np.where(self._roles[self._land.codes.at(bare)] == _BURNT, _SCARRED, 1)
        )

    def _soaking(self, films: Array) -> Array:
        """All but those that are running out of a pool."""
        films = self._due(films, _SOAKING)
        return films[~self._beside(films, _BESIDE[::3], _WATER)]

    def _settling(self, poured: Array) -> Array:
        """The whole depth of poured soil, where it rests on firm ground."""
        land, tops = self._land, self._due(poured, _SETTLING)
        under = tops - _UP
        while (loose := self._roles[land.codes.at(under)] == _POURED).any():
            under[loose] -= _UP
        firm = (under[:, 1] < 0) | ((land.traits_at(under) & BEARS != 0) & (land.owners.at(under) == 0))
        depths = (tops - under)[firm, 1]
        layers = (tops[firm][depths > layer] - layer * _UP for layer in range(depths.max(initial=0)))
        return np.concatenate([tops[:0], *layers])

    def _snowed_on(self, ground: Array) -> Array:
        forest, land = self._forest, self._land
        share = (time_of_year(forest.rule, forest.generation) - WINTER) / _SNOWING
        if share < 1:
            ground = ground[self._coldness(ground) > 1 - share]
        return ground[land.is_free(ground + _UP) & self._rests(ground)]

    def _melting(self, snow: Array) -> Array:
        forest = self._forest
        hanging = (snow[:, 1] > 0) & ~self._stops[self._land.codes.at(snow - _UP)]
        if self._conditions[0]:
            return snow[hanging]
        self._candidates(snow, np.ones(len(snow), bool))
        share = time_of_year(forest.rule, forest.generation) / _THAWING if forest.rule.seasons else 1
        return snow if share >= 1 else snow[hanging | (self._coldness(snow) < share)]

    def _coldness(self, points: Array) -> Array:
        """From 0 to 1. Snow comes first, and goes last, where it is highest."""
        forest, (x, y, z) = self._forest, points.T
        return (exposure(forest.rule, forest.seed, x, y, z) + hash_pair(x, z) % 128) / 384


def _roles_of(rule: LandscapeRule, count: int) -> Array:
    kinds = np.zeros(KIND + 1, np.uint8)
    kinds[: len(rule.kinds)] = [_ROLES.get(name, _OTHER) for name in rule.kinds]
    codes = np.arange(count)
    roles, fallen = kinds[codes & KIND], codes & FALLEN != 0
    roles[fallen] = np.where(roles[fallen] == _SOIL, _POURED, _LITTER)
    roles[(codes & THIN != 0) & (roles == _WATER)] = _FILM
    roles[codes & ALIGHT != 0] = _OTHER
    return roles


@serial
def _ground(codes: Pages, owners: Pages, stops: Array, patches: Array) -> Array:
    """For each column of some patches that has one: the highest cell that `stops` and is no tree's."""
    table = codes[0]
    found, count = np.empty((len(patches) * BRICK**2, 3), np.int64), 0
    for patch in patches:
        front, left = divmod(patch, table.shape[2])
        top = table.shape[1]
        while top and not table[front, top - 1, left]:
            top -= 1
        for at in range(BRICK**2):
            x, y, z = left * BRICK + at % BRICK, top * BRICK - 1, front * BRICK + at // BRICK
            while y >= 0 and (not stops[value_at(codes, x, y, z)] or value_at(owners, x, y, z)):
                y -= 1
            found[count, 0], found[count, 1], found[count, 2] = x, y, z
            count += y >= 0
    return found[:count]
