"""A place to write to: one file, or a numbered sequence of them."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from voxca.core.errors import VoxcaError
from voxca.formats import disk
from voxca.formats.options import ExportOptions

_FRAME_NUMBER = re.compile(r"\{(?::(0?\d{0,2})d?)?\}|%(0\d{1,2})d")


class Writer(NamedTuple):
    description: str
    function: str
    """Takes an open file and a world, or for a picture the pixels. For a video it is an `Encoder`.

    If the format has options, it takes a `FileSet`, a world and the `ExportOptions`.
    """
    kind: Literal["data", "picture", "video"] = "data"
    selective: bool = False
    """Whether only some rules fit the format."""
    needs_cells: bool = False
    """Whether the format cannot hold an empty world."""
    options: tuple[str, ...] = ()
    """The `ExportOptions` that apply to it."""

    def resolve(self) -> Any:
        return pkgutil.resolve_name(f"voxca.formats.{self.function}")


class FileSet:
    """A file and those that belong beside it, such as a texture. None is replaced until all are written."""

    def __init__(self, path: Path, drafts: ExitStack) -> None:
        self.path, self._drafts = path, drafts
        self.written: list[Path] = []

    @contextmanager
    def opened(self, name: str | None = None) -> Iterator[BinaryIO]:
        """The file itself, or another in its folder."""
        self.written.append(self.path.with_name(name or self.path.name))
        with self._drafts.enter_context(disk.atomic(self.written[-1])).open("wb") as file:
            yield file


class Output:
    def __init__(self, path: Path, writer: Writer) -> None:
        self.path, self.writer = path, writer
        self.numbered = bool(_FRAME_NUMBER.search(path.name))
        with self.errors():
            if "{:" in _FRAME_NUMBER.sub("", path.name):
                raise VoxcaError("this is not a frame number; write it like tree_{:04d}.png")
            if self.numbered and writer.kind == "video":
                raise VoxcaError("a video is one file; leave the frame number out, or write .png files")
            disk.check_writable(self.frame_path(0))
            if writer.kind == "video":
                writer.resolve().check_installed()

    def frame_path(self, number: int) -> Path:
        name = _FRAME_NUMBER.sub(lambda field: format(number, field[1] or field[2] or ""), self.path.name)
        return self.path.with_name(name)

    def errors(self) -> AbstractContextManager[None]:
        return disk.named(self.path, "nothing was replaced, so save somewhere else")

    def write(self, world: Any, options: ExportOptions, number: int = 0) -> list[Path]:
        """Writes a data format. Gives every file written, this one first."""
        with self.errors(), ExitStack() as drafts:
            files = FileSet(self.frame_path(number), drafts)
            if self.writer.options:
                self.writer.resolve()(files, world, options)
            else:
                with files.opened() as file:
                    self.writer.resolve()(file, world)
        return files.written

    @contextmanager
    def opened(self, number: int = 0) -> Iterator[BinaryIO]:
        """The file to write. It replaces an earlier one only if the block succeeds."""
        with self.errors(), disk.atomic(self.frame_path(number)) as draft, draft.open("wb") as file:
            yield file
