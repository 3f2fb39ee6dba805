"""What lies on the ground: grass grows back, litter rots, puddles soak away, and snow comes and goes.

Each patch of land, one brick wide, is visited in its turn. One on which nothing could happen is passed over
until it changes, which never changes a result.
"""

import math
from typing import NamedTuple

import numpy as np

from voxca.automata.landscape import draws
from voxca.automata.landscape.clock import TENDING, TURN
from voxca.automata.landscape.matter.cells import (
    CODE,
    OWNER_AT,
    HostCells,
    brick_at,
    is_free,
    over_ground,
    put_row,
    trait_of,
    word_at,
)
from voxca.automata.landscape.matter.traits import BEARS, CODES, FREE, LIQUID
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.seasons import WINTER, is_winter, time_of_year
from voxca.automata.landscape.terrain.grass import LandShape, exposure, grass_at, land_shape, tones_of
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.sandbox.codes import ALIGHT, FALLEN, KIND, THIN
from voxca.compute.jit import hash_pair, inline, serial
from voxca.compute.store import cubes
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

_WET_MARGIN = 4
"""Cells round a pool in which a film stays. Otherwise a brimming pond would leak, and never come to rest."""
_DEEPEST_SETTLING = 16
"""Cells of poured soil that settle at a time."""

_SNOWING, _THAWING = 0.075, 0.075
"""The shares of a year over which snow spreads down from the high ground, and goes back."""
_PATCHES_A_JOB = 16
_FEW_PATCHES = 1024


class _Visit(NamedTuple):
    """What decides the cover in one turn."""

    roles: Array
    tones: Array
    soil: int
    mud: int
    snow: int
    shape: LandShape
    salt: int
    period: int
    winter: bool
    melts: bool
    ageing: bool
    share: float
    """How far the snow has spread or, out of winter, gone back. It is done at 1."""


