"""Reads what the user chose to open."""

import functools
import os
import tomllib
from pathlib import Path
from typing import NamedTuple

from voxca import sources
from voxca.app.document import Origin
from voxca.formats import disk, registry


class Preset(NamedTuple):
    name: str
    family: str
    description: str


@functools.cache
def presets() -> tuple[Preset, ...]:
    """Only the heading of each file is wanted, so no rule is validated."""
    tables = {name: tomllib.loads(disk.read_text(sources.preset_path(name))) for name in sources.presets()}
    return tuple(Preset(name, each["family"], each.get("description", "")) for name, each in tables.items())


def read_origin(source: disk.StrPath) -> Origin:
    start, text = sources.read(source), os.fspath(source)
    if text.lower() in sources.presets():
        return Origin(text.lower(), start, sources.preset_path(text.lower()))
    if (path := Path(text)).is_file():
        return Origin(path.name, start, path.absolute(), registry.read_notes(path))
    return Origin(text, start)
