"""How a unit gets to its goal: straight there, and along the shore where deep fluid is in the way."""

from collections.abc import Callable

from voxca.automata.creeper.pieces import Cell, Detour, Unit, on_map, squared_distance
from voxca.core.grid import Size

_HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_GOLDEN = 40503
"""0.618 in 65536ths. Its multiples spread a line's diagonal steps evenly."""


def walk(unit: Unit, is_deep: Callable[[Cell], bool], size: Size) -> None:
    """Moves one cell. `is_deep` is asked only about the goal, the unit's cell and those next to it."""
    if unit.goal is None or unit.goal == unit.cell:
        unit.goal = unit.detour = None
        return
    around = [(unit.cell[0] + dx, unit.cell[1] + dz) for dx, dz in _HEADINGS]
    deep = [on_map(cell, size) and is_deep(cell) for cell in around]
    free = [on_map(cell, size) and not flooded for cell, flooded in zip(around, deep, strict=True)]
    direct, distance = _heading(unit.cell, unit.goal), squared_distance(unit.cell, unit.goal)

    def first_free(start: int, turn: int) -> int:
        """In eighths of a circle from `start`."""
        return next(n for n in range(8) if free[(start + n * turn) % 8])

    detour = unit.detour
    if detour and (not any(deep) or (free[direct] and distance < detour.met_at)):
        detour = unit.detour = None
    if (free[direct] and not detour) or (is_deep(unit.cell) and not any(free)):
        unit.cell = around[direct]
    elif any(free) and (is_deep(unit.cell) or not is_deep(unit.goal)):  # or else it fights from the shore
        if detour is None:
            detour = unit.detour = Detour(
                direct, 1 if first_free(direct, 1) <= first_free(direct, -1) else -1, distance
            )
            start = direct
        else:
            start = detour.heading - 2 * detour.turn
        turned = first_free(start, detour.turn)
        heading = (start + turned * detour.turn) % 8
        if turned and not on_map(around[(heading - detour.turn) % 8], size):
            # The shore runs off the map, so try the other way round.
            detour.heading, detour.turn = (detour.heading + 4) % 8, -1 if detour.turn == 1 else 1
        else:
            unit.cell, detour.heading = around[heading], heading


def _heading(start: Cell, goal: Cell) -> int:
    dx, dz = goal[0] - start[0], goal[1] - start[1]
    longer = max(abs(dx), abs(dz))
    x, z = ((1 if d > 0 else -1) * (longer * _GOLDEN % 65536 * longer < abs(d) * 65536) for d in (dx, dz))
    return _HEADINGS.index((x, z))
