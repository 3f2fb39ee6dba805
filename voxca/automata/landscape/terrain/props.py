"""Models in a landscape. They are stone, and keep their colours as its tones."""

import warnings
from collections.abc import Iterator

import numpy as np

from voxca.automata.landscape.embedded import colour_counts
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.scene import Prop, cell_at
from voxca.automata.landscape.terrain.columns import Columns
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaWarning
from voxca.core.grid import Array, Point, Size, size_text
from voxca.core.look import rgb
from voxca.core.noise import eased

MOST_KINDS = 148
"""With these, embers and films of liquid, 100 of the 256 looks are left for the tones of trees."""
_ROUGHNESS = 0.03
_SKIRT = 20
"""Cells over which a levelled site joins the land round it."""


def stamped(rule: LandscapeRule, drawn: Drawn) -> tuple[LandscapeRule, Array]:
    """The rule with a model's colours among its tones, and the kind for each of the model's looks."""
    counts = np.zeros(256, np.int64)
    for _, values in drawn.cells.cells():
        counts += np.bincount(values, minlength=256)
    colours = [look.colour for look in drawn.palette[1:]]
    rule = with_colours(rule, colour_counts(colours, counts))
    return rule, kinds_for(rule, colours)


def with_colours(rule: LandscapeRule, used: dict[str, int]) -> LandscapeRule:
    """Adds tones of stone for some colours, each given with its count of cells, as far as there is room."""
    held = [colour for _, colour in _stone(rule)]
    new = [colour for colour in used if colour not in held]
    room = max(MOST_KINDS - len(rule.kinds), 0)
    if len(new) > room:
        message = f"there is room for {room} more colours, so {len(new) - room} were merged with the nearest"
        warnings.warn(message, VoxcaWarning, stacklevel=2)
        new = _most_missed(new, np.array([used[colour] for colour in new]), held, room)
    tones = [{"material": "stone", "colour": colour, "roughness": _ROUGHNESS} for colour in new]
    return rule.edited(tones=[*rule.tones, *tones]) if tones else rule


def kinds_for(rule: LandscapeRule, colours: list[str]) -> Array:
    """uint8 [256]: air, and then the kind of stone that is nearest to each of some colours."""
    kinds, held = zip(*_stone(rule), strict=True)
    table = np.zeros(256, np.uint8)
    table[1 : len(colours) + 1] = np.array(kinds)[_distances(colours, list(held)).argmin(axis=1)]
    return table


def level_ground(props: tuple[Prop, ...], land: Columns) -> None:
    """Makes a level site for each prop that stands on the ground, with a slope down or up to the rest."""
    depth, width = land.heights.shape
    for prop in props:
        if prop.y is not None:
            continue
        x0, z0, x1, z1 = _site(prop, (width, depth))
        level = int(np.median(land.heights[max(z0, 0) : z1, max(x0, 0) : x1]))
        near = np.s_[max(z0 - _SKIRT, 0) : z1 + _SKIRT, max(x0 - _SKIRT, 0) : x1 + _SKIRT]
        z, x = np.arange(depth)[near[0], None], np.arange(width)[near[1]]
        along, across = z - z.clip(z0, z1 - 1), x - x.clip(x0, x1 - 1)
        kept = eased(np.sqrt(along * along + across * across) / _SKIRT)
        land.heights[near] = level + np.rint((land.heights[near] - level) * kept)
        land.tops[near] *= kept > 0.5


def placed(rule: LandscapeRule, land: Columns, size: Size) -> Iterator[tuple[Point, Array]]:
    """The low corner and the kinds [z, y, x] of each of the scene's props."""
    for number, prop in enumerate(rule.scene.props, 1):
        x0, z0, x1, z1 = _site(prop, size)
        y = int(np.median(land.heights[max(z0, 0) : z1, max(x0, 0) : x1])) if prop.y is None else prop.y
        if min(x0, z0) < 0 or x1 > size[0] or y + prop.size[1] > size[1] or z1 > size[2]:
            message = f"prop {number} is {size_text(prop.size)}, and part of it is outside the world"
            warnings.warn(message, VoxcaWarning, stacklevel=2)
        cells = np.rot90(prop.unpacked(), prop.turn // 90, (2, 0))
        yield (x0, y, z0), kinds_for(rule, list(prop.colours))[cells]


def _site(prop: Prop, sides: tuple[int, ...]) -> tuple[int, int, int, int]:
    """The x and z of its low corner, and then of its high one. They may lie outside the world."""
    width, _, depth = prop.size[::-1] if prop.turn % 180 else prop.size
    x, z = cell_at(prop.at, sides)
    return x - width // 2, z - depth // 2, x - width // 2 + width, z - depth // 2 + depth


def _stone(rule: LandscapeRule) -> list[tuple[int, str]]:
    """Each kind of stone, and its colour."""
    tones = enumerate(rule.tones, len(rule.type_names))
    plain = rule.type_names.index("stone"), rule.materials["stone"].colour.lower()
    return [plain, *((kind, tone.colour.lower()) for kind, tone in tones if tone.material == "stone")]


def _most_missed(colours: list[str], counts: Array, held: list[str], room: int) -> list[str]:
    """Chooses one colour at a time: the one whose cells are, in all, furthest from any that is held."""
    apart, errors, chosen = _distances(colours, colours), _distances(colours, held).min(axis=1), []
    for _ in range(room):
        worst = int((errors * counts).argmax())
        chosen.append(colours[worst])
        errors = np.minimum(errors, apart[worst])
    return chosen


def _distances(some: list[str], others: list[str]) -> Array:
    first, second = (np.array([rgb(colour) for colour in each]).reshape(-1, 3) for each in (some, others))
    return np.square(first[:, None] - second).sum(axis=2)
