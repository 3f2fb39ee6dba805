"""A growth rule as its file gives it, and the passes of taps that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from voxca.automata.growth import editing, mould
from voxca.automata.growth.channels import Cell, Channel, ChannelTable
from voxca.automata.growth.formulas import Dials, Formulas, named_values
from voxca.automata.growth.kernels import AXES, MAX_TAPS, Axis, Kernel
from voxca.automata.growth.scene import GrowthScene
from voxca.automata.growth.steering import Steering, steering_pass
from voxca.automata.growth.taps import Pass, Tap
from voxca.core.errors import unknown
from voxca.core.grid import Array, Box, Point, Size
from voxca.core.look import AIR_COLOUR, Palette
from voxca.core.rule import Data, Dial, Rule, RuleError, validated

CLASSIC_COLOURS = {"air": AIR_COLOUR, "flesh": "#d9b27c", "leaf": "#5a9636", "bark": "#6b4c33"}
CLASSIC_AIR = 250
_LEFT_OUT_IF_EMPTY = ("dials", "formulas", "steering")


class _Named(Data):
    """The keys of a rule that are read first, since the expressions in the others use them."""

    dials: Dials = Field({})
    formulas: Formulas = Field({})


@dataclass(frozen=True)
class _Text:
    """A rule's file. It has no part in whether two rules are equal."""

    text: str | None = field(default=None, compare=False)


