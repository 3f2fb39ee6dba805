"""Finds the tree of a landscape that is under the cursor."""

from typing import TYPE_CHECKING

from voxca.app.session.session import Session
from voxca.app.view.viewer import Viewer
from voxca.render.camera import Pixel

if TYPE_CHECKING:
    from voxca.automata.landscape.tree import TreeRecord


class Pointer:
    def __init__(self, session: Session, viewer: Viewer) -> None:
        self._session, self._viewer = session, viewer

    @property
    def tree(self) -> "TreeRecord | None":
        finder = self._session.tree_finder
        return None if finder.cell is None else finder.tree

    def aim(self, pixel: Pixel | None) -> None:
        status = self._session.status
        pick = self._viewer.pick(pixel) if pixel and status and status.is_landscape else None
        self._session.tree_finder.cell = pick.cell if pick and not pick.ground else None