class Cover:
    def __init__(self, forest: Forest) -> None:
        self._forest, self._busy = forest, forest.land.patches
        width, _, depth = forest.size
        self._period = TENDING * min(max(math.isqrt(width * depth) // 128, 2), 16)
        """Generations from one visit to the next. A large world is visited less often."""
        # A small world's are visited only at tendings. A large one's are spread over the turns between.
        lucks, between = hash_pair(draws.COVER, np.arange(self._busy.size)), TENDING // TURN
        turns = -lucks % (self._period // TENDING) * between
        if self._busy.size > _FEW_PATCHES:
            turns += (lucks >> 16) % between
        self._patches_by_turn = [np.flatnonzero(turns == turn) for turn in range(self._period // TURN)]
        self._rule: LandscapeRule | None = None
        self._conditions: tuple[bool, ...] = ()

    @property
    def is_idle(self) -> bool:
        """Whether nothing will happen until the land changes."""
        return self._conditions == (False, False, self._forest.rule.ageing) and not (
            self._forest.rule.seasons or self._busy.any()
        )

    def update(self) -> None:
        """At each turn. Every change is chosen from the land as it was, and then all are made."""
        forest, rule, now = self._forest, self._forest.rule, self._forest.generation
        winter = is_winter(rule, now)
        if (conditions := (winter, rule.seasons, rule.ageing)) != self._conditions:
            self._conditions, self._busy[:] = conditions, True
        patches = self._patches_by_turn[now // TURN % len(self._patches_by_turn)]
        if not len(patches := patches[self._busy.take(patches)]):
            return
        if rule is not self._rule:
            soil, mud, snow = map(forest.kind, ("soil", "mud", "snow cover"))
            self._constants = _roles_of(rule), tones_of(rule), soil, mud, snow, land_shape(rule, forest.seed)
            self._rule = rule
        time = time_of_year(rule, now)
        share = (time - WINTER) / _SNOWING if winter else time / _THAWING if rule.seasons else 1.0
        melts = rule.seasons or rule.ageing
        visit = _Visit(
            *self._constants, forest.draw(draws.COVER, now), self._period, winter, melts, rule.ageing, share
        )
        jobs = [(visit, patches[part], self._busy) for part in cubes.batches(len(patches), _PATCHES_A_JOB)]
        for rows in forest.land.each(_visit, jobs):
            forest.land.put(rows, rows[:, 3])


def _roles_of(rule: LandscapeRule) -> Array:
    kinds = np.zeros(KIND + 1, np.uint8)
    kinds[: len(rule.kinds)] = [_ROLES.get(name, _OTHER) for name in rule.kinds]
    codes = np.arange(CODES)
    roles, fallen = kinds[codes & KIND], codes & FALLEN != 0
    roles[fallen] = np.where(roles[fallen] == _SOIL, _POURED, _LITTER)
    roles[(codes & THIN != 0) & (roles == _WATER)] = _FILM
    roles[codes & ALIGHT != 0] = _OTHER
    return roles


@serial
def _visit(cells: HostCells, visit: _Visit, patches: Array, busy: Array) -> Array:
    """The changes in some patches, as (x, y, z, code). Those in which more may happen stay `busy`."""
    rows, count = np.empty((len(patches) * BRICK**2 * (2 + _DEEPEST_SETTLING), 4), np.int64), 0
    for n in range(len(patches)):
        front, left, waits = patches[n] // busy.shape[1], patches[n] % busy.shape[1], False
        top = cells.size[1] - 1
        while top >= 0 and not cells.table[brick_at(cells.size, BRICK * left, top, BRICK * front)]:
            top = (top & -BRICK) - 1
        for z in range(BRICK * front, min(BRICK * (front + 1), cells.size[2])):
            for x in range(BRICK * left, min(BRICK * (left + 1), cells.size[0])):
                y = over_ground(cells, x, top, z)
                while y >= 0 and (word_at(cells, x, y, z) >> OWNER_AT or not _stops(cells, visit, x, y, z)):
                    y -= 1
                if y >= 0:
                    count, more = _tend(cells, visit, x, y, z, rows, count)
                    waits |= more
        busy[front, left] = waits
    return rows[:count]


@inline
def _tend(
    cells: HostCells, visit: _Visit, x: int, y: int, z: int, rows: Array, count: int
) -> tuple[int, bool]:
    """Lists the changes at the top of one column's ground, and says whether any is waiting for its time."""
    top, above = _role(cells, visit, x, y, z), _role(cells, visit, x, y + 1, z)
    dry, mean, code = trait_of(cells, word_at(cells, x, y + 1, z)) & FREE != 0, 0, 0
    if dry and not visit.winter and top in (_SOIL, _BURNT):
        mean = (_SPREADING if _is_by_grass(cells, visit, x, y, z) else _SEEDING) * (
            _SCARRED if top == _BURNT else 1
        )
        code = grass_at(visit.shape, visit.tones, x, y, z)
    elif top == _LITTER and visit.ageing:
        mean = _ROTTING
    elif top == _MUD and dry and visit.ageing:
        mean, code = _DRYING, visit.soil
    elif _GRASS <= top <= _BURNT and above == _WATER:
        mean, code = _DROWNING, visit.mud
    rests = y == 0 or trait_of(cells, word_at(cells, x, y - 1, z)) & (BEARS | LIQUID) != 0
    if mean and _is_due(visit, x, z, mean) and (rests or top != _LITTER):
        count = put_row(rows, count, x, y, z, code)

    lies = visit.winter and dry and top not in (_SNOW, _FITTING)
    melts = visit.melts and top == _SNOW
    if lies or melts:
        # Snow comes first, and goes last, where it is highest.
        cold = (exposure(visit.shape, x, y, z) + hash_pair(x, z) % 128) / 384 if visit.share < 1 else 0.5
        if lies and cold > 1 - visit.share and rests and is_free(cells, x, y + 1, z):
            count = put_row(rows, count, x, y + 1, z, visit.snow)
        elif melts and (
            (y > 0 and not _stops(cells, visit, x, y - 1, z)) or (not visit.winter and cold < visit.share)
        ):
            count = put_row(rows, count, x, y, z, 0)
    if above == _FILM and _is_due(visit, x, z, _SOAKING) and not _is_by_pool(cells, visit, x, y, z):
        count = put_row(rows, count, x, y + 1, z, 0)
    if top == _POURED and _is_due(visit, x, z, _SETTLING):
        count = _settle(cells, visit, x, y, z, rows, count)
    return count, mean > 0 or lies or (melts and not visit.winter) or above == _FILM or top == _POURED


@inline
def _settle(cells: HostCells, visit: _Visit, x: int, y: int, z: int, rows: Array, count: int) -> int:
    """Poured soil, from the bottom up, where it rests on firm ground."""
    under = y - 1
    while _role(cells, visit, x, under, z) == _POURED:
        under -= 1
    word = word_at(cells, x, under, z)
    if under < 0 or (trait_of(cells, word) & BEARS and not word >> OWNER_AT):
        for level in range(under + 1, min(y, under + _DEEPEST_SETTLING) + 1):
            count = put_row(rows, count, x, level, z, visit.soil)
    return count


@inline
def _role(cells: HostCells, visit: _Visit, x: int, y: int, z: int) -> int:
    return visit.roles[np.uint64(word_at(cells, x, y, z) & CODE)]


@inline
def _stops(cells: HostCells, visit: _Visit, x: int, y: int, z: int) -> bool:
    """Whether snow can lie on a cell."""
    word = word_at(cells, x, y, z)
    return (trait_of(cells, word) & BEARS != 0) | (visit.roles[np.uint64(word & CODE)] == _SNOW)


@inline
def _is_due(visit: _Visit, x: int, z: int, mean: int) -> bool:
    """Whether its time has come, for something that takes so many generations in the mean."""
    return hash_pair(hash_pair(visit.salt, x), z) % mean < visit.period


@inline
def _is_by_grass(cells: HostCells, visit: _Visit, x: int, y: int, z: int) -> bool:
    for level in range(y - 1, y + 2):
        for way in range(1, 9, 2):
            if _role(cells, visit, x + way % 3 - 1, level, z + way // 3 - 1) == _GRASS:
                return True
    return False


@inline
def _is_by_pool(cells: HostCells, visit: _Visit, x: int, y: int, z: int) -> bool:
    for along in range(z - _WET_MARGIN, z + _WET_MARGIN + 1):
        for across in range(x - _WET_MARGIN, x + _WET_MARGIN + 1):
            if _role(cells, visit, across, y, along) == _WATER:
                return True
    return False
