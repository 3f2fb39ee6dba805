"""Rule strings: `B3/S23` in 2D, and Softology's `4/4/5/M` and Golly's `3D4,7/5,8` in 3D."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from voxca.core.grid import Point

MAX_STATES = 256
Neighbourhood = tuple[Point, ...]


def _offsets(wanted: Callable[[int, int, int], bool]) -> Neighbourhood:
    cube = itertools.product((-1, 0, 1), repeat=3)
    return tuple((x, y, z) for z, y, x in cube if (x or y or z) and wanted(x, y, z))


def _apart(axes: int) -> Neighbourhood:
    return _offsets(lambda x, y, z: abs(x) + abs(y) + abs(z) == axes)


FLAT = {
    "": _offsets(lambda x, y, z: z == 0),
    "V": _offsets(lambda x, y, z: z == 0 and x * y == 0),
    "H": _offsets(lambda x, y, z: z == 0 and x != y),
}
"""The 2D neighbourhoods, by Golly's letter."""
SOLID = {
    "": _offsets(lambda x, y, z: True),
    "F": _apart(1),
    "E": _apart(2),
    "C": _apart(3),
    "H": _offsets(lambda x, y, z: abs(x) + abs(y) + abs(z) == 1 or x + y + z == 0),
}
"""The 3D neighbourhoods, by Golly's letter."""

_GOLLY_LETTERS = SOLID | {"V": SOLID["F"], "M": SOLID[""]}
_SOFTOLOGY_LETTERS = {"M": SOLID[""], "MOORE": SOLID[""], "N": SOLID["F"], "VN": SOLID["F"]}
_OTHER_KINDS = {
    r"(?=.*\d-?[aceijknqrtwyz])[BbSs]?\d[-\d/_BbSsaceijknqrtwyz]*": "an isotropic non-totalistic rule",
    r"R\d+,C\d+,.*": "a Larger than Life rule",
    r"MAP\S{6,}": "a MAP rule",
    r"W\d+": "a one-dimensional Wolfram rule",
}
"""Golly's other notations."""


@dataclass(frozen=True)
class Counting:
    """What a rule string means."""

    survive: frozenset[int]
    birth: frozenset[int]
    states: int
    """Empty, alive, and the dying states."""
    neighbours: Neighbourhood

    @property
    def flat(self) -> bool:
        return self.neighbours in FLAT.values()

    def darkened(self, generation: int) -> "Counting":
        """The rule for one step as Golly shows it: inverted in each generation in which empty space is lit.

        With B0 that is every odd one, or all of them if a cell survives with every neighbour alive.
        """
        if 0 not in self.birth or self.states > 2:
            return self
        most = len(self.neighbours)
        always = most in self.survive
        survive, birth = self.survive, self.birth
        if always or generation % 2:  # the cells that are read are inverted
            survive, birth = (frozenset(most - n for n in counts) for counts in (birth, survive))
        if always or not generation % 2:  # those that are written are
            survive, birth = (frozenset(range(most + 1)) - counts for counts in (survive, birth))
        return replace(self, survive=survive, birth=birth)

    def golly(self) -> str:
        """The rule as Golly spells it. Its 3D notation has no place for dying states."""
        letters = FLAT if self.flat else SOLID
        letter = next(letter for letter, offsets in letters.items() if offsets == self.neighbours)
        separator = "" if self.flat else ","
        survive, birth = (separator.join(map(str, sorted(counts))) for counts in (self.survive, self.birth))
        if not self.flat:
            return f"3D{survive}/{birth}{letter}"
        return (
            f"B{birth}/S{survive}{letter}" if self.states == 2 else f"{survive}/{birth}/{self.states}{letter}"
        )


def parse(text: str) -> Counting:
    """Raises a ValueError that says what is wrong."""
    tidy = re.sub(r" ?([/,-]) ?", r"\1", " ".join(text.upper().replace("\N{EN DASH}", "-").split()))
    for pattern, kind in _OTHER_KINDS.items():
        if re.fullmatch(pattern, text.strip()):
            raise ValueError(
                f"{text!r:.60} is {kind}, which voxca does not support; "
                "it runs rules that only count neighbours, like B3/S23"
            )
    try:
        if tidy.startswith("3D"):
            return _golly(tidy[2:])
        return _flat(tidy) if tidy.startswith(("B", "S")) else _softology(tidy)
    except ValueError as error:
        raise ValueError(f"{text!r:.60} is not a life rule: {error}") from None


def _flat(text: str) -> Counting:
    match = re.fullmatch(
        r"(?:B(?P<birth>\d*)/?S(?P<survive>\d*)|S(?P<survive_>\d*)/?B(?P<birth_>\d*))"
        r"(?:/[CG]?(?P<states>\d+))?(?P<letter>[VH]?)",
        text,
    )
    if not match:
        raise ValueError("write B, the digits for birth, /S and the digits for survival, like B3/S23")
    neighbours = FLAT[match["letter"]]
    survive, birth = (
        _counts(",".join(match[name] or match[f"{name}_"] or ""), what, neighbours)
        for name, what in (("survive", "survival"), ("birth", "birth"))
    )
    return Counting(survive, birth, _states(match["states"] or "2"), neighbours)


def _softology(text: str) -> Counting:
    parts = text.split("/")
    if len(parts) != 4:
        raise ValueError(
            "it needs four parts, survival/birth/states/neighbourhood, like 4/4/5/M; "
            "or write B3/S23 for 2D, or Golly's 3D4,7/5,8"
        )
    survive, birth, states, letter = parts
    if letter not in _SOFTOLOGY_LETTERS:
        raise ValueError(f"unknown neighbourhood {letter!r:.20}; use M for 26 neighbours, or N or VN for 6")
    return _solid(survive, birth, _states(states), _SOFTOLOGY_LETTERS[letter])


def _golly(text: str) -> Counting:
    match = re.fullmatch(r"([^/]*)/([^/A-Z]*)([A-Z]*)", text)
    if not match:
        raise ValueError("write 3D, the counts for survival, / and the counts for birth, like 3D4,7/5,8")
    survive, birth, letter = match.groups()
    if letter not in _GOLLY_LETTERS:
        raise ValueError(
            f"unknown neighbourhood {letter!r:.20}; use F, V, C, E, H, or none for 26 neighbours"
        )
    return _solid(survive, birth, 2, _GOLLY_LETTERS[letter])


def _solid(survive: str, birth: str, states: int, neighbours: Neighbourhood) -> Counting:
    return Counting(
        _counts(survive, "survival", neighbours), _counts(birth, "birth", neighbours), states, neighbours
    )


def _counts(text: str, what: str, neighbours: Neighbourhood) -> frozenset[int]:
    counts: set[int] = set()
    for item in filter(None, text.strip().split(",")):
        match = re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?", item)
        if not match:
            raise ValueError(f"{what} has {item!r:.20}; write counts and ranges with commas, like 4,6-8")
        low, high = int(match[1]), int(match[2] or match[1])
        if low > high:
            raise ValueError(f"the {what} range {item} runs backwards; put the lower count first")
        if high > len(neighbours):
            raise ValueError(
                f"{what} count {high} is more than a cell's {len(neighbours)} neighbours; lower it"
            )
        counts.update(range(low, high + 1))
    return frozenset(counts)


def _states(text: str) -> int:
    if not re.fullmatch(r"\d{1,3}", text) or not 2 <= int(text) <= MAX_STATES:
        raise ValueError(f"the states, empty included, must number from 2 to {MAX_STATES}, not {text!r:.20}")
    return int(text)
