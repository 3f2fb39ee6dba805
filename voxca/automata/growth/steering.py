"""Steering: after the sums, tips slide by one cell along a pull. It is one more pass of taps."""

from typing import Annotated

from pydantic import Field

from voxca.automata.growth.channels import Cell, ChannelTable
from voxca.automata.growth.formulas import NUMBER, Row
from voxca.automata.growth.taps import SLIDES, Gate, Pass, Pull, Tap
from voxca.core.rule import RuleError

_FULL_PULL = 256
_WAVE = 4096
"""A pull's frequency counts the waves in this many cells."""
_STRIDE = 107
"""Of a tip's value in its draw. It is unrelated to the beat's, so that slides do not follow moves."""
_HERE = (0, 0, 0)

Strength = Annotated[float, Field(ge=-16, le=16), *NUMBER]


class Steering(Row):
    """Some channels, and what makes them slide."""

    channels: Annotated[tuple[str, ...], Field(min_length=1)]
    pull: tuple[Strength, Strength, Strength] = (0.0, 0.0, 0.0)
    """Its length is the chance of a slide."""
    gnarl: tuple[Strength, Strength, Strength] = (0.0, 0.0, 0.0)
    """Along each axis, the strength of a pull that varies from place to place. It turns with a heading."""
    wavelength: Annotated[float, Field(ge=2, le=_WAVE), *NUMBER] = 12.0
    avoid: str | None = None
    """A channel whose higher values the tips are pushed away from."""
    push: Strength = 1.0
    together: bool = False
    """Tips that share a cell slide as one, whatever their values."""
    trail: Cell = Field({})
    """What a tip leaves in the cell that it slides out of, so that its wood has no gap."""


def steering_pass(steering: tuple[Steering, ...], table: ChannelTable) -> Pass | None:
    """None if nothing would slide."""
    count = len(table.names)
    pulls: dict[int, Pull] = {}
    taps = []
    for number, each in enumerate(steering):
        path = ("steering", number)
        pull, trail = _pull(each, table, number), table.values(each.trail, (*path, "trail"))
        for name in each.channels:
            for tip in table.indices(name, (*path, "channels")):
                if tip in pulls:
                    raise RuleError((*path, "channels"), f"'{name}' is steered twice; list it once")
                sideways = table.origins[tip].heading % 2
                pulls[tip] = pull._replace(gnarl=pull.gnarl_z, gnarl_z=pull.gnarl) if sideways else pull
                taps += _sliding(tip, trail)
    if not any(any((p.x, p.y, p.z, p.gnarl, p.gnarl_y, p.gnarl_z, p.push)) for p in pulls.values()):
        return None
    taps += [
        Tap(channel, channel, _HERE, 1.0, competes=True) for channel in range(count) if channel not in pulls
    ]
    return Pass.ordered([0.0] * count, taps, tuple(pulls.get(channel, Pull()) for channel in range(count)))


def _sliding(tip: int, trail: tuple[int, ...]) -> list[Tap]:
    moves = [Tap(tip, tip, (-x, -y, -z), 1.0, n, n + 1, competes=True) for n, (x, y, z) in enumerate(SLIDES)]
    left = [(channel, Gate(float(value))) for channel, value in enumerate(trail) if value]
    return moves + [Tap(channel, tip, _HERE, 0.0, 1, len(SLIDES), gate, True) for channel, gate in left]


def _pull(steering: Steering, table: ChannelTable, number: int) -> Pull:
    x, y, z, gnarl_x, gnarl_y, gnarl_z, push = (
        round(_FULL_PULL * each) for each in (*steering.pull, *steering.gnarl, steering.push)
    )
    frequency, stride = round(_WAVE / steering.wavelength), 0 if steering.together else _STRIDE
    pull = Pull(x, y, z, gnarl_x, frequency, gnarl_y=gnarl_y, gnarl_z=gnarl_z, stride=stride)
    if steering.avoid is None:
        return pull
    obstacle, *others = table.indices(steering.avoid, ("steering", number, "avoid"))
    if others:
        raise RuleError(("steering", number, "avoid"), "this is four channels; name one that is not headed")
    return pull._replace(push=push, obstacle=obstacle)
