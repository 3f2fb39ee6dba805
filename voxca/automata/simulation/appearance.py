"""What renderers and exporters see of a world."""

from abc import abstractmethod
from typing import ClassVar

from voxca.automata.simulation.state import RuleT, State
from voxca.compute.view import Plane, View
from voxca.core.drawn import Drawn
from voxca.core.grid import Box
from voxca.core.look import Palette


class Appearance(State[RuleT]):
    plane: ClassVar[Plane] = "xy"
    """The axes that a size of two numbers gives, and that the slice view shows."""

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
