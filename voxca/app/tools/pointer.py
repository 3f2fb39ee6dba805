"""Finds the tree of a landscape that is under the cursor."""

from typing import TYPE_CHECKING, cast

from voxca.app.session.session import Session
from voxca.app.view.viewer import Viewer
from voxca.core.grid import Point
from voxca.render.camera import Pixel

if TYPE_CHECKING:
    from voxca.automata.landscape.simulation import Landscape
    from voxca.automata.landscape.tree import TreeRecord


class Pointer:
    def __init__(self, session: Session, viewer: Viewer) -> None:
        self._session, self._viewer = session, viewer
        self._cell: Point | None = None
        self.tree: TreeRecord | None = None

    def aim(self, pixel: Pixel | None) -> None:
        status = self._session.status
        pick = self._viewer.pick(pixel) if pixel and status and status.is_landscape else None
        self._cell = pick.cell if pick and not pick.ground else None
        if self._cell is None:
            self.tree = None

    def look_up(self) -> None:
        """Call it while no job runs."""
        world, self.tree = self._session.opened.world, None
        if self._cell is not None and world.rule.family == "landscape":
            self.tree = cast("Landscape", world.simulation).tree_at(self._cell)
