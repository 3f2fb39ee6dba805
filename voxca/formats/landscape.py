"""Reads the files that a landscape's scene file names, and puts what they hold into its rule."""

from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath
from typing import Any

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.landscape.embedded import MODEL_SIDE, HeightMap, PackedModel
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.species import MAX_SPECIES, name_for
from voxca.automata.landscape.terrain import props
from voxca.core.errors import VoxcaError, suggestion
from voxca.core.grid import size_text
from voxca.core.resources import data_folder
from voxca.core.rule import KeyPath, RuleError
from voxca.core.snapshot import Snapshot
from voxca.formats import disk, height_map, registry

_within_scene = ContextVar("within_scene", default=False)
"""So that a scene which names itself is refused, and not read for ever."""


def parse(data: dict[str, Any], folder: Path) -> LandscapeRule:
    """Names are relative to `folder`. What is malformed is left for the rule's validation."""
    if _within_scene.get():
        raise VoxcaError("this is a landscape, not a tree; choose a growth rule")
    outer = _within_scene.set(True)
    try:
        rule = LandscapeRule.parse(_with_files(data, folder))
    finally:
        _within_scene.reset(outer)
    if rule.scene.trees and not rule.species:
        disk.warn("scene.trees has no species to plant; list one under [[species]]")
    if not rule.scene.props or data.get("standard_materials") is False:  # one that voxca wrote has its tones
        return rule
    return props.with_colours(rule, sum((each.colour_counts() for each in rule.scene.props), Counter()))


def _with_files(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    def filled(entry: Any, path: KeyPath, key: str, read: Callable[[str, Path], dict[str, Any]]) -> Any:
        """An entry that lacks `key` takes it, and others, from the file that it names."""
        entry = {"source": entry} if isinstance(entry, str) else entry
        if not isinstance(entry, dict) or key in entry:
            return entry
        try:
            if not isinstance(source := entry.get("source"), str) or not source.strip() or "\0" in source:
                raise VoxcaError('give the name of its file here, in quotes: source = "..."')
            return read(source.strip(), folder) | entry
        except VoxcaError as error:
            raise RuleError((*path, "source"), str(error)) from None

    data = dict(data)
    if isinstance(listed := data.get("species"), list):
        if len(listed) > MAX_SPECIES:
            raise RuleError(("species",), f"there are {len(listed)}; list {MAX_SPECIES} at most")
        data["species"] = [filled(each, ("species", n), "rule", _species) for n, each in enumerate(listed)]
    if isinstance(scene := data.get("scene"), dict):
        data["scene"] = scene = dict(scene)
        if "height_map" in scene:
            scene["height_map"] = filled(scene["height_map"], ("scene", "height_map"), "cells", _height_map)
        if isinstance(listed := scene.get("props"), list):
            scene["props"] = [
                filled(each, ("scene", "props", n), "cells", _prop) for n, each in enumerate(listed)
            ]
    return data


def _file(source: str, folder: Path) -> Path:
    """Either slash parts folders, so that a scene opens on any system."""
    return folder / PureWindowsPath(source).as_posix()


def _species(source: str, folder: Path) -> dict[str, Any]:
    presets = {each.stem: each for each in sorted(data_folder("presets").glob("*.toml"))}
    file = presets.get(source.lower(), _file(source, folder))
    if not file.suffix:
        raise VoxcaError(f"unknown preset {source!r:.40}; {suggestion(source, presets)}")
    found = registry.read(file)
    if not isinstance(rule := found.rule if isinstance(found, Snapshot) else found, GrowthRule):
        raise VoxcaError(f"{source!r:.60} is not a tree; choose a growth rule")
    return {"name": name_for(file.name), "rule": rule.plain()}


def _height_map(source: str, folder: Path) -> dict[str, Any]:
    with disk.named(file := _file(source, folder)):
        return HeightMap.packed(height_map.read(file))


def _prop(source: str, folder: Path) -> dict[str, Any]:
    if (file := _file(source, folder)).suffix.lower() != ".vox":
        raise VoxcaError(f"{source!r:.60} is not a model; name a .vox file")
    model = registry.read(file)
    assert isinstance(model, Snapshot)
    cells = model.fields["types"]
    if (bounds := cells.bounds()) is None:
        raise VoxcaError(f"{file}: the model is empty; choose another")
    if max(bounds.size) > MODEL_SIDE:
        raise VoxcaError(f"{file}: it is {size_text(bounds.size)}, over {MODEL_SIDE} a side; split it")
    return PackedModel.packed(cells.region(bounds)) | {"colours": model.rule.plain()["colours"]}
