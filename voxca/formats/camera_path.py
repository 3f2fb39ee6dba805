"""Camera paths, in a TOML file of their own or in the notes of a .voxca file."""

from functools import partial
from pathlib import Path
from typing import Any

from voxca.core.errors import VoxcaError
from voxca.core.rule import validated
from voxca.formats import disk, registry, toml_text
from voxca.render.camera_path import CameraPath

_NOTE = "camera_path"


def read(path: disk.StrPath) -> CameraPath:
    """A path that can be flown."""
    path = Path(path)
    notes = registry.read_notes(path)
    with disk.named(path):
        if path.suffix.lower() != ".voxca":
            flight = toml_text.parse(disk.read_text(path), partial(validated, CameraPath))
        elif _NOTE in notes:
            flight = _parse_note(notes[_NOTE])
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
        return _parse_note(notes.get(_NOTE, {}))
    except VoxcaError as error:
        disk.warn(f"the camera path is damaged, and was left out ({error})")
        return CameraPath()


def _plain(flight: CameraPath) -> dict[str, Any]:
    return {"version": toml_text.VERSION} | flight.model_dump(mode="json", exclude_none=True)


def _parse_note(note: Any) -> CameraPath:
    return validated(CameraPath, toml_text.without_version(note) if isinstance(note, dict) else note)
