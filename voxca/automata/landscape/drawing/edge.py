"""Reads the ground along the world's edge, so that a picture can carry the land on beyond it."""

import numpy as np

from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import FERTILE
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.sandbox.codes import KIND
from voxca.compute.view import Outskirts
from voxca.core.grid import Array, Size
from voxca.core.look import Palette, rgb

_MOST_COLUMNS = 2048
_COLOUR_STEP = 2
"""Levels. A smaller change of colour is not worth drawing anew."""


class Edge:
    def __init__(self, size: Size) -> None:
        self._columns = _round_the_edge(size)
        self._last: Outskirts | None = None
        self._when: object = None

    def outskirts(self, rule: LandscapeRule, land: Land, palette: Palette, when: object) -> Outskirts:
        """They follow the earth, and pass by a rock, a wall or a stream. It looks only if `when` is new."""
        if self._last is not None and when == self._when:
            return self._last
        self._when = when
        tops = land.surface(self._columns)
        snow = rule.type_names.index("snow cover")
        snowed = land.codes_at(np.add(tops, (0, 1, 0))) == snow
        heights, earth = tops[:, 1] + 1.0 + snowed, np.flatnonzero(land.traits_at(tops) & FERTILE)
        if 0 < len(earth) < len(tops):
            heights = np.interp(np.arange(len(tops)), earth, heights[earth], period=len(tops))
        colour = _mean_colour(rule, palette, np.where(snowed, snow, land.codes_at(tops) & KIND))
        if self._last is None or self._last.colour != colour or (self._last.heights != heights).any():
            self._last = Outskirts(heights, colour)
        return self._last


def _round_the_edge(size: Size) -> Array:
    """[n, (x, z)], in the order of `Outskirts.heights`."""
    width, _, depth = size
    corners = np.cumsum([0, width, depth, width, depth])
    count = min(corners[-1], _MOST_COLUMNS)
    along = (np.arange(count) + 0.5) * corners[-1] / count
    x = np.interp(along, corners, [0, width, width, 0, 0])
    z = np.interp(along, corners, [0, 0, depth, depth, 0])
    return np.minimum(np.stack([x, z], axis=1).astype(np.int64), (width - 1, depth - 1))


def _mean_colour(rule: LandscapeRule, palette: Palette, tops: Array) -> str:
    """Of the grass and the snow among some kinds. With neither, it is that of plain grass."""
    counts, grass = np.bincount(tops), rule.type_names.index("grass")
    kinds = [kind for kind in np.flatnonzero(counts).tolist() if rule.kinds[kind] in ("snow cover", "grass")]
    colours = [rgb(palette[kind].colour) for kind in kinds or [grass]]
    mean = np.average(colours, axis=0, weights=counts[kinds] if kinds else None)
    return "#" + bytes((mean // _COLOUR_STEP * _COLOUR_STEP).astype(np.uint8)).hex()
