"""Camera paths, in a TOML file of their own or in the notes of a .voxca file."""

import tomllib
from pathlib import Path
from typing import Any

from voxca.core.errors import VoxcaError
from voxca.core.rule import RuleError, validated
from voxca.formats import disk, registry
from voxca.render.camera_path import CameraPath

VERSION = 1
_NOTE = "camera_path"


def read(path: disk.StrPath) -> CameraPath:
    """A path that can be flown."""
    path = Path(path)
    notes = registry.read_notes(path)
    with disk.named(path):
        if path.suffix.lower() != ".voxca":
            flight = _parse(_table(disk.read_text(path)))
        elif _NOTE in notes:
            flight = _parse(notes[_NOTE])
        else:
            raise VoxcaError("this save has no camera path; mark keyframes in the window, and save it again")
        if len(flight.key) < 2:
            raise VoxcaError("a camera path needs at least two keyframes; add a [[key]] for each")
    return flight


def write(path: disk.StrPath, flight: CameraPath) -> None:
    import tomlkit

    with disk.named(path), disk.atomic(Path(path)) as draft:
        draft.write_text(tomlkit.dumps(_plain(flight)), encoding="utf-8")


def as_notes(flight: CameraPath) -> dict[str, Any]:
    return {_NOTE: _plain(flight)} if flight.key else {}


def from_notes(notes: dict[str, Any]) -> CameraPath:
    """Empty if there is none. A damaged one is dropped, since the world is worth opening without it."""
    try:
        return _parse(notes.get(_NOTE, {}))
    except VoxcaError as error:
        disk.warn(f"the camera path is damaged, and was left out ({error})")
        return CameraPath()


def _plain(flight: CameraPath) -> dict[str, Any]:
    return {"version": VERSION} | flight.model_dump(mode="json", exclude_none=True)


def _table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise VoxcaError(f"not valid TOML: {error}; correct that line") from None


def _parse(data: Any) -> CameraPath:
    if isinstance(data, dict):
        data = dict(data)
        if (version := data.pop("version", VERSION)) != VERSION:
            cause = f"this voxca reads version {VERSION}, not {version!r:.20}; correct it, or upgrade voxca"
            raise RuleError(("version",), cause)
    return validated(CameraPath, data)
