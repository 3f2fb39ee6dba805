"""The solid cells of a world, with all that an export needs to know about each look."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from voxca.automata.simulation import Simulation
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import BRICK, Array, Box, Point, Size, brick_counts
from voxca.core.look import Look


class Kind(NamedTuple):
    """What a value of the cells stands for."""

    look: Look
    type: int
    name: str
    """Of the type."""
    material: str
    block: str | None

    @property
    def clear(self) -> bool:
        """Whether what is behind it shows."""
        return self.look.transparency > 0 or self.look.form == "gas"

    @property
    def light(self) -> float:
        """What it gives off, in multiples of its colour."""
        return max(self.look.emission, self.look.glow)


@dataclass(frozen=True)
class Solid:
    cells: Bricks
    """Indices into `kinds`."""
    kinds: tuple[Kind, ...]
    extent: Size
    """The part of `cells` that is in use."""
    offset: Point = (0, 0, 0)
    """Where the first cell was in the world, which the grain of its colour depends on."""
    pivot: tuple[float, float, float] = (0, 0, 0)
    """The point of the cells that becomes the file's origin."""
    cell_side: int = 1
    """In cells of the world: more than 1 at a lower level of detail."""

    @classmethod
    def of(cls, simulation: Simulation) -> "Solid":
        drawn = simulation.drawn()
        types = list(zip(simulation.type_names, simulation.materials, simulation.blocks, strict=True))
        kinds = (
            Kind(look, kind, *types[kind]) for look, kind in zip(drawn.palette, drawn.types, strict=True)
        )
        return cls(drawn.cells, tuple(kinds), drawn.cells.size)

    def table(self, value: Callable[[Kind], object], dtype: type[np.generic] = np.uint8) -> Array:
        """A value for each of the 256 that a cell can hold. That of an empty cell is 0."""
        table = np.zeros(256, dtype)
        table[1 : len(self.kinds)] = [value(kind) for kind in self.kinds[1:]]
        return table

    @property
    def clear(self) -> Array:
        return self.table(lambda kind: kind.clear, np.bool_)

    def points(self, chosen: Array) -> Array:
        """[n, 3]: the cells whose value a table of booleans chooses."""
        batches = (points for points, _ in self.cells.mapped(chosen).cells())
        return np.concatenate([np.zeros((0, 3), np.int64), *batches])

    def cropped(self) -> "Solid":
        """Starts at the lowest solid corner, is padded to whole bricks, and has its pivot at the foot."""
        if (bounds := self.cells.bounds()) is None:
            raise empty_world()
        (x, y, z), (nx, ny, nz) = bounds.low, brick_counts(bounds.size)
        cells = self.cells.moved((-x, -y, -z), (nx * BRICK, ny * BRICK, nz * BRICK))
        cropped = replace(self, cells=cells, extent=bounds.size, offset=bounds.low)
        return replace(cropped, pivot=cropped._foot())

    def _foot(self) -> tuple[float, float, float]:
        """The middle of the lowest layer, to half a cell. Leaves that hang down to it do not count."""
        floor = self.cells.region(Box((0, 0, 0), (self.extent[0], 1, self.extent[2])))[:, 0]
        firm = self.table(lambda kind: kind.material != "leaf", np.bool_)[floor]
        z, x = (round(2 * along.mean() + 1) / 2 for along in np.nonzero(firm if firm.any() else floor))
        return x, 0, z


def empty_world() -> VoxcaError:
    return VoxcaError("the world is empty, so it has no shape to save; step or paint it first")
