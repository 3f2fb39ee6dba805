"""A place to write to: one file, or a numbered sequence of them."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from voxca.core.errors import VoxcaError
from voxca.formats import disk

_FRAME_NUMBER = re.compile(r"\{(?::(0?\d{0,2})d?)?\}|%(0\d{1,2})d")


class Writer(NamedTuple):
    description: str
    function: str
    """Takes an open file and a world, or for a picture the pixels. For a video it is an `Encoder`."""
    kind: Literal["data", "picture", "video"] = "data"
    selective: bool = False
    """Whether only some rules fit the format."""
    needs_cells: bool = False
    """Whether the format cannot hold an empty world."""

    def resolve(self) -> Any:
        return pkgutil.resolve_name(f"voxca.formats.{self.function}")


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

    @contextmanager
    def opened(self, number: int = 0) -> Iterator[BinaryIO]:
        """The file to write. It replaces an earlier one only if the block succeeds."""
        with self.errors(), disk.atomic(self.frame_path(number)) as draft, draft.open("wb") as file:
            yield file
