"""What a user can do to a world."""

from abc import ABC, abstractmethod

from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Action, Stroke, Tool


class Editing(ABC):
    @property
    def tools(self) -> tuple[Tool, ...]:
        return ()

    def apply(self, stroke: Stroke) -> None:
        """Uses one of `tools`. The stroke may reach outside the world."""
        raise NotImplementedError

    @abstractmethod
    def paint(self, mask: Mask, type_index: int) -> None:
        """Gives one type to some cells. All others keep their whole state."""

    @property
    def actions(self) -> tuple[Action, ...]:
        return ()

    def act(self, name: str) -> Snapshot | None:
        """Does one of `actions`: in place, or by returning a snapshot of any size for the world to take."""
        raise NotImplementedError
