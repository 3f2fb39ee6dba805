"""Reads what the user chose to open, and keeps a world's ties to its files."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from voxca import sources
from voxca.app.session.watcher import Watcher
from voxca.core.grid import Size
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.formats import disk, registry
from voxca.world import origin_of


@dataclass(frozen=True)
class Origin:
    """Where a world came from."""

    name: str
    start: Rule | Snapshot
    path: Path | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    """What the window stored with it, such as the camera."""
    recovered: bool = False
    """Whether it is an autosave."""

    @property
    def rule(self) -> Rule:
        return self.start if isinstance(self.start, Rule) else self.start.rule

    @property
    def stem(self) -> str:
        """A name for the files that are made from it."""
        return self.path.stem if self.path else re.sub(r"[^\w,-]+", "_", self.name)


@dataclass(eq=False)
class Ties:
    """The files that a world belongs to, and what they hold."""

    origin: Origin
    opening_size: Size
    rule_file: Watcher
    loaded_rule: Rule
    """The rule as it was last read from a rule file or written to one."""
    save_path: Path | None
    saved_rule: Rule | None = None
    saved_cells: int = 0
    """The `cells_revision` that was last saved."""
    camera_path_edited: bool = False

    @classmethod
    def of(cls, origin: Origin, size: Size) -> "Ties":
        rule_path = origin.path if isinstance(origin.start, Rule) else None
        save_path = origin.path if origin.path and origin.path.suffix.lower() == ".voxca" else None
        return cls(origin, size, Watcher(rule_path), origin.rule, save_path)


def read_origin(
    source: disk.StrPath, dials: Mapping[str, float] | None = None, inside: disk.StrPath | None = None
) -> Origin:
    start, text = origin_of(source, dials, inside), os.fspath(source)
    if text.lower() in sources.presets():
        return Origin(text.lower(), start, sources.preset_path(text.lower()))
    if (path := Path(text)).is_file():
        return Origin(path.name, start, path.absolute(), registry.read_notes(path))
    return Origin(text, start)
