"""Turns a solid into meshes, one for each level of detail. y is up."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxca.core.grid import Array
from voxca.formats.disk import warn
from voxca.formats.materials import known_material
from voxca.formats.mesh.faces import NORMALS, Quads, surface
from voxca.formats.options import ExportOptions
from voxca.formats.solid import Kind, Solid, empty_world

LEVEL_SHARE = 0.3
"""The most triangles that a level of detail may have, as a share of the one before."""


class Part(NamedTuple):
    """The faces of one material."""

    name: str
    kind: Kind
    positions: Array
    normals: Array
    quads: Array
    """[n, 4] indices of vertices, anticlockwise from outside."""
    uvs: Array | None = None
    sway: Array | None = None

    @property
    def opacity(self) -> float:
        """Glass is seen by what it reflects, and a liquid by its depth, so neither is ever quite clear."""
        least, most = {"solid": (0.15, 1.0), "liquid": (0.55, 1.0), "gas": (0.15, 0.5)}[self.kind.look.form]
        return min(max(1 - self.kind.look.transparency, least), most)


@dataclass(frozen=True)
class Mesh:
    parts: list[Part]
    texture: bytes | None = None
    """A PNG, which then gives the colours."""

    def material_name(self, part: Part, owner: str) -> str:
        """Engines share materials of one name among files, which would give a mesh another's texture."""
        return part.name if self.texture is None else f"{owner}_{part.name}"


def meshes(solid: Solid, options: ExportOptions, takes_texture: bool) -> Iterator[Mesh]:
    if not options.asset:
        yield _plain(solid, options.scale)
        return
    solid = solid.cropped()
    groups = _materials(solid) if takes_texture else np.arange(256, dtype=np.uint8)
    for level, quads in itertools.islice(_levels(solid, groups), options.lods):
        yield _asset(level, quads, options, takes_texture)


def _plain(solid: Solid, scale: float) -> Mesh:
    """Faces are not merged, since that would leave T-junctions, and the mesh would not be closed."""
    quads = surface(solid.cells, np.arange(256, dtype=np.uint8), solid.clear, merge=False)
    if not len(quads.faces):
        raise empty_world()
    sides, parts = (6, *np.add(solid.cells.size, 1)), []
    for name, kind, span in _spans(solid, quads, by_material=False):
        own = Quads(*(array[span] for array in quads))
        # Corners are shared only by faces that point the same way, so that the normals are flat.
        keys = np.ravel_multi_index((own.faces[:, None], *np.moveaxis(own.corners(), 2, 0)), sides)
        welded, indices = np.unique(keys, return_inverse=True)
        faces, *position = np.unravel_index(welded, sides)
        positions = (np.stack(position, axis=1) * scale).astype("<f4")
        parts.append(Part(name, kind, positions, NORMALS[faces], indices.astype("<u4").reshape(-1, 4)))
    return Mesh(parts)


def _materials(solid: Solid) -> Array:
    """For each value, the first that a file can give the same material."""
    first: dict[object, int] = {}
    groups = np.zeros(256, np.uint8)
    for value, kind in enumerate(solid.kinds[1:], 1):
        groups[value] = first.setdefault(
            (known_material(kind), kind.light, kind.look.transparency, kind.clear), value
        )
    return groups


def _levels(solid: Solid, groups: Array) -> Iterator[tuple[Solid, Quads]]:
    """The full solid, then each time the finest one that has few enough faces."""
    from voxca.formats.mesh.detail import ever_coarser
    from voxca.formats.searches import without_hollows

    clear, most, made = solid.clear, np.inf, 0
    for level in itertools.chain([solid], ever_coarser(solid)):
        quads = surface(without_hollows(level.cells, clear), groups, clear, merge=True)
        if len(quads.faces) <= most:
            yield level, quads
            most, made = LEVEL_SHARE * len(quads.faces), made + 1
        if most < len(NORMALS):
            break
    warn(f"the shape is too simple for more than {made} level{'s' * (made > 1)} of detail")


def _asset(solid: Solid, quads: Quads, options: ExportOptions, takes_texture: bool) -> Mesh:
    from voxca.formats.mesh.sway import bending, sway_weights
    from voxca.formats.mesh.texture import textured

    corners = quads.corners().reshape(-1, 3)
    positions = corners.astype("<f4")
    positions -= np.array(solid.pivot, "<f4")
    positions *= solid.cell_side * options.scale
    normals = NORMALS.repeat(4, axis=0).reshape(6, -1).take(quads.faces, axis=0).reshape(-1, 3)
    texture, uvs = textured(solid, quads) if takes_texture else (None, None)
    sway = sway_weights(solid, corners, bending(solid)[quads.groups].repeat(4)) if options.sway else None
    parts = []
    for name, kind, span in _spans(solid, quads, by_material=takes_texture):
        own = slice(4 * span.start, 4 * span.stop)
        indices = np.arange(own.stop - own.start, dtype="<u4").reshape(-1, 4)
        extras = None if uvs is None else uvs[span].reshape(-1, 2), None if sway is None else sway[own]
        parts.append(Part(name, kind, positions[own], normals[own], indices, *extras))
    return Mesh(parts, texture)


def _spans(solid: Solid, quads: Quads, by_material: bool) -> Iterator[tuple[str, Kind, slice]]:
    """A name of its own for each group, its kind, and its quads."""
    uses: Counter[str] = Counter()
    ends = np.searchsorted(quads.groups, np.arange(257)).tolist()
    for kind, (start, stop) in zip(solid.kinds, itertools.pairwise(ends), strict=False):
        if start < stop:
            name = known_material(kind) if by_material else kind.name
            uses[name] += 1
            yield (name if uses[name] == 1 else f"{name} ({uses[name]})"), kind, slice(start, stop)
