"""How the map and its pieces are drawn."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from voxca.automata.creeper.ground import Ground
from voxca.automata.creeper.pieces import HEALTH, Pieces, Spot, number, piece_radius
from voxca.automata.creeper.rule import CreeperRule
from voxca.automata.creeper.turn import reach
from voxca.automata.creeper.words import BANDS, LEVELS, top_of
from voxca.core.grid import Size
from voxca.core.look import Look, Marker, Palette, blend, gradient

UNIT, SELECTED, EMITTER = "#ff8a2b", "#ffe94d", "#ff4fd0"
_OUTLINE, _BEAM = "#1d1a2b", "#ff4b3a"
_CORNERS_SHOWN = 12
"""Of each route."""


def palette(rule: CreeperRule) -> Palette:
    """After the empty look, each band of ground under each level of fluid, which hides it as it deepens."""
    grounds = gradient(rule.ground, BANDS)
    looks = [Look(_OUTLINE), *(Look(ground, roughness=0.03) for ground in grounds)]
    for level, fluid in enumerate(gradient(rule.fluid, LEVELS - 1)):
        cover = min(0.5 + 0.05 * level, 0.9)
        looks += [Look(blend(ground, fluid, cover), texture="plain", glow=0.15) for ground in grounds]
    return tuple(looks)


def markers(pieces: Pieces, ground: Ground, rule: CreeperRule, size: Size, flat: bool) -> Iterator[Marker]:
    radius = piece_radius(size)
    cells = [cell for unit in pieces.units for cell in (unit.cell, unit.goal, unit.target) if cell]
    cells += [corner for unit in pieces.units for corner in unit.route or ()]
    cells += [emitter.cell for emitter in pieces.emitters]
    tops = {}
    if cells and not flat:
        words = ground.take(np.array([number(cell, size) for cell in cells]))
        tops = dict(zip(cells, top_of(words).tolist(), strict=True))

    def at(cell: Spot) -> tuple[float, float, float]:
        return cell[0] + 0.5, min(tops.get(cell, 0), size[1]) + radius, cell[1] + 0.5

    for emitter in pieces.emitters:
        yield Marker(at(emitter.cell), 1.7 * radius, EMITTER, "ring")
        yield Marker(at(emitter.cell), 1.15 * radius, _OUTLINE)
        yield Marker(at(emitter.cell), radius * (0.2 + 0.7 * emitter.health / HEALTH), EMITTER)
    for unit in pieces.units:
        if unit.goal:
            for start, end in pairwise([unit.cell, *(unit.route or ())[:_CORNERS_SHOWN], unit.goal]):
                yield Marker(at(start), radius / 12, "#ffffff", "line", at(end))
            yield Marker(at(unit.goal), 0.6 * radius, "#ffffff", "ring")
        if unit.target:
            yield Marker(at(unit.cell), radius / 6, _BEAM, "line", at(unit.target))
        if unit.selected:
            yield Marker(at(unit.cell), reach(rule, size), SELECTED, "ring")
    for unit in pieces.units:
        colour = SELECTED if unit.selected else UNIT
        yield Marker(at(unit.cell), radius, _OUTLINE, "square")
        yield Marker(at(unit.cell), radius * (0.2 + 0.55 * unit.health / HEALTH), colour, "square")
