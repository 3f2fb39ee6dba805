"""What a world shows. Renderers see this, and never a rule."""

from dataclasses import dataclass
from typing import Literal

from voxca.compute.volume import Volume
from voxca.core.grid import Array
from voxca.core.look import Marker, Palette

Plane = Literal["xy", "xz"]


@dataclass(frozen=True, eq=False)
class Outskirts:
    """The ground that is drawn round a world whose land reaches its edges."""

    heights: Array
    """Of the edge, at even steps round it: from x = z = 0 along x, then along z, and back."""
    colour: str


@dataclass(frozen=True)
class View:
    types: Volume
    """Indices into the palette. They may be finer than the world's types: a film of water is drawn."""
    palette: Palette
    shade: Volume | None = None
    """Blends each look's `colour` towards its `shaded`."""
    markers: tuple[Marker, ...] = ()
    plane: Plane = "xy"
    """With `xz` the volumes are a map of size (x, z, 1), seen from above with z = 0 at the top."""
    heights: Volume | None = None
    """For a map: the height of the ground, for hill shading."""
    outskirts: Outskirts | None = None
    """The same object stands for as long as they do not change."""
