"""A piece that has broken off a tree comes down as one body: it topples if it is upright, and then drops."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from voxca.automata.landscape.land import Land
from voxca.automata.landscape.traits import FREE, WOOD
from voxca.core.grid import Array, Point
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


@dataclass
class Fall:
    number: int
    """Of the tree that owns it."""
    pivot: Point
    heading: tuple[Step, Step]
    """The way (x, z) that it topples, or zeros."""
    packed: str
    """For each cell, its place from the pivot and its code: int16, compressed by zlib, in base 64."""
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
        cells = np.column_stack([points - pivot, codes]).astype("<i2")
        packed = as_text(cells.tobytes(), level=1)
        return cls(number, tuple(pivot.tolist()), heading if upright else (0, 0), packed)

    @cached_property
    def cells(self) -> Array:
        """A ValueError if they are damaged."""
        raw = from_text(self.packed, _MOST_BYTES)
        return np.frombuffer(raw, "<i2").reshape(-1, 4).astype(np.int64)

    def placed(self, traits: Array) -> tuple[Array, Array]:
        """Its points and their codes in this frame, the wood last. Some points may come twice."""
        cells = self.cells[np.argsort(traits[self.cells[:, 3]] & WOOD, kind="stable")]
        turned = min(self.frame, _FRAMES) if any(self.heading) else 0
        pivot = np.subtract(self.pivot, (0, _DROP * (self.frame - turned), 0))
        if not turned:
            return cells[:, :3] + pivot, cells[:, 3]
        angle = math.pi / 2 * (turned / _FRAMES) ** 2
        sine, cosine = round(_ONE * math.sin(angle)), round(_ONE * math.cos(angle))
        kept = round(_ONE * (1 - _CRUSH * math.sin(angle) ** 8))
        (east, south), (x, y, z) = self.heading, (_ONE * cells[:, None, :3] + _CORNERS).reshape(-1, 3).T
        ahead, aside = (x * east + z * south) // _ONE * kept // _ONE, (z * east - x * south) // _ONE
        ahead, y = (ahead * cosine + y * sine) // _ONE, (y * cosine - ahead * sine) // _ONE
        x, z = (ahead * east - aside * south) // _ONE, (ahead * south + aside * east) // _ONE
        return (np.stack([x, y, z], axis=1) + _ONE // 2) // _ONE + pivot, cells[:, 3].repeat(len(_CORNERS))

    def has_landed(self, land: Land, wood: Array) -> bool:
        """Whether enough of its wood, at these points, is in the ground. Other trees do not stop it."""
        buried = (wood[:, 1] < 0) | ((land.traits_at(wood) & FREE == 0) & (land.owners.at(wood) == 0))
        toppling = any(self.heading) and self.frame < _FRAMES
        return int(np.count_nonzero(buried)) * (3 if toppling else 8) >= len(wood)
