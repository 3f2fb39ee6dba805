"""The year. It starts in spring, and a time of year runs from 0 to 1."""

from voxca.automata.landscape.rule import LandscapeRule

SUMMER_DIAL = 0.4
"""The `season` dial at which a tree is grown, whatever the time of year."""
WINTER = 0.8
"""From here to the end of the year, deciduous trees are bare."""
_NAMES = ((0.2, "spring"), (0.5, "summer"), (WINTER, "autumn"), (1, "winter"))


def time_of_year(rule: LandscapeRule, generation: int) -> float:
    return generation % rule.year / rule.year


def is_winter(rule: LandscapeRule, generation: int) -> bool:
    return rule.seasons and time_of_year(rule, generation) >= WINTER


def season_name(rule: LandscapeRule, generation: int) -> str:
    return next(name for end, name in _NAMES if time_of_year(rule, generation) < end)
