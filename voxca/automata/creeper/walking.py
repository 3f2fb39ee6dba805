"""How units walk: by a route round walls, along the shore of deep fluid, and round each other."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from voxca.automata.creeper.ground import Ground
from voxca.automata.creeper.pieces import Detour, Spot, Unit, disc, number, on_map, spacing, squared_distance
from voxca.automata.creeper.steps import HEADINGS, can_climb, limits, towards
from voxca.automata.creeper.words import FLUID_MASK, TERRAIN_SHIFT, terrain_of
from voxca.core.grid import Array

_PATIENCE = 4
"""A unit that others have held up for this many times its spacing, in steps, squeezes past them."""


class March:
    """One turn's walking. It fetches only the cells that the units may need."""

    def __init__(self, units: list[Unit], ground: Ground, wading: int) -> None:
        self._units, self._ground, self._wading, self._size = units, ground, wading, ground.size
        self._limits, self._spacing = limits(ground.size[1]), spacing(ground.size)
        self._words: dict[int, int] = {}

    def run(self, strides: int) -> None:
        walkers = [unit for unit in self._units if unit.goal]
        for unit in walkers:
            if unit.route is None:
                self._plan(unit)
        near = [disc(unit.cell, 3 * strides // 2 + 1, self._size) for unit in walkers]
        self._fetch(np.concatenate([*near, [number(_next_stop(unit), self._size) for unit in walkers]]))
        for _ in range(strides):
            for unit in walkers:
                if unit.goal and unit.route is not None:
                    self._stride(unit)

    def _plan(self, unit: Unit) -> None:
        """Only the terrain counts here. A goal that cannot be reached becomes the nearest that can."""
        assert unit.goal is not None
        line = [unit.cell]
        while line[-1] != unit.goal:
            line.append(_beside(line[-1], _heading(line[-1], unit.goal)))
        moves = list(pairwise(line))
        self._fetch(
            np.array([number(cell, self._size) for move in moves for cell in _square(*move)], np.int64)
        )
        unit.route, unit.detour = [], None
        if not all(self._passable(*move) for move in moves):
            from voxca.automata.creeper.routes import route

            taken = [other.goal or other.cell for other in self._units if other is not unit]
            *unit.route, unit.goal = route(self._terrain, unit.cell, unit.goal, taken, self._size)

    def _stride(self, unit: Unit) -> None:
        if _arrived(unit):
            return
        stop = _next_stop(unit)
        around = [_beside(unit.cell, heading) for heading in range(8)]
        passable = [self._passable(unit.cell, cell) for cell in around]
        deep = [can and self._is_deep(cell) for can, cell in zip(passable, around, strict=True)]
        free = [can and not flooded for can, flooded in zip(passable, deep, strict=True)]
        heading = self._past_fluid(unit, stop, free, any(deep))
        if heading is not None and (heading := self._past_units(unit, heading, free)) is not None:
            if unit.detour:
                unit.detour.heading = heading
            for other in self._units:
                if other.cell == around[heading]:  # in a passage, two can only change places
                    other.cell, other.goal = unit.cell, other.goal or other.cell
            unit.cell = around[heading]
            _arrived(unit)

    def _past_fluid(self, unit: Unit, stop: Spot, free: list[bool], on_shore: bool) -> int | None:
        """The heading to take: straight on, or along the shore until the way is clear. None is to wait."""
        direct, distance = _heading(unit.cell, stop), squared_distance(unit.cell, stop)

        def first_free(start: int, turn: int) -> int:
            """In eighths of a circle from `start`."""
            return next(n for n in range(8) if free[(start + n * turn) % 8])

        detour, submerged = unit.detour, self._is_deep(unit.cell)
        if detour and (not on_shore or (free[direct] and distance < detour.met_at)):
            detour = unit.detour = None
        if not detour and not self._passable(unit.cell, _beside(unit.cell, direct)):
            unit.route = None  # a wall has been built, or the unit was turned off its line
            return None
        if submerged and not any(free):
            unit.detour = None
            return None if detour else direct
        if free[direct] and not detour:
            return direct
        if not any(free) or (self._is_deep(stop) and not submerged):
            unit.detour = None
            return None  # it fights from the shore
        if detour is None:
            turn: Literal[-1, 1] = 1 if first_free(direct, 1) <= first_free(direct, -1) else -1
            detour = unit.detour = Detour(direct, turn, distance)
            start = direct
        else:
            start = detour.heading - 2 * detour.turn
        turned = first_free(start, detour.turn)
        heading = (start + turned * detour.turn) % 8
        if turned and not self._passable(unit.cell, _beside(unit.cell, heading - detour.turn)):
            # The shore runs into a wall or off the map, so try the other way round.
            detour.heading, detour.turn = (detour.heading + 4) % 8, -1 if detour.turn == 1 else 1
            return None
        return heading

    def _past_units(self, unit: Unit, heading: int, free: list[bool]) -> int | None:
        """The heading itself, or a step to one side that keeps the spacing. None is to wait."""
        assert unit.goal is not None
        if (other := self._crowded_by(unit, heading)) is None:
            unit.held_up = max(unit.held_up - 1, 0)
            return heading
        patience = _PATIENCE * self._spacing
        unit.held_up = min(unit.held_up + 2, patience)
        if not other.goal and not unit.route and squared_distance(other.cell, unit.goal) < self._spacing**2:
            unit.order(None)  # the place has been taken, so this is as near as it gets
            return None
        fighting = unit.target and self._is_deep(_next_stop(unit))
        if unit.held_up == patience and not fighting and self._can_squeeze(unit, _beside(unit.cell, heading)):
            return heading
        (dx, dz), (x, z) = HEADINGS[heading], unit.cell
        away = -1 if dx * (other.cell[1] - z) > dz * (other.cell[0] - x) else 1
        asides = ((heading + eighths * away) % 8 for eighths in (1, 2))
        return next((aside for aside in asides if free[aside] and not self._crowded_by(unit, aside)), None)

    def _can_squeeze(self, unit: Unit, cell: Spot) -> bool:
        """Whether the cell is empty, or the unit there loses nothing by changing places."""
        for other in self._units:
            if other.cell == cell and other.goal:
                stop = _next_stop(other)
                return squared_distance(unit.cell, stop) <= squared_distance(cell, stop)
        return True

    def _crowded_by(self, unit: Unit, heading: int) -> Unit | None:
        """A unit that this step would bring it too close to."""
        cell, limit = _beside(unit.cell, heading), self._spacing**2
        for other in self._units:
            distance = squared_distance(cell, other.cell)
            if other is not unit and distance < limit and distance < squared_distance(unit.cell, other.cell):
                return other
        return None

    def _passable(self, start: Spot, end: Spot) -> bool:
        """Whether the terrain allows a step. A diagonal one may not cut a corner."""
        if not on_map(end, self._size):
            return False
        own, *others = (self._word(cell) >> TERRAIN_SHIFT for cell in _square(start, end))
        return can_climb(own, max(others), *self._limits)

    def _is_deep(self, cell: Spot) -> bool:
        return self._word(cell) & FLUID_MASK > self._wading

    def _word(self, cell: Spot) -> int:
        if (key := number(cell, self._size)) not in self._words:
            self._fetch(np.array([key]))
        return self._words[key]

    def _fetch(self, numbers: Array) -> None:
        self._words.update(zip(numbers.tolist(), self._ground.take(numbers).tolist(), strict=True))

    @cached_property
    def _terrain(self) -> Array:
        return self._ground.extract(terrain_of, np.uint8)


def _arrived(unit: Unit) -> bool:
    """Ticks off the corner or the goal that the unit stands on."""
    while unit.route and unit.route[0] == unit.cell:
        unit.route, unit.detour = unit.route[1:], None
    if unit.cell == unit.goal:
        unit.order(None)
    return unit.goal is None


def _next_stop(unit: Unit) -> Spot:
    assert unit.goal is not None
    return unit.route[0] if unit.route else unit.goal


def _heading(start: Spot, end: Spot) -> int:
    return HEADINGS.index(towards(end[0] - start[0], end[1] - start[1]))


def _beside(cell: Spot, heading: int) -> Spot:
    dx, dz = HEADINGS[heading % 8]
    return cell[0] + dx, cell[1] + dz


def _square(start: Spot, end: Spot) -> Iterable[Spot]:
    """The cells that a step touches, the start first."""
    return start, end, (start[0], end[1]), (end[0], start[1])
