"""What a family implements. `World`, the window and the formats use a family through this alone."""

from abc import abstractmethod
from typing import ClassVar

from voxca.automata.simulation.appearance import Appearance
from voxca.automata.simulation.editing import Editing
from voxca.automata.simulation.state import Layout, RuleT
from voxca.compute.device import Device
from voxca.compute.scope import Scope
from voxca.core.grid import Size, size_text

__all__ = ["Layout", "RuleT", "Simulation"]


class Simulation(Appearance[RuleT], Editing):
    """A rule running on one device. Its state, its appearance and its editing each have a module here.

    The constructor checks the size and allocates; then either `start` or `restore` fills the state.
    `World` has already checked names, shapes and dtypes, and makes one call at a time.
    """

    dispatches: ClassVar[tuple[str, ...]] = ()
    """The ways to step, if there is a choice."""

    def __init__(self, rule: RuleT, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed)
        self.device = device
        self.scope = Scope(device, f"a {size_text(size)} {rule.family} world")
        """Owns all that the world allocates."""
        self.widens = False
        """Whether `step` may enlarge `size`, to keep a pattern clear of the edges."""
        self.dispatch = "auto"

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
