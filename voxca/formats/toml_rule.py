"""Rule files: TOML for any family."""

from pathlib import Path
from typing import Any

from voxca.automata.registry import parse_rule
from voxca.core.rule import Rule
from voxca.formats import disk, toml_text


def read(path: Path) -> Rule:
    return parse(disk.read_text(path), path.parent)


def parse(text: str, folder: Path = Path()) -> Rule:
    """`folder` is where to look for the files that a landscape names."""

    def validate(data: dict[str, Any]) -> Rule:
        if data.get("family") == "landscape":
            from voxca.formats import landscape

            return landscape.parse(data, folder)
        return parse_rule(data).read_from(text)

    return toml_text.parse(text, validate)
