"""The errors and warnings that a user can cause."""

import difflib
import re
from collections.abc import Iterable


def one_line(text: str) -> str:
    """A message may quote a file, which must not be able to break its line or steer a terminal."""
    line = re.sub(r"\s*[\r\n]\s*", " ", text)
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


class _OneLine(Exception):
    def __str__(self) -> str:
        return one_line(super().__str__())

    def __reduce__(self) -> tuple:
        """Unpickles without calling `__init__`, whose arguments a subclass may have changed."""
        return _restored, (type(self), self.args), vars(self)


def _restored(kind: type[_OneLine], arguments: tuple) -> _OneLine:
    return kind.__new__(kind, *arguments)


class VoxcaError(_OneLine):
    """A user's mistake. The message is one line: where, the cause, and the remedy."""


class DriverError(VoxcaError):
    """A graphics or OpenCL driver refused something that another back end may accept."""


class VoxcaWarning(_OneLine, UserWarning):
    """Input that was accepted, but perhaps not as its author meant."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The remedy for a misspelt name: the nearest choice, or all of them."""
    names = list(choices)
    nearest = difflib.get_close_matches(str(word).lower(), names, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(names)}"


def unknown(what: str, word: str, choices: Iterable[str]) -> VoxcaError:
    return VoxcaError(f"unknown {what} '{word}'; {suggestion(word, choices)}")


def inherited(what: str) -> DriverError:
    """For a driver's context that a forked process got from its parent. Any call on it would hang."""
    return DriverError(
        f"{what} was opened before this process was forked, and cannot be used here; "
        "start workers with multiprocessing.get_context('spawn')"
    )


def first_complaint(log: object) -> str:
    """The line of a driver's or a compiler's log that says the most."""
    lines = [" ".join(line.split()) for line in str(log).splitlines() if line.strip(" =")]
    return next((line for line in lines if re.search(r"\berror\b", line, re.I)), "; ".join(lines))[:200]


def in_bytes(count: float) -> str:
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if count >= size:
            return f"{count / size:,.1f} {unit}"
    return f"{count / 1e3:.1f} kB"
