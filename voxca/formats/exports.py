"""Hands each format the part of a world that it stores."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol

import numpy as np

from voxca.automata.simulation import Simulation
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.formats.options import ExportOptions
from voxca.formats.output import FileSet
from voxca.formats.solid import Solid

if TYPE_CHECKING:
    from voxca.formats.mesh.build import Mesh

_SLAB = 2**24
"""About how many cells of an .npy are unpacked at a time."""


class Saveable(Protocol):
    """What the formats need of a `World`."""

    @property
    def rule(self) -> Rule: ...
    @property
    def simulation(self) -> Simulation: ...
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


def vox(files: FileSet, world: Saveable | Solid, options: ExportOptions) -> None:
    from voxca.formats.vox_writer import write

    with files.opened() as file:
        write(file, _solid(world), options)


def schem(files: FileSet, world: Saveable | Solid, _: ExportOptions) -> None:
    from voxca.formats.schem import write

    with files.opened() as file:
        write(file, _solid(world).cropped())


def rle(file: BinaryIO, world: Saveable, three_d: bool = False) -> None:
    from voxca.formats.rle import write

    file.write(write(world.snapshot(), three_d).encode())


def rle3(file: BinaryIO, world: Saveable) -> None:
    rle(file, world, three_d=True)


def glb(files: FileSet, world: Saveable | Solid, options: ExportOptions) -> None:
    from voxca.formats.mesh.glb import write

    for path, mesh in _levels(files, world, options):
        with files.opened(path.name) as file:
            write(file, mesh, path.stem if options.asset else "world")


def ply(files: FileSet, world: Saveable | Solid, options: ExportOptions) -> None:
    from voxca.formats.mesh.ply import write

    for path, mesh in _levels(files, world, options, takes_texture=False):
        with files.opened(path.name) as file:
            write(file, mesh)


def obj(files: FileSet, world: Saveable | Solid, options: ExportOptions) -> None:
    from voxca.formats.mesh.obj import one_word, write, write_materials

    for path, mesh in _levels(files, world, options):
        name = one_word(path.stem)
        texture = f"{name}_colours.png" if mesh.texture else None
        with files.opened(path.name) as file:
            write(file, mesh, name)
        with files.opened(f"{name}.mtl") as file:
            write_materials(file, mesh, name, texture)
        if mesh.texture:
            with files.opened(texture) as file:
                file.write(mesh.texture)


def _solid(world: Saveable | Solid) -> Solid:
    """The window takes the cells first, and then writes them on another thread."""
    return world if isinstance(world, Solid) else Solid.of(world.simulation)


def _levels(
    files: FileSet, world: Saveable | Solid, options: ExportOptions, takes_texture: bool = True
) -> Iterator[tuple[Path, "Mesh"]]:
    """Each level of detail has its own file, since an engine draws all that a file holds at once."""
    from voxca.formats.mesh.build import meshes

    for level, mesh in enumerate(meshes(_solid(world), options, takes_texture)):
        yield files.path.with_stem(files.path.stem + f"_LOD{level}" * (level > 0)), mesh


def npy(file: BinaryIO, world: Saveable) -> None:
    types = world.simulation.type_bricks()
    np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": types.shape})
    width, height, depth = types.size
    layers = min(max(_SLAB // (width * height), 1), BRICK)
    for z in range(0, depth, layers):
        file.write(types.region(Box((0, 0, z), (width, height, min(z + layers, depth)))).data)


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
