"""All that resuming a world needs. Saves, undo and a change of back end go through it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from voxca.core.bricks import Bricks
from voxca.core.grid import Size
from voxca.core.rule import Rule


@dataclass(frozen=True)
class Snapshot:
    rule: Rule
    size: Size
    seed: int
    generation: int
    fields: Mapping[str, Bricks]
    extras: dict[str, Any] = field(default_factory=dict)
    """State that is not an array, such as units. It must survive a round trip through JSON."""

    @property
    def nbytes(self) -> int:
        return sum(bricks.nbytes for bricks in self.fields.values())

    def release(self) -> None:
        """Frees whatever a snapshot kept on a device. Call it when one is dropped from the undo history."""
