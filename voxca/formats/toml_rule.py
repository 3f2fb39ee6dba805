"""Rule files: TOML for any family."""

import tomllib
from pathlib import Path
from typing import Any

from voxca.automata.registry import parse_rule
from voxca.core.errors import VoxcaError
from voxca.core.rule import KeyPath, Rule, RuleError
from voxca.formats import disk

VERSION = 1
_LOCATED_UP_TO = 100_000
"""Characters. Finding a line in a longer file would take seconds, so an error there names only its key."""


def read(path: Path) -> Rule:
    return parse(disk.read_text(path), path.parent)


def parse(text: str, folder: Path = Path()) -> Rule:
    """`folder` is where to look for the files that a landscape names."""
    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise VoxcaError(f"not valid TOML: {error}; correct that line") from None
    try:
        if (version := data.pop("version", VERSION)) != VERSION:
            cause = f"this voxca reads version {VERSION}, not {version!r}; correct it, or upgrade voxca"
            raise RuleError(("version",), cause)
        if data.get("family") == "landscape":
            from voxca.formats import landscape

            return landscape.parse(data, folder)
        return parse_rule(data).read_from(text)
    except RuleError as error:
        line = _line_of(text, error.path) if len(text) < _LOCATED_UP_TO else None
        raise VoxcaError(f"line {line}, {error}" if line else str(error)) from None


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
