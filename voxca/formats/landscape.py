"""Reads the files that a landscape's scene file names, and puts what they hold into its rule."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.species import MAX_SPECIES, name_for
from voxca.core.errors import VoxcaError, suggestion
from voxca.core.resources import data_folder
from voxca.core.rule import KeyPath, RuleError
from voxca.formats import registry


def parse(data: dict[str, Any], folder: Path) -> LandscapeRule:
    """Names are relative to `folder`. What is malformed is left for the rule's validation."""
    if isinstance(listed := data.get("species"), list) and len(listed) <= MAX_SPECIES:
        data = data | {"species": [_species(each, ("species", n), folder) for n, each in enumerate(listed)]}
    return LandscapeRule.parse(data)


def _species(entry: Any, path: KeyPath, folder: Path) -> Any:
    entry = {"source": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or "rule" in entry:
        return entry
    with _at((*path, "source")):
        if not isinstance(source := entry.get("source"), str):
            raise VoxcaError('name a preset or a rule file here, like source = "oak"')
        presets = {each.stem: each for each in sorted(data_folder("presets").glob("*.toml"))}
        file = presets.get(source.lower(), folder / source)
        if not file.suffix:
            raise VoxcaError(f"unknown preset {source!r:.40}; {suggestion(source, presets)}")
        found = registry.read(file)
        if not isinstance(rule := getattr(found, "rule", found), GrowthRule):
            raise VoxcaError(f"{source!r:.60} is not a tree; choose a growth rule")
    return {"name": name_for(file.name), "rule": rule.plain()} | entry


@contextmanager
def _at(path: KeyPath) -> Iterator[None]:
    try:
        yield
    except VoxcaError as error:
        raise RuleError(path, str(error)) from None
