"""Finds a renderer by name. Nothing is imported until it is needed."""

import pkgutil
from typing import TYPE_CHECKING

from voxca.core.errors import unknown

if TYPE_CHECKING:
    from voxca.render.renderers.base import Renderer

RENDERERS = {
    "raymarch": "voxca.render.renderers.raymarch:Raymarch",
    "mesh": "voxca.render.renderers.mesh:MeshRenderer",
    "boxes": "voxca.render.renderers.boxes:Boxes",
    "lattice": "voxca.render.renderers.lattice:Lattice",
    "path": "voxca.render.renderers.path:PathTracer",
    "slice": "voxca.render.renderers.slice:Slice",
}
FLAT = "slice"
"""The renderer that takes a `MapCamera` and a world's flat view."""
PATH = "path"


def check_renderer(name: str) -> None:
    if not isinstance(name, str) or name not in RENDERERS:
        raise unknown("renderer", name, RENDERERS)


def renderer_type(name: str) -> "type[Renderer]":
    check_renderer(name)
    return pkgutil.resolve_name(RENDERERS[name])


def default_renderer(flat: bool) -> str:
    return FLAT if flat else "raymarch"
