"""Keeps the volumes that a river shows up to date, on its back end."""

import numpy as np

from voxca.automata.heightmap.relief import Relief, spans
from voxca.automata.river import constants
from voxca.automata.river.drawing import looks
from voxca.automata.river.drawing.countryside import Cover
from voxca.automata.river.drawing.heights import Heights
from voxca.automata.river.water.flow import Flow
from voxca.automata.river.water.grid import PaddedGrid
from voxca.automata.river.water.launcher import Launcher, numbers_in
from voxca.compute.scope import Scope
from voxca.compute.view import View
from voxca.core.grid import Size

_HILL_STEPS = 150
"""Steps of the map's hill shading in the height of the world."""


class RiverPicture:
    def __init__(self, scope: Scope, flow: Flow, size: Size) -> None:
        self._scope, self._flow, self._size = scope, flow, size
        self._launcher = Launcher(scope, numbers_in(looks, "LOOK_"))
        self._backdrop = self._launcher.zeros(flow.grid.shape, np.int32)
        """The map without its moving water. A word is a look, and above it a shade."""
        self._spans = self._launcher.zeros((size[2], size[0]), np.uint32)
        self._types, self._shade, self._hills = (scope.volume((size[0], size[2], 1)) for _ in range(3))
        self._reliefs: list[Relief] = []
        """Of the types and of the shade."""
        self._raised: View | None = None
        """The 3D view, while it is up to date."""

    @staticmethod
    def nbytes(grid: PaddedGrid) -> int:
        """Without the relief."""
        return 2 * grid.nbytes + 3 * grid.width * grid.depth

    def set_cover(self, cover: Cover, heights: Heights) -> None:
        backdrop = cover.look.astype(np.int32) | (cover.tint * 255).astype(np.int32) << 8
        self._backdrop.write(self._flow.grid.padded(backdrop))
        self._spans.write(spans(*heights))
        # The terrain is left out: its gentle slope would be shaded as stripes across the water.
        self._hills.write((cover.surface * _HILL_STEPS).astype(np.uint8)[None])

    def draw_water(self, overlay: str | None) -> None:
        """Draws the water as it is now over the backdrop."""
        self._launcher.run(
            "draw_water",
            self._flow.grid,
            types=self._types,
            shade=self._shade,
            backdrop=self._backdrop,
            overlay=constants.OVERLAYS.index(overlay) if overlay else -1,
            **self._flow.state,
        )
        self._types.touch_all()
        self._shade.touch_all()
        self._raised = None

    def view(self, flat: bool) -> View:
        if flat:
            return View(self._types, looks.PALETTE, self._shade, plane="xz", heights=self._hills)
        if not self._reliefs:
            self._scope.require(2 * Relief.nbytes(self._size))
            strata = (np.full(self._size[1], below) for below in (looks.SOIL, 0))
            self._reliefs = [Relief(self._scope, self._size, each) for each in strata]
        if self._raised is None:
            types, shade = self._reliefs
            self._raised = View(
                types.raised(self._spans, self._types), looks.PALETTE, shade.raised(self._spans, self._shade)
            )
        return self._raised
