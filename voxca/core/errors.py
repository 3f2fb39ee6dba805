"""The errors and warnings that a user can cause."""

import difflib
from collections.abc import Iterable


class VoxcaError(Exception):
    """A user's mistake. The message is one line: where, the cause, and the remedy."""


class VoxcaWarning(UserWarning):
    """Input that was accepted, but perhaps not as its author meant."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for a misspelt name: the nearest choice, or all of them."""
    names = list(choices)
    nearest = difflib.get_close_matches(str(word).lower(), names, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}"


def unknown(what: str, word: str, choices: Iterable[str]) -> VoxcaError:
    return VoxcaError(f"unknown {what} '{word}'; {suggestion(word, choices)}")


def in_bytes(count: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if count >= size:
            return f"{count / size:,.1f} {unit}"
    return f"{count / 1e3:.1f} kB"
