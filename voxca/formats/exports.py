"""Hands each format the part of a world that it stores."""

import io
from typing import Any, BinaryIO, Protocol

import numpy as np

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.core.look import Palette
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot


class Saveable(Protocol):
    """What the formats need of a `World`."""

    @property
    def rule(self) -> Rule: ...
    @property
    def type_names(self) -> tuple[str, ...]: ...
    @property
    def palette(self) -> Palette: ...
    def types(self) -> Array: ...
    def snapshot(self) -> Snapshot: ...
    def render(self, size: tuple[int, int] = ..., renderer: str | None = ..., **options: Any) -> Array: ...


def voxca(file: BinaryIO, world: Saveable) -> None:
    from voxca.formats.archive import write

    write(file, world.snapshot())


def toml(file: BinaryIO, world: Saveable) -> None:
    from voxca.formats.toml_writer import dump

    file.write(dump(world.rule).encode())


def classic(file: BinaryIO, world: Saveable) -> None:
    from voxca.formats.classic import write

    file.write(write(world.rule).encode())


def vox(file: BinaryIO, world: Saveable) -> None:
    from voxca.formats.vox_writer import write

    write(file, world.types(), world.palette)


def rle(file: BinaryIO, world: Saveable, three_d: bool = False) -> None:
    from voxca.formats.rle import write

    file.write(write(world.snapshot(), three_d).encode())


def rle3(file: BinaryIO, world: Saveable) -> None:
    rle(file, world, three_d=True)


def glb(file: BinaryIO, world: Saveable) -> None:
    from voxca.formats.mesh import write_glb

    write_glb(file, world.types(), world.palette, world.type_names)


def ply(file: BinaryIO, world: Saveable) -> None:
    from voxca.formats.mesh import write_ply

    write_ply(file, world.types(), world.palette)


def npy(file: BinaryIO, world: Saveable) -> None:
    types = np.ascontiguousarray(world.types())
    # np.save would hide the cause of a failed write.
    np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(types))
    file.write(types.data)


def png(file: BinaryIO, pixels: Array) -> None:
    from PIL import Image

    Image.fromarray(pixels).save(file, "PNG")


def preview(world: Saveable) -> bytes | None:
    """A PNG, or nothing where there is no OpenGL to draw with."""
    file = io.BytesIO()
    try:
        png(file, world.render())
    except VoxcaError:
        return None
    return file.getvalue()
