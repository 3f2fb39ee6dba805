"""The units and emitters on a map, and the account of the fluid that has come and gone."""

import dataclasses
import functools
import math
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from voxca.automata.creeper.rule import MAX_PIECES
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size

Spot = tuple[int, int]
"""A cell of the map, (x, z)."""

HEALTH = 100
MAX_CORNERS = 256
"""In a route. A longer one is planned again from where these end."""
_STANDARD_SIDE = 1000


@dataclass
class Detour:
    """A walk along a shore."""

    heading: Annotated[int, Field(ge=0, lt=8)]
    turn: Literal[-1, 1]
    """The way to turn to get away from the fluid."""
    met_at: int
    """The squared distance to the goal from where the shore was met."""


@dataclass
class Emitter:
    cell: Spot
    health: Annotated[int, Field(gt=0, le=HEALTH)] = HEALTH


@dataclass
class Unit:
    cell: Spot
    health: Annotated[int, Field(gt=0, le=HEALTH)] = HEALTH
    selected: bool = False
    goal: Spot | None = None
    detour: Detour | None = None
    target: Spot | None = None
    """What it last shot at."""
    route: Annotated[list[Spot], Field(max_length=MAX_CORNERS)] | None = None
    """The corners still to pass on the way to the goal, or None until they have been planned."""
    held_up: Annotated[int, Field(ge=0)] = 0
    """Grows while other units are in its way."""

    def order(self, goal: Spot | None) -> None:
        self.goal, self.route, self.detour, self.held_up = goal, None, None, 0


@dataclass
class Pieces:
    """The total fluid is always what was last set, plus `emitted`, less `shot`, plus `brushed`."""

    units: Annotated[list[Unit], Field(max_length=MAX_PIECES)] = field(default_factory=list)
    emitters: Annotated[list[Emitter], Field(max_length=MAX_PIECES)] = field(default_factory=list)
    emitted: int = 0
    shot: int = 0
    brushed: int = 0

    def plain(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def parse(cls, data: dict[str, Any], size: Size) -> "Pieces":
        try:
            pieces = _adapter().validate_python(data)
        except ValidationError as error:
            fault = error.errors()[0]
            raise _damaged(f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}") from None
        cells = [cell for unit in pieces.units for cell in (unit.cell, unit.goal, unit.target) if cell]
        cells += [corner for unit in pieces.units for corner in unit.route or ()]
        for cell in cells + [emitter.cell for emitter in pieces.emitters]:
            if not on_map(cell, size):
                raise _damaged(f"{cell} is off the map")
        return pieces


@functools.cache
def _adapter() -> TypeAdapter[Pieces]:
    return TypeAdapter(Pieces)


def _damaged(cause: str) -> VoxcaError:
    return VoxcaError(f"the stored units and emitters are damaged ({cause}); open another copy")


def on_map(cell: Spot, size: Size) -> bool:
    return 0 <= cell[0] < size[0] and 0 <= cell[1] < size[2]


def nearest_on_map(cell: Spot, size: Size) -> Spot:
    return min(max(cell[0], 0), size[0] - 1), min(max(cell[1], 0), size[2] - 1)


def number(cell: Spot, size: Size) -> int:
    return cell[1] * size[0] + cell[0]


def squared_distance(a: Spot, b: Spot) -> int:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2


def scale(size: Size) -> float:
    """How much weaker, slower and shorter of reach the pieces are on a small map, so that it plays alike."""
    return min(max(size[0], size[2], _STANDARD_SIDE / 8) / _STANDARD_SIDE, 1)


def piece_radius(size: Size) -> float:
    """How large a piece is drawn."""
    return max(size[0], size[2], 100) / 110


def spacing(size: Size) -> int:
    """The distance that units keep between them, so that none is drawn over another."""
    return math.ceil(2.4 * piece_radius(size))


@functools.lru_cache(4 * MAX_PIECES)
def disc(centre: Spot, radius: int, size: Size) -> Array:
    """The numbers of the map's cells within `radius`, nearest first. Do not write to them."""
    dx, dz = disc_offsets(radius)
    x, z = dx + centre[0], dz + centre[1]
    return (z * size[0] + x)[(x >= 0) & (x < size[0]) & (z >= 0) & (z < size[2])]


@functools.lru_cache(4)
def disc_offsets(radius: int) -> tuple[Array, Array]:
    """The x and z of the cells within `radius` of the origin, nearest first."""
    dz, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1].astype(np.int32).reshape(2, -1)
    squared = dx * dx + dz * dz
    order = np.argsort(squared, kind="stable")[: np.count_nonzero(squared <= radius * radius)]
    return dx[order], dz[order]