class GrowthRule(Rule):
    family: Literal["growth"] = "growth"
    declared: Dials = Field({}, alias="dials")
    formulas: Formulas = Field({})
    """Named expressions, for other expressions to use."""
    scene: GrowthScene = GrowthScene()
    separable: bool = False
    """Three passes a generation, along x, y and z. The bias belongs to the last."""
    luck: Literal["grid", "seedling"] = "grid"
    """What luck is fixed to. Fixed to the seedling, a tree is the same in a grid of any size."""
    falls: bool = False
    """Whether a piece that the eraser cuts off from the ground goes too."""
    planted: Cell | None = Field(None, alias="seedling")
    empty: Cell = Field({}, alias="background")
    channels: tuple[Channel, ...]
    kernels: tuple[Kernel, ...] = ()
    steering: tuple[Steering, ...] = ()
    _file: _Text = PrivateAttr(_Text())

    @model_validator(mode="after")
    def _expands(self) -> Self:
        _ = self.passes, self.seedling, self.background, self._seedlings()
        for name in self.type_names:
            self.brush(name)
        if self.scene.mould is not None and mould.CHANNEL not in self.channel_names:
            raise RuleError(
                ("scene", "mould"), f"it needs a channel '{mould.CHANNEL}'; add one, or remove this"
            )
        return self

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        return validated(cls, data, _values_of(data))

    @classmethod
    def classic(cls, kernels: Sequence[Array]) -> Self:
        """The rule of a classic file: one array [write, read, z, y, x], or three for a separable rule."""
        separable = len(kernels) > 1
        names = list(CLASSIC_COLOURS)
        tables = [
            {"write": names[write], "read": names[read], "pass": axis if separable else None, "taps": taps}
            for axis, array in zip(AXES, kernels, strict=False)
            for write, read in np.ndindex(array.shape[:2])
            if (taps := _classic_taps(array[write, read]))
        ]
        return cls.parse(
            {
                "scene": {"size": (64, 64, 64), "layout": "trunk"},
                "separable": separable,
                "background": {"air": CLASSIC_AIR},
                "channels": [{"name": name, "colour": colour} for name, colour in CLASSIC_COLOURS.items()],
                "kernels": tables,
            }
        )

    def plain(self) -> dict[str, Any]:
        """Expressions stay as written. In channels and kernels, a key that does nothing is left out."""
        return {
            key: value for key, value in super().plain().items() if value or key not in _LEFT_OUT_IF_EMPTY
        }

    def edited(self, **changes: Any) -> Self:
        rule = super().edited(**changes)
        rule._file = self._file
        return rule

    def _with_dials(self, dials: dict[str, Any]) -> Self:
        """A kernel that uses no name whose value has changed is kept as it is."""
        plain, uses = self._written
        data = plain | {"dials": dials}
        values = _values_of(data)
        changed = {name for name, value in values.items() if value != self._values[name]}
        kernels = zip(self.kernels, plain["kernels"], uses, strict=True)
        data["kernels"] = [written if used & changed else kernel for kernel, written, used in kernels]
        rule = validated(type(self), data, values)
        rule._file = self._file
        vars(rule).update(_written=self._written, _values=values)
        return rule

    @cached_property
    def _written(self) -> tuple[dict[str, Any], list[set[str]]]:
        """The plain data, and the names that each kernel uses. A drag passes these on."""
        return self.plain(), [kernel.names_used() for kernel in self.kernels]

    @cached_property
    def _values(self) -> dict[str, float]:
        return named_values({name: dial.value for name, dial in self.declared.items()}, self.formulas)

    def read_from(self, text: str) -> Self:
        self._file = _Text(text)
        return self

    @property
    def text(self) -> str | None:
        return self._file.text

    @property
    def dials(self) -> dict[str, Dial]:
        return dict(self.declared)

    # Channels

    @cached_property
    def _table(self) -> ChannelTable:
        return ChannelTable(self.channels)

    @property
    def channel_names(self) -> tuple[str, ...]:
        """The visible channels, air first, and then the hidden ones."""
        return self._table.names

    @cached_property
    def visible(self) -> tuple[Channel, ...]:
        """The channel of each type."""
        return tuple(channel for channel in self.channels if channel.visible)

    @cached_property
    def type_names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.visible)

    @cached_property
    def palette(self) -> Palette:
        return tuple(channel.look for channel in self.visible)

    @cached_property
    def type_materials(self) -> tuple[str, ...]:
        return ("air", *(channel.made_of for channel in self.visible[1:]))

    @property
    def blocks(self) -> tuple[str | None, ...]:
        """For each type, the Minecraft block that the rule names."""
        return tuple(channel.block for channel in self.visible)

    def with_colour(self, type_name: str, colour: str) -> Self:
        """Gives a type another colour. Its tones move with it."""
        if type_name not in self.type_names[1:]:
            raise unknown("type", type_name, self.type_names[1:])
        return self.edited(channels=[editing.recoloured(each, type_name, colour) for each in self.channels])

    def with_channel(self, name: str, **keys: Any) -> Self:
        """Adds a channel, with the keys of a rule file."""
        return self.edited(channels=[*self.plain()["channels"], {"name": name, **keys}])

    def brush(self, type_name: str) -> tuple[int, ...]:
        """The value of every channel in a painted cell. Air's brush is the eraser."""
        if type_name not in self.type_names:
            raise unknown("type", type_name, self.type_names)
        number = self._table.origins[self.type_names.index(type_name)].declared
        cell, path = self.channels[number].brush, ("channels", number, "brush")
        values = self._table.values({type_name: 255} if cell is None else cell, path)
        winner = self.type_names[values.index(max(values[: len(self.type_names)]))]
        if winner != type_name:
            raise RuleError(
                path, f"this brush paints {winner}; make {type_name} its heaviest visible channel"
            )
        return values

    # Taps

    @property
    def _axes(self) -> tuple[Axis | None, ...]:
        return AXES if self.separable else (None,)

    @cached_property
    def passes(self) -> tuple[Pass, ...]:
        """The sums, and then the steering if any tip would slide."""
        sliding = steering_pass(self.steering, self._table)
        return self.sums if sliding is None else (*self.sums, sliding)

    @cached_property
    def sums(self) -> tuple[Pass, ...]:
        """The passes that the kernels make."""
        taps: dict[Axis | None, list[Tap]] = {axis: [] for axis in self._axes}
        room = MAX_TAPS
        for number, kernel in enumerate(self.kernels):
            if kernel.axis not in taps:
                remedy = 'say pass = "x", "y" or "z"' if self.separable else "add separable = true at the top"
                raise RuleError(
                    ("kernels", number, "pass"), f"a separable rule, and no other, names passes; {remedy}"
                )
            made = kernel.expanded(self._table, ("kernels", number), room)
            taps[kernel.axis] += made
            room -= len(made)
        bias = list(self._table.bias)
        return tuple(
            Pass.ordered(bias if axis == self._axes[-1] else [0.0] * len(bias), taps[axis]) for axis in taps
        )

    def with_tap(self, pass_index: int, old: Tap | None, new: Tap | None, symmetric: bool = False) -> Self:
        """Adds, changes or removes a tap of one of `sums`; if `symmetric`, for all four headings."""
        axis = self._axes[pass_index]
        kernels = editing.with_tap(self.kernels, self._table, axis, old, new, symmetric)
        return self._with(kernels=kernels)

    def with_bias(self, channel: int, value: float, symmetric: bool = False) -> Self:
        """Sets the bias of one of `channel_names`; if `symmetric`, for all of its headings."""
        return self._with(channels=editing.with_bias(self._table, channel, value, symmetric))

    def _with(self, **changes: Any) -> Self:
        rule = self.model_copy(update=changes)
        _ = rule.passes
        return rule

    # The scene

    @property
    def seedling(self) -> tuple[int, ...]:
        """The cell that planting writes. Left out, it is a painted cell of the first type after air."""
        if self.planted is None:
            return self.brush(self.type_names[1])
        return self._table.values(self.planted, ("seedling",))

    @property
    def background(self) -> tuple[int, ...]:
        return self._table.values(self.empty, ("background",))

    def seedlings(self, size: Size, seed: int) -> list[tuple[Array, tuple[int, ...]]]:
        """What the opening scene writes over the background: cells [n, (x, y, z)], and their values."""
        kinds = self._seedlings()
        return list(zip(self.scene.sites(size, seed, len(kinds)), kinds, strict=True))

    def luck_shift(self, size: Size) -> Point:
        """What is added to a cell's position before its luck is hashed.

        Once a dial is turned, luck fixed to the grid is that of the grid which the rule had before.
        """
        if self.luck == "seedling":
            width = depth = 0
        elif any(dial.value != dial.default for dial in self.declared.values()):
            width, _, depth = self._default_size
        else:
            width, _, depth = size
        return width // 2 - size[0] // 2, 0, depth // 2 - size[2] // 2

    @cached_property
    def _default_size(self) -> Size:
        names = named_values({name: dial.default for name, dial in self.declared.items()}, self.formulas)
        return validated(GrowthScene, self.scene.model_dump(), names).size

    def subject(self, size: Size) -> Box:
        return self.scene.subject(size)

    def _seedlings(self) -> list[tuple[int, ...]]:
        mix = enumerate(self.scene.mix or ())
        return [self._table.values(cell, ("scene", "mix", number)) for number, cell in mix] or [self.seedling]


def _values_of(data: dict[str, Any]) -> dict[str, float]:
    """Of the dials and the formulas in a rule's plain data."""
    named = validated(_Named, {key: data[key] for key in _Named.model_fields if key in data})
    return named_values({name: dial.value for name, dial in named.dials.items()}, named.formulas)


def _classic_taps(kernel: Array) -> list[dict[str, Any]]:
    depth, height, width = kernel.shape
    return [
        {"from": (x - width // 2, y - height // 2, z - depth // 2), "weight": _decimal(kernel[z, y, x])}
        for z, y, x in np.argwhere(kernel).tolist()
    ]


def _decimal(weight: float) -> float:
    """A number that is short to write, and is this float32 when read back."""
    single = np.float32(weight)
    short = float(str(single))
    return short if np.float32(short) == single else float(single)
