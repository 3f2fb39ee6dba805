"""A growth rule as its file gives it, and the numbers that the engine takes from it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from voxca.automata.growth import editing
from voxca.automata.growth.channels import Cell, Channel, ChannelTable
from voxca.automata.growth.kernels import AXES, MAX_TAPS, Axis, Kernel, expand
from voxca.automata.growth.scene import GrowthScene, Planting
from voxca.automata.growth.taps import Pass, Tap
from voxca.core.errors import unknown
from voxca.core.grid import Array, Box, Point, Size
from voxca.core.look import Look, Palette
from voxca.core.rule import Rule, RuleError

AIR_COLOUR = "#dfeaf2"
CLASSIC_COLOURS = {"air": AIR_COLOUR, "flesh": "#d9b27c", "leaf": "#5a9636", "bark": "#6b4c33"}
CLASSIC_AIR = 250


class GrowthRule(Rule):
    family: Literal["growth"] = "growth"
    scene: GrowthScene = GrowthScene()
    separable: bool = False
    """Three passes a generation, along x, y and z. The bias belongs to the last."""
    luck: Literal["grid", "seedling"] = "grid"
    """What luck is fixed to. Fixed to the seedling, a tree is the same in a grid of any size."""
    planted: Cell | None = Field(None, alias="seedling")
    empty: Cell = Field({}, alias="background")
    channels: tuple[Channel, ...]
    kernels: tuple[Kernel, ...] = ()

    @model_validator(mode="after")
    def _expands(self) -> Self:
        _ = self.passes, self.seedling, self.background, self._seedlings()
        for name in self.type_names:
            self.brush(name)
        return self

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
        """In channels and kernels, a key that does nothing is left out."""
        rows = {"channels", "kernels"}
        dump = partial(self.model_dump, mode="json", by_alias=True, exclude_none=True)
        return dump(exclude=rows) | dump(include=rows, exclude_defaults=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        for cached in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[cached]
        return copy

    # Channels

    @cached_property
    def _table(self) -> ChannelTable:
        return ChannelTable(self.channels)

    @property
    def channel_names(self) -> tuple[str, ...]:
        """The visible channels, air first, and then the hidden ones."""
        return self._table.names

    @cached_property
    def type_names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.channels if channel.visible)

    @cached_property
    def palette(self) -> Palette:
        visible = (channel for channel in self.channels if channel.visible)
        return tuple(Look(c.colour or AIR_COLOUR, texture=c.texture, roughness=c.roughness) for c in visible)

    def brush(self, type_name: str) -> tuple[int, ...]:
        """The value of every channel in a painted cell. Air's brush is the eraser."""
        if type_name not in self.type_names:
            raise unknown("type", type_name, self.type_names)
        number = self._table.slots[self.type_names.index(type_name)].declared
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
        taps: dict[Axis | None, list[Tap]] = {axis: [] for axis in self._axes}
        for number, kernel in enumerate(self.kernels):
            if kernel.axis not in taps:
                remedy = 'say pass = "x", "y" or "z"' if self.separable else "add separable = true at the top"
                raise RuleError(
                    ("kernels", number, "pass"), f"a separable rule, and no other, names passes; {remedy}"
                )
            room = MAX_TAPS - sum(map(len, taps.values()))
            for placed in expand(kernel, self._table, ("kernels", number), room):
                taps[kernel.axis].append(placed.tap)
        bias = list(self._table.bias)
        return tuple(
            Pass.ordered(bias if axis == self._axes[-1] else [0.0] * len(bias), taps[axis]) for axis in taps
        )

    def with_tap(self, pass_index: int, old: Tap | None, new: Tap | None, symmetric: bool = False) -> Self:
        """Adds, changes or removes a tap; if `symmetric`, for all four headings."""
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

    def plantings(self, size: Size, seed: int) -> list[Planting]:
        """What the opening scene writes over the background."""
        return self.scene.plantings(size, seed, self._seedlings())

    def luck_shift(self, size: Size) -> Point:
        """What is added to a cell's position before its luck is hashed."""
        return (-(size[0] // 2), 0, -(size[2] // 2)) if self.luck == "seedling" else (0, 0, 0)

    def subject(self, size: Size) -> Box:
        return self.scene.subject(size)

    def _seedlings(self) -> list[tuple[int, ...]]:
        mix = enumerate(self.scene.mix or ())
        return [self._table.values(cell, ("scene", "mix", number)) for number, cell in mix] or [self.seedling]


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
