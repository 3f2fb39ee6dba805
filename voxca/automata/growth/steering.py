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
_HERE = (0, 0, 0)

Strength = Annotated[float, Field(ge=-16, le=16), *NUMBER]


class Steering(Row):
    """Some channels, and what makes them slide. Channels that are steered alike stay together."""

    channels: Annotated[tuple[str, ...], Field(min_length=1)]
    pull: tuple[Strength, Strength, Strength] = (0.0, 0.0, 0.0)
    """Its length is the chance of a slide."""
    gnarl: Strength = 0.0
    """The strength of a pull that varies smoothly from place to place."""
    wavelength: Annotated[float, Field(ge=2, le=_WAVE), *NUMBER] = 12.0
    avoid: str | None = None
    """A channel whose higher values the tips are pushed away from."""
    push: Strength = 1.0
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
                pulls[tip] = pull
                taps += _sliding(tip, trail)
    if not any(pull.x or pull.y or pull.z or pull.gnarl or pull.push for pull in pulls.values()):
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
    x, y, z, gnarl, push = (
        round(_FULL_PULL * each) for each in (*steering.pull, steering.gnarl, steering.push)
    )
    pull = Pull(x, y, z, gnarl, round(_WAVE / steering.wavelength))
    if steering.avoid is None:
        return pull
    obstacle, *others = table.indices(steering.avoid, ("steering", number, "avoid"))
    if others:
        raise RuleError(("steering", number, "avoid"), "this is four channels; name one that is not headed")
    return pull._replace(push=push, obstacle=obstacle)
