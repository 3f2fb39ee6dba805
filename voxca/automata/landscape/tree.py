"""What a landscape knows of each tree, beside its cells."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from voxca.core.grid import Array, Box, Point

MAX_TREES = 2**16 - 1
Stage = Literal["growing", "grown", "snag", "falling", "log"]
"""A snag is dead and standing. A stump is a log."""
Count = Annotated[int, Field(ge=0, lt=2**63)]


class TreeRecord(NamedTuple):
    species: str
    foot: Point
    """The lowest cell of its trunk."""
    age: int
    """In generations since it was planted."""
    alive: bool


@dataclass
class Tree:
    """A piece that has broken off a tree is a Tree too, but is not `listed`."""

    number: Annotated[int, Field(ge=1, le=MAX_TREES)]
    """What its cells hold in the field `tree`. It is given to another once this one has rotted away."""
    species: str
    foot: Point
    born: Count
    box: Box
    """It holds every cell that the tree has had."""
    anchor: Point
    """A cell of the ground that it stands on. If that goes, its support is worked out again."""
    stage: Stage = "growing"
    since: Count = 0
    """The generation at which it reached this stage."""
    listed: bool = True
    grown: Count = 0
    """Generations of its rule."""
    widened_at: Count = 0
    """The last of those in which its box grew."""
    surveyed: Box | None = None
    """Where its plot has been told of its surroundings."""
    leaves: Count = 0
    """As many as it had when it stopped growing."""
    spread: Count = 0
    """The most columns that it has covered since."""
    strain: Count = 0
    """It rises with shade and with the wrong soil, and falls without them."""
    flooded: Count = 0
    """Generations for which it has stood in water."""
    bare: bool = False
    """Whether it has shed its leaves for the winter."""

    @property
    def alive(self) -> bool:
        return self.stage in ("growing", "grown")

    def record(self, generation: int) -> TreeRecord:
        return TreeRecord(self.species, self.foot, generation - self.born, self.alive)

    def include(self, box: Box | None) -> None:
        if box and (box := self.box.union(box)) != self.box:
            self.box, self.widened_at = box, self.grown


def box_of(points: Array) -> Box:
    (x0, y0, z0), (x1, y1, z1) = points.min(axis=0).tolist(), (points.max(axis=0) + 1).tolist()
    return Box((x0, y0, z0), (x1, y1, z1))
