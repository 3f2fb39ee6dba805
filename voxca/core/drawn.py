"""A world's cells as they are drawn, which is what every export stores."""

from dataclasses import dataclass

from voxca.core.bricks import Bricks
from voxca.core.look import Palette


@dataclass(frozen=True)
class Drawn:
    cells: Bricks
    """uint8 indices into the palette. 0 is empty."""
    palette: Palette
    """It may be finer than the world's types: a leaf can have several tones."""
    types: tuple[int, ...]
    """For each look of the palette, the type that has it."""
