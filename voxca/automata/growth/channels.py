"""The channels of a growth rule, and the four headings that a headed channel stands for."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, field_serializer, field_validator

from voxca.automata.growth.formulas import NUMBER, WHOLE, DialledColour, Fraction, Row
from voxca.automata.growth.taps import MAX_CHANNELS, MAX_WEIGHT
from voxca.automata.growth.tones import Tones
from voxca.core.errors import suggestion
from voxca.core.grid import Point
from voxca.core.look import AIR_COLOUR, Look, Texture
from voxca.core.rule import Block, KeyPath, RuleError

HEADINGS = ("east", "south", "west", "north")
"""+x, +z, -x and -z: each is a quarter turn to the right of the one before, seen from above."""

_LEAF_TRANSLUCENCY = 0.4
_FOLIAGE = ("leaf", "leaves", "needle", "frond", "blossom", "flower", "fruit")
"""With no material declared, a type is leaf if its name holds one of these."""

Weight = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT), *NUMBER]
Cell = dict[str, Annotated[int, Field(ge=0, le=255), *WHOLE]]
"""The values of a cell by channel name. A channel that is left out is 0."""


def turned(offset: Point, quarters: int) -> Point:
    x, y, z = offset
    return ((x, y, z), (-z, y, x), (-x, y, -z), (z, y, -x))[quarters % 4]


class Channel(Row):
    name: str
    colour: DialledColour | None = None
    tones: Tones | None = None
    texture: Texture = "grain"
    roughness: Fraction = 0.1
    material: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,31}$")] | None = None
    block: Block | None = None
    """The Minecraft block that it is exported as."""
    hidden: bool = False
    headed: bool = False
    """Stands for four hidden channels, one for each heading."""
    keep: Literal["sum", "max"] = "sum"
    """With `max`, only the largest term counts, beside the bias and the taps of negative weight."""
    bias: tuple[Weight, ...] = (0.0,)
    """One number, or for a headed channel one for each heading."""
    brush: Cell | None = None
    """What painting this type writes."""

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not name.replace("-", "_").isidentifier() or len(name) > 32:
            raise ValueError(f"{name!r:.40} is not a name; use up to 32 letters, digits, - and _")
        return name

    @field_validator("bias", mode="before")
    @classmethod
    def _one_or_four(cls, bias: object) -> object:
        return bias if isinstance(bias, list | tuple) else (bias,)

    @field_serializer("bias", mode="wrap")
    def _unlisted(self, bias: tuple[float, ...], dump: Any) -> Any:
        return dump(bias)[0] if len(bias) == 1 else dump(bias)

    @property
    def made_of(self) -> str:
        return self.material or ("leaf" if any(word in self.name for word in _FOLIAGE) else "wood")

    @property
    def look(self) -> Look:
        translucency = _LEAF_TRANSLUCENCY if self.made_of == "leaf" else 0.0
        colour, roughness = str(self.colour or AIR_COLOUR), float(self.roughness)
        return Look(colour, texture=self.texture, roughness=roughness, translucency=translucency)

    @property
    def visible(self) -> bool:
        return not (self.hidden or self.headed)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}_{heading}" for heading in HEADINGS) if self.headed else (self.name,)

    @property
    def biases(self) -> tuple[float, ...]:
        return self.bias * (len(self.names) // len(self.bias))


class Origin(NamedTuple):
    """Of one channel of the state: where it is declared, and which heading of that declaration it is."""

    declared: int
    heading: int


class ChannelTable:
    """Numbers the declared channels, the visible ones first, and looks them up by name."""

    def __init__(self, channels: tuple[Channel, ...]) -> None:
        _check(channels)
        order = sorted(range(len(channels)), key=lambda i: not channels[i].visible)
        self.channels = channels
        self.origins = tuple(Origin(i, heading) for i in order for heading in range(len(channels[i].names)))
        self.names = tuple(channels[i].names[heading] for i, heading in self.origins)
        self.bias = tuple(float(channels[i].biases[heading]) for i, heading in self.origins)
        self.keeps_max = tuple(channels[i].keep == "max" for i, _ in self.origins)
        self._indices = {name: (index,) for index, name in enumerate(self.names)} | {
            channel.name: tuple(map(self.names.index, channel.names)) for channel in channels
        }

    def indices(self, name: str, path: KeyPath) -> tuple[int, ...]:
        """The four channels of a headed name, or the one channel of any other."""
        if name not in self._indices:
            raise RuleError(path, f"unknown channel {name!r:.40}; {suggestion(name, self._indices)}")
        return self._indices[name]

    def turned(self, index: int, quarters: int) -> int:
        declared, heading = self.origins[index]
        return index - heading + (heading + quarters) % 4 if self.channels[declared].headed else index

    def values(self, cell: Cell, path: KeyPath) -> tuple[int, ...]:
        given = {
            index: int(value) for name, value in cell.items() for index in self.indices(name, (*path, name))
        }
        return tuple(given.get(index, 0) for index in range(len(self.names)))


def _check(channels: tuple[Channel, ...]) -> None:
    count = sum(len(channel.names) for channel in channels)
    if count > MAX_CHANNELS:
        cause = f"there are {count} channels, a headed one counting as four; use {MAX_CHANNELS} at most"
        raise RuleError(("channels",), cause)
    if not channels or not channels[0].visible or sum(channel.visible for channel in channels) < 2:
        raise RuleError(("channels",), "list the empty type, air, first, then at least one with a colour")
    for number, channel in enumerate(channels):
        for key, cause in _faults(channel, channels[:number]):
            raise RuleError(("channels", number, key), cause)


def _faults(channel: Channel, earlier: tuple[Channel, ...]) -> Iterator[tuple[str, str]]:
    taken = {name for other in earlier for name in (other.name, *other.names)}
    for name in sorted(taken & {channel.name, *channel.names}):
        yield "name", f"there is already a channel '{name}'; rename one"
    if len(channel.bias) not in (1, len(channel.names)):
        yield "bias", "give one number, or four for a headed channel"
    if channel.visible and earlier and channel.colour is None:
        yield "colour", f"'{channel.name}' needs a colour, or hidden = true"
    if channel.tones is not None and not (channel.visible and earlier):
        yield "tones", f"'{channel.name}' is never drawn; remove its tones"
    if not channel.visible and channel.brush is not None:
        yield "brush", "a hidden channel cannot be painted; remove its brush"
