"""Planting adds species to a landscape's rule, and a prop adds tones. No rule file knows of them."""

from typing import TYPE_CHECKING, cast

from voxca.core.rule import Rule

if TYPE_CHECKING:
    from voxca.automata.landscape.rule import LandscapeRule


def with_additions(rule: Rule, present: Rule, loaded: Rule) -> Rule:
    """`rule`, with what the `present` one has gained since it was `loaded`. The cells still need that."""
    if not rule.family == present.family == "landscape":
        return rule
    new, now, old = (cast("LandscapeRule", each) for each in (rule, present, loaded))
    species = [e for e in now.species if not (new.species_named(e.name) or old.species_named(e.name))]
    tones = [each for each in now.tones if each not in (*new.tones, *old.tones)]
    return (
        new.edited(species=[*new.species, *species], tones=[*new.tones, *tones]) if species or tones else new
    )


def without_additions(present: Rule, loaded: Rule) -> Rule:
    """For a world that starts over."""
    if present.family != "landscape":
        return present
    now, old = (cast("LandscapeRule", each) for each in (present, loaded))
    species = tuple(each for each in now.species if old.species_named(each.name))
    return (
        now
        if (species, old.tones) == (now.species, now.tones)
        else now.edited(species=species, tones=old.tones)
    )
