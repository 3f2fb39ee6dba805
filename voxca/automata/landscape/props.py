"""Models in a landscape. They are stone, and keep their colours as its tones."""

import warnings

import numpy as np

from voxca.automata.landscape.rule import LandscapeRule
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaWarning
from voxca.core.grid import Array
from voxca.core.look import rgb

MOST_KINDS = 148
"""With these, embers and films of liquid, 100 of the 256 looks are left for the tones of trees."""
_ROUGHNESS = 0.03


def stamped(rule: LandscapeRule, drawn: Drawn) -> tuple[LandscapeRule, Array]:
    """The rule with a model's colours among its tones, and the kind for each of the model's looks."""
    counts = np.zeros(256, np.int64)
    for _, values in drawn.cells.cells():
        counts += np.bincount(values, minlength=256)
    used: dict[str, int] = {}
    for index in np.flatnonzero(counts).tolist():
        colour = drawn.palette[index].colour.lower()
        used[colour] = used.get(colour, 0) + int(counts[index])
    rule = with_colours(rule, used)
    return rule, kinds_for(rule, [look.colour for look in drawn.palette[1:]])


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
