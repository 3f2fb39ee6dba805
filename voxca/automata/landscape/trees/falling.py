"""A piece that has broken off a tree comes down as one body: it topples if it is upright, and then drops."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from voxca.automata.landscape.matter.cells import (
    CODE,
    OWNER_AT,
    HostCells,
    cells_of,
    is_inside,
    put_row,
    trait_of,
    word_at,
)
from voxca.automata.landscape.matter.traits import FREE, LEAF, WOOD
from voxca.compute.jit import inline, serial
from voxca.core.grid import Array, Box, Point
from voxca.core.packing import as_text, from_text

_ONE = 4096
"""Directions are whole numbers with this length, so that every machine gets the same cells."""
_FRAMES = 12
"""Of toppling."""
_DROP = 2
"""Cells a frame."""
_CRUSH = 0.5
"""The share of its thickness that a crown loses as it hits the ground."""
_CORNERS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * _ONE // 4
"""A turned cell lands where these four points of it do, which leaves no holes."""
_MOST_BYTES = 2**27

Step = Annotated[int, Field(ge=-_ONE, le=_ONE)]
Rotation = tuple[int, int, int, int, int]
"""The heading; the sine and the cosine of the angle; and the share of its thickness that a body keeps."""


@dataclass
class Fall:
    number: int
    """Of the tree that owns it."""
    pivot: Point
    heading: tuple[Step, Step]
    """The way (x, z) that it topples, or zeros."""
    packed: str
    """Each cell's place from the pivot and its code, the wood last: int16, compressed, in base 64."""
    frame: Annotated[int, Field(ge=0, le=2**15)] = 0

    @classmethod
    def of(cls, number: int, points: Array, codes: Array, wood: Array, draw: int) -> Self:
        """It topples the way that it leans or, if it is straight, the way that a random `draw` says."""
        base = points[wood & (points[:, 1] == points[wood, 1].min())]
        pivot = base.sum(axis=0) // len(base)
        x, up, z = (8 * (points[wood] - pivot).sum(axis=0) // np.count_nonzero(wood)).tolist()
        upright = up > max(abs(x), abs(z), 16)
        x, z = 8 * x + draw % 127 - 63, 8 * z + draw // 127 % 127 - 63
        length = math.isqrt(_ONE**2 * (x * x + z * z))
        heading = (_ONE**2 * x // length, _ONE**2 * z // length) if length else (_ONE, 0)
        cells = np.column_stack([points - pivot, codes])[np.argsort(wood, kind="stable")].astype("<i2")
        packed = as_text(cells.tobytes(), level=1)
        return cls(number, tuple(pivot.tolist()), heading if upright else (0, 0), packed)

    @cached_property
    def cells(self) -> Array:
        """A ValueError if they are damaged."""
        raw = from_text(self.packed, _MOST_BYTES)
        return np.frombuffer(raw, "<i2").reshape(-1, 4).astype(np.int64)

    def advance(self) -> tuple[Point, Rotation]:
        """Goes on to its next frame. Returns where its pivot is then, and how it is turned."""
        self.frame += 1
        turned = min(self.frame, _FRAMES) if any(self.heading) else 0
        (x, y, z), angle = self.pivot, math.pi / 2 * (turned / _FRAMES) ** 2
        sine, cosine = round(_ONE * math.sin(angle)), round(_ONE * math.cos(angle))
        kept = round(_ONE * (1 - _CRUSH * math.sin(angle) ** 8))
        east, south = self.heading if turned else (_ONE, 0)
        return (x, y - _DROP * (self.frame - turned), z), (east, south, sine, cosine, kept)


@serial
def next_frame(
    cells: HostCells, number: int, box: Box, body: Array, pivot: Point, rotation: Rotation, landed: Array
) -> Array:
    """The cells that a fall leaves, and then those that it takes. It has `landed` if enough of its wood is in
    the ground: other trees do not stop it."""
    before = cells_of(cells, number, box)
    rows, count, wood, buried = np.empty((len(before) + len(_CORNERS) * len(body), 4), np.int64), 0, 0, 0
    for n in range(len(before)):
        count = put_row(rows, count, before[n, 0], before[n, 1], before[n, 2], _vacated(cells, before[n, 3]))
    for n in range(len(body)):
        last, solid = (0, -1, 0), trait_of(cells, body[n, 3]) & WOOD != 0
        for corner in range(len(_CORNERS)):
            x, y, z = _rotated(body[n], _CORNERS[corner], rotation)
            x, y, z = x + pivot[0], y + pivot[1], z + pivot[2]
            word = word_at(cells, x, y, z)
            word = _vacated(cells, word) if word >> OWNER_AT == number else word
            clear, owned = trait_of(cells, word) & FREE != 0, word >> OWNER_AT != 0
            wood, buried = wood + solid, buried + (solid and (y < 0 or not (clear or owned)))
            if clear and not owned and is_inside(cells.size, x, y, z) and (x, y, z) != last:
                count, last = put_row(rows, count, x, y, z, body[n, 3] | number << OWNER_AT), (x, y, z)
    landed[0] = buried * (3 if 0 < rotation[2] < _ONE else 8) >= wood
    return rows[:count]


@inline
def _vacated(cells: HostCells, word: int) -> int:
    """What is left where a cell of a fall has been."""
    return 0 if trait_of(cells, word) & (WOOD | LEAF) else word & CODE


@inline
def _rotated(cell: Array, corner: Array, rotation: Rotation) -> Point:
    east, south, sine, cosine, kept = rotation
    x, y, z = _ONE * cell[0] + corner[0], _ONE * cell[1] + corner[1], _ONE * cell[2] + corner[2]
    ahead, aside = (x * east + z * south) // _ONE * kept // _ONE, (z * east - x * south) // _ONE
    ahead, y = (ahead * cosine + y * sine) // _ONE, (y * cosine - ahead * sine) // _ONE
    x, z = (ahead * east - aside * south) // _ONE, (ahead * south + aside * east) // _ONE
    return (x + _ONE // 2) // _ONE, (y + _ONE // 2) // _ONE, (z + _ONE // 2) // _ONE
