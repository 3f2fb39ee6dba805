"""How a landscape is coloured: the matter's looks, with each species' tones and the time of year."""

from dataclasses import replace

from voxca.automata.growth.channels import Channel
from voxca.automata.growth.tones import Tones
from voxca.automata.growth.toning import Toned, Toning
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.seasons import WINTER, time_of_year
from voxca.automata.landscape.species import Species
from voxca.automata.sandbox import looks
from voxca.core.look import blend

STEPS_A_YEAR = 40
_LAST_LEAF = 0.93
"""The `season` dial as winter starts."""
_YOUNG_LEAF, _AUTUMN_LEAF = "#b4d05a", "#d69a28"
"""For a deciduous species that has no `season` dial."""


def colour_step(rule: LandscapeRule, generation: int) -> int | None:
    """Which of the year's sets of colours is due, if there are seasons."""
    return int(time_of_year(rule, generation) * STEPS_A_YEAR) if rule.seasons else None


def toning(rule: LandscapeRule, step: int | None) -> Toning:
    """A type whose tones the palette has no room for keeps one colour."""
    toned = [Toned(look, None) for look in looks.palette(rule.matter)]
    room = 256 - len(toned)
    for number, species in enumerate(rule.species):
        for kind, channel in zip(rule.species_kinds(number)[1:], _channels(species, step)[1:], strict=True):
            count = len(channel.tones.colours) if channel.tones else 0
            tones = _level(channel.tones) if channel.tones and count <= room else None
            room -= count * (tones is not None)
            toned[kind] = Toned(replace(toned[kind].look, colour=channel.look.colour), tones)
    return Toning(toned, 1)


def _level(tones: Tones) -> Tones:
    """Height above the floor says nothing of a tree that stands on a hill."""
    return tones.model_copy(update={"height": 0.0})


def _channels(species: Species, step: int | None) -> tuple[Channel, ...]:
    rule = species.rule
    if step is None or not species.deciduous:
        return rule.visible
    season = _LAST_LEAF * min(step / STEPS_A_YEAR / WINTER, 1)
    if dial := rule.dials.get("season"):
        return rule.with_dials({"season": min(max(season, dial.low), dial.high)}).visible
    towards, share = (_YOUNG_LEAF, 0.6 - 2 * season) if season < 0.5 else (_AUTUMN_LEAF, 4 * (season - 0.55))
    for channel in rule.visible:
        if channel.made_of == "leaf" and share > 0:
            rule = rule.with_colour(channel.name, blend(channel.look.colour, towards, min(share, 0.65)))
    return rule.visible
