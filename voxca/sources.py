"""Turns what a user names (a preset, a file or a rule string) into a rule or a snapshot."""

import os
from pathlib import Path

from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Size
from voxca.core.resources import data_folder
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.formats import toml_rule


def presets() -> list[str]:
    """The names of the built-in presets."""
    return sorted(path.stem for path in data_folder("presets").glob("*.toml"))


def read_preset(name: str) -> Rule:
    if name not in presets():
        raise unknown("preset", name, presets())
    return toml_rule.parse((data_folder("presets") / f"{name}.toml").read_text(encoding="utf-8-sig"))


def read(source: str | os.PathLike[str]) -> Rule | Snapshot:
    if Path(source).is_file():
        return toml_rule.parse(Path(source).read_text(encoding="utf-8-sig"))
    return read_preset(str(source))


def resized(snapshot: Snapshot, size: Size) -> Snapshot:
    if size != snapshot.size:
        raise VoxcaError("a stored world keeps its size; leave the size out")
    return snapshot
