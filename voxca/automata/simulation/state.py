"""What a world holds, and how it is read, replaced, saved and undone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import numpy as np

from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot

RuleT = TypeVar("RuleT", bound=Rule)
Layout = dict[str, tuple[tuple[int, int, int], type[np.generic]]]


class State(ABC, Generic[RuleT]):
    def __init__(self, rule: RuleT, size: Size, seed: int) -> None:
        self.rule, self.size, self.seed = rule, size, seed
        self.generation = 0

    @property
    @abstractmethod
    def type_names(self) -> tuple[str, ...]: ...

    @property
    def materials(self) -> tuple[str, ...]:
        """What each type is made of."""
        return self.rule.type_materials or self.type_names

    @abstractmethod
    def types(self, box: Box | None = None) -> Array:
        """Of a box within the world, or of all of it."""

    def type_bricks(self) -> Bricks:
        """The types, brick by brick. A sparse family gives them at a cost that follows what it holds."""
        return Bricks.pack(self.types())

    @abstractmethod
    def set_types(self, types: Array) -> None: ...

    @abstractmethod
    def totals(self) -> dict[str, float]:
        """The cells of each type; for a liquid its exact mass, in full cells."""

    def escaped(self) -> dict[str, float]:
        """What has left the world, by type, in full cells."""
        return {}

    @abstractmethod
    def layout(self) -> Layout:
        """The [z, y, x] shape and the dtype of each field."""

    @abstractmethod
    def fields(self) -> dict[str, Array]:
        """A copy of every array of the state."""

    @abstractmethod
    def set_fields(self, fields: Mapping[str, Array]) -> None:
        """Replaces every field. Values out of range are a VoxcaError, raised before anything changes."""

    def extras(self) -> dict[str, Any]:
        """The state that is not an array, as JSON data."""
        return {}

    def set_extras(self, extras: dict[str, Any]) -> None:
        """Takes what `extras` gave. It may come from a damaged file."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    def checkpoint(self) -> Snapshot:
        """A snapshot for undo. A family may leave its fields on the device until they are asked for."""
        return self.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Takes the state of a snapshot of this size."""
        self.check_layout(snapshot)
        self.generation = snapshot.generation
        self.set_fields({name: bricks.unpack() for name, bricks in snapshot.fields.items()})
        self.set_extras(snapshot.extras)

    def check_layout(self, snapshot: Snapshot) -> None:
        found = {name: (field.shape, field.fill.dtype.type) for name, field in snapshot.fields.items()}
        if found != self.layout():
            raise VoxcaError(
                f"the stored fields do not match the rule's, which are {', '.join(self.layout())}"
            )
