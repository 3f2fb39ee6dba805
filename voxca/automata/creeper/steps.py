"""Single steps over the terrain. The route finder compiles these, so they use only plain numbers."""

from voxca.automata.creeper.words import MAX_TERRAIN, terrace_height

HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_GOLDEN = 40503
"""0.618 in 65536ths. Its multiples spread a line's diagonal steps evenly."""
_CLIMB = 4
"""The most terraces that a unit climbs in one step."""


def limits(world_height: int) -> tuple[int, int]:
    """The height of a wall, and the most that a unit can climb."""
    return min(world_height, MAX_TERRAIN), _CLIMB * terrace_height(world_height)


def can_climb(start: int, end: int, wall: int, climb: int) -> bool:
    """Between two heights. A unit can always step down, so it is never trapped on a wall."""
    return end <= start or (end < wall and end <= start + climb)


def towards(dx: int, dz: int) -> tuple[int, int]:
    """The next step along a straight line to a cell that is this far away."""
    longer = max(abs(dx), abs(dz))
    threshold = longer * _GOLDEN % 65536 * longer
    x = (1 if dx > 0 else -1) if threshold < abs(dx) * 65536 else 0
    z = (1 if dz > 0 else -1) if threshold < abs(dz) * 65536 else 0
    return x, z
