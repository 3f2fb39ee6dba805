"""Picks a file's format by its suffix. A format's module is imported only when it is used."""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from voxca.core.errors import VoxcaError, in_bytes, suggestion
from voxca.core.resources import data_folder
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.formats import disk
from voxca.formats.disk import StrPath
from voxca.formats.output import Output, Writer

MB = 2**20
_MESH_OPTIONS = ("asset", "scale", "lods")


class Reader(NamedTuple):
    description: str
    function: str
    limit: int
    """The size of the largest file."""
    contents: Callable[[Path], Any] = disk.read_text
    """Gives what `function` takes."""
    preset: str | None = None
    """For a format that holds no rule: the one that `function` is also given."""


READERS = {
    ".voxca": Reader("voxca world", "archive:read", 65536 * MB, Path),
    ".toml": Reader("voxca rule", "toml_rule:read", 4 * MB, Path),
    ".txt": Reader("classic kernels", "classic:read", 4 * MB),
    ".vox": Reader("MagicaVoxel model", "vox_reader:read", 2048 * MB, disk.read_bytes),
    ".rle": Reader("Golly pattern", "rle:read", 256 * MB),
    ".rle3": Reader("Golly 3D pattern", "rle:read", 256 * MB),
    ".gz": Reader("Golly pattern, compressed", "rle:read_compressed", 256 * MB, Path),
    ".dat": Reader("Simulake scene", "simulake:read", 1024 * MB, disk.read_bytes, preset="sandbox"),
}

WRITERS = {
    ".voxca": Writer("voxca world", "exports:voxca"),
    ".toml": Writer("voxca rule", "exports:toml"),
    ".txt": Writer("classic kernels", "exports:classic", selective=True),
    ".vox": Writer("MagicaVoxel model", "exports:vox", options=("asset", "teardown")),
    ".rle": Writer("Golly pattern", "exports:rle", selective=True),
    ".rle3": Writer("Golly 3D pattern", "exports:rle3", selective=True),
    ".glb": Writer("glTF mesh", "exports:glb", needs_cells=True, options=(*_MESH_OPTIONS, "sway")),
    ".ply": Writer("PLY mesh", "exports:ply", needs_cells=True, options=(*_MESH_OPTIONS, "sway")),
    ".obj": Writer("Wavefront mesh", "exports:obj", needs_cells=True, options=_MESH_OPTIONS),
    ".schem": Writer("Minecraft schematic", "exports:schem", needs_cells=True, options=("asset",)),
    ".npy": Writer("NumPy array of types", "exports:npy"),
    ".png": Writer("picture", "exports:png", kind="picture"),
    ".gif": Writer("animation", "gif:GifEncoder", kind="video"),
    ".mp4": Writer("video", "mp4:Mp4Encoder", kind="video"),
}


def read(path: StrPath) -> Rule | Snapshot:
    path = Path(path)
    with disk.named(path):
        reader = READERS[_suffix(path, READERS, "opens")]
        _check_size(path, reader.limit)
        rules = [read(data_folder("presets") / f"{reader.preset}.toml")] if reader.preset else []
        parse = pkgutil.resolve_name(f"voxca.formats.{reader.function}")
        return parse(reader.contents(path), *rules)


def output(path: StrPath) -> Output:
    """A place to write to. A path that cannot be written, or an unknown suffix, is refused here."""
    return Output(Path(path), writer_of(path))


def writer_of(path: StrPath) -> Writer:
    with disk.named(Path(path)):
        return WRITERS[_suffix(Path(path), WRITERS, "writes")]


def write_snapshot(path: StrPath, snapshot: Snapshot, notes: dict[str, Any] | None = None) -> None:
    """Writes a .voxca file, from any thread. `notes` is JSON data for `read_notes`, such as a camera."""
    from voxca.formats import archive

    with output(path).opened() as file:
        archive.write(file, snapshot, notes)


def read_notes(path: StrPath) -> dict[str, Any]:
    """The notes saved in a .voxca file. A file of any other format has none."""
    from voxca.formats import archive

    with disk.named(path):
        return archive.read_notes(Path(path)) if Path(path).suffix.lower() == ".voxca" else {}


def _suffix(path: Path, known: dict[str, Any], verb: str) -> str:
    if (suffix := path.suffix.lower()) in known:
        return suffix
    if suffix in READERS | WRITERS or not suffix:
        raise VoxcaError(f"voxca {verb} only {', '.join(known)} files; choose one of those")
    raise VoxcaError(f"unknown suffix '{path.suffix}'; {suggestion(suffix, known)}")


def _check_size(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise VoxcaError("this is a folder or a device; name a file")
    if size == 0:
        raise VoxcaError("the file is empty; save or copy it again")
    if size > limit:
        raise VoxcaError(
            f"the file is {in_bytes(size)}, and a {path.suffix} file may be at most {limit // MB} MB; "
            "check that it is the right one"
        )
