"""What a family implements. `World`, the window and the formats use a family through this alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from voxca.compute.device import Device
from voxca.compute.scope import Scope
from voxca.compute.view import Plane, View
from voxca.core.bricks import Bricks
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size, size_text
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Action, Stroke, Tool

RuleT = TypeVar("RuleT", bound=Rule)
Layout = dict[str, tuple[tuple[int, int, int], type[np.generic]]]


class Simulation(ABC, Generic[RuleT]):
    """A rule's state on one device.

    The constructor checks the size and allocates; then either `start` or `restore` fills the state.
    `World` has already checked names, shapes and dtypes, and makes one call at a time.
    """

    plane: ClassVar[Plane] = "xy"
    """The axes that a size of two numbers gives, and that the slice view shows."""
    dispatches: ClassVar[tuple[str, ...]] = ()
    """The ways to step, if there is a choice."""

    def __init__(self, rule: RuleT, size: Size, seed: int, device: Device) -> None:
        self.rule, self.size, self.seed, self.device = rule, size, seed, device
        self.scope = Scope(device, f"a {size_text(size)} {rule.family} world")
        """Owns all that the world allocates."""
        self.generation = 0
        self.widens = False
        """Whether `step` may enlarge `size`, to keep a pattern clear of the edges."""
        self.dispatch = "auto"

    # Running

    @abstractmethod
    def start(self) -> None:
        """Sets up the rule's opening scene, scaled or clipped to the size."""

    @abstractmethod
    def step(self, count: int) -> None:
        """Advances `generation` by `count`. The work may still be queued on return."""

    def adopt(self, rule: RuleT) -> bool:
        """Switches to an edited rule in place, if it can. If not, the world is rebuilt from its snapshot."""
        return False

    def release(self) -> None:
        self.scope.release()

    # State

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

    def totals(self) -> dict[str, float]:
        counts = sum(np.bincount(layer.ravel(), minlength=len(self.type_names)) for layer in self.types())
        return dict(zip(self.type_names, np.asarray(counts).tolist(), strict=True))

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

    def snapshot(self) -> Snapshot:
        fields = {name: Bricks.pack(array) for name, array in self.fields().items()}
        return Snapshot(self.rule, self.size, self.seed, self.generation, fields, self.extras())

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

    # Showing

    @property
    @abstractmethod
    def palette(self) -> Palette:
        """A look for each of `type_names`."""

    def drawn(self) -> Drawn:
        """The cells and their looks, for export. Override it where a type has more than one look."""
        return Drawn(self.type_bricks(), self.palette, tuple(range(len(self.palette))))

    @property
    def blocks(self) -> tuple[str | None, ...]:
        """For each type, the Minecraft block that the rule asks for. With None, its material decides."""
        return (None,) * len(self.type_names)

    @abstractmethod
    def view(self, flat: bool, overlay: str | None = None) -> View:
        """The present state, for the slice renderer (`flat`) or a 3D one. Cheap if nothing has changed.

        `overlay` is one of `overlays`, to show as a heat map in place of the types.
        """

    @property
    def flat(self) -> bool:
        """Whether the slice renderer suits this world."""
        return self.plane == "xz" or self.size[2] == 1

    def subject(self) -> Box:
        """What a camera should frame, including what is yet to grow."""
        return Box((0, 0, 0), self.size)

    @property
    def overlays(self) -> tuple[str, ...]:
        """The fields that can be shown as a heat map."""
        return ()

    def status(self) -> str:
        """A few words for the readout."""
        return ""

    # Editing

    @property
    def tools(self) -> tuple[Tool, ...]:
        return ()

    def apply(self, stroke: Stroke) -> None:
        """Uses one of `tools`. The stroke may reach outside the world."""
        raise NotImplementedError

    def paint(self, mask: Mask, type_index: int) -> None:
        """Gives one type to some cells. All others keep their whole state."""
        for box, chosen in mask.pieces():
            self.stamp(box, chosen, type_index)

    def stamp(self, box: Box, mask: Array, type_index: int) -> None:
        """Gives one type to the cells of a [z, y, x] mask over `box`. All others keep their whole state."""
        fields, extras, types = self.fields(), self.extras(), self.types()
        types[box.slices][mask] = type_index
        self.set_types(types)
        for name, stamped in self.fields().items():
            part, chosen = box.slices, mask
            if stamped.shape[1] != self.size[1]:  # a map, with one value for each column
                part, chosen = (part[0], slice(None), part[2]), np.asarray(mask.any(axis=1, keepdims=True))
            np.copyto(fields.setdefault(name, stamped)[part], stamped[part], where=chosen)
        self.set_fields(fields)
        self.set_extras(extras)

    @property
    def actions(self) -> tuple[Action, ...]:
        return ()

    def act(self, name: str) -> Snapshot | None:
        """Does one of `actions`: in place, or by returning a snapshot of any size for the world to take."""
        raise NotImplementedError
