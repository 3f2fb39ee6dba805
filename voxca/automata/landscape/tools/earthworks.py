"""Raising and lowering the ground, by a low dome under the brush."""

import numpy as np

from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.traits import BEARS, FERTILE
from voxca.automata.sandbox.codes import KIND
from voxca.core.grid import Array
from voxca.core.tools import Stroke

_UP = np.array([0, 1, 0])
_STEEPNESS = 0.1
"""The dome's height, as a share of its radius."""


def reshape(land: Land, stroke: Stroke, soil: int, raises: bool) -> None:
    """Grass stays on top, and water flows in or is pushed out. Ground under a tree is left as it is."""
    columns, amounts = _dome(land, stroke)
    tops = bed(land, columns)
    cover = land.codes_at(tops)
    turf = land.traits[cover] & FERTILE != 0
    for layer in range(int(amounts.max(initial=0))):
        above = tops + _UP
        moving = (amounts > layer) & (land.owners_at(above) == 0) & (land.traits_at(above) & BEARS == 0)
        moving &= land.holds(above) if raises else (tops[:, 1] > 0) & (land.owners_at(tops - _UP) == 0)
        land.put(tops[moving & (turf | (not raises))], soil if raises else 0)
        tops[moving] += _UP if raises else -_UP
        if raises:
            land.put(tops[moving], np.where(cover & KIND, cover & KIND, soil)[moving])
        else:
            bared = moving & turf & (land.traits_at(tops) & FERTILE != 0)
            land.put(tops[bared], cover[bared] & KIND)


def _dome(land: Land, stroke: Stroke) -> tuple[Array, Array]:
    """The columns (x, z) under a stroke, and by how many cells each moves."""
    width, _, depth = land.size
    (x0, _, z0), (x1, _, z1) = stroke.start, stroke.end
    amounts: dict[tuple[int, int], int] = {}
    for layer in range(tallest := max(round(_STEEPNESS * stroke.radius), 1)):
        radius = stroke.radius * (1 - (layer / tallest) ** 0.75) ** 0.75
        box, cells = Stroke("", (x0, 0, z0), (x1, 0, z1), radius).cells((width, 1, depth))
        amounts |= dict.fromkeys(map(tuple, np.argwhere(cells[:, 0].T) + box.low[::2]), layer + 1)
    return np.array(list(amounts), np.int64).reshape(-1, 2), np.array(list(amounts.values()), np.int64)


def bed(land: Land, columns: Array) -> Array:
    """As `Land.surface`, but under any liquid."""
    tops = land.surface(columns)
    while (wet := (land.traits_at(tops) & BEARS == 0) & (tops[:, 1] >= 0)).any():
        tops[wet] -= _UP
    return tops
