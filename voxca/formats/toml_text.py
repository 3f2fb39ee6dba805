"""What rule files and camera paths share: TOML with a version, whose faults name their line."""

import re
import tomllib
from collections.abc import Callable
from typing import Any, TypeVar

from voxca.core.errors import VoxcaError
from voxca.core.rule import KeyPath, RuleError

VERSION = 1
_LOCATED_UP_TO = 100_000
"""Characters. Finding a line in a longer file would take seconds, so an error there names only its key."""

_Result = TypeVar("_Result")


def parse(text: str, validate: Callable[[dict[str, Any]], _Result]) -> _Result:
    """`validate` is given every key but the version, and raises a RuleError at any that is wrong."""
    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise VoxcaError(f"not valid TOML: {error}; correct that line{_quoted_line(text, error)}") from None
    try:
        return validate(without_version(data))
    except RuleError as error:
        line = _line_of(text, error.path) if len(text) < _LOCATED_UP_TO else None
        raise VoxcaError(f"line {line}, {error}" if line else str(error)) from None


def without_version(data: dict[str, Any]) -> dict[str, Any]:
    if (version := data.get("version", VERSION)) != VERSION:
        newer = isinstance(version, int) and version > VERSION
        remedy = "correct it, or upgrade voxca" if newer else f"write version = {VERSION}"
        raise RuleError(("version",), f"this voxca reads version {VERSION}, not {version!r:.20}; {remedy}")
    return {key: value for key, value in data.items() if key != "version"}


def _quoted_line(text: str, error: Exception) -> str:
    """It is escaped, to show a curly quote or a no-break space that was pasted in."""
    place = re.search(r"at line (\d+)", str(error))
    return ": " + ascii(text.split("\n")[int(place[1]) - 1].strip(" \t\r")[:60]) if place else ""


def _line_of(text: str, path: KeyPath) -> int | None:
    """The line of the value at `path`, or of the nearest table. It is found by putting a mark there."""
    import tomlkit

    mark = "voxca-looks-here"
    place: Any = tomlkit.parse(text)
    document, parent, key = place, None, None
    for part in path:
        if not (
            part in place
            if isinstance(place, dict)
            else isinstance(place, list) and part in range(len(place))
        ):
            break
        parent, key, place = place, part, place[part]
    while isinstance(place, dict | list) and place:
        parent, key = place, next(iter(place)) if isinstance(place, dict) else 0
        place = parent[key]
    if not path or parent is None:
        return None
    if isinstance(parent, tomlkit.items.AoT):  # an empty [[section]]: the mark goes below its header
        place[mark] = 0
        return tomlkit.dumps(document).partition(mark)[0].count("\n")
    parent[key] = mark
    return tomlkit.dumps(document).partition(mark)[0].count("\n") + 1
