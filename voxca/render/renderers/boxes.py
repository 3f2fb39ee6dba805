"""The `boxes` renderer: the naive one, an instanced box for each solid cell."""

import moderngl
import numpy as np

from voxca.compute.context import is_hardware
from voxca.compute.view import View
from voxca.core.grid import BRICK, Array, Size
from voxca.render.gl.programs import assign, raster_program
from voxca.render.passes.frame import Frame
from voxca.render.renderers.backlog import Backlog
from voxca.render.renderers.base import Rasteriser
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings

MOST_BOXES = 4_000_000
MOST_BOXES_IN_SOFTWARE = 500_000
_BATCH = 512
"""Bricks fetched at a time, so that a world with too many cells is declined before it is all read."""


class Boxes(Rasteriser):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self._most = MOST_BOXES if is_hardware(ctx) else MOST_BOXES_IN_SOFTWARE
        self._backlog: Backlog | None = None
        self._boxes: dict[int, Array] = {}
        """For each brick that has any, a row of x, y, z and type for each solid cell."""
        self._buffer = self.own(ctx.buffer(reserve=8, dynamic=True))
        self._count = 0

    def update(self, view: View, world: DrawnWorld, settings: Settings) -> None:
        backlog = self._backlog
        changed = backlog is None or backlog.volume is not view.types
        if backlog is None or changed:
            backlog = self._backlog = Backlog(view.types)
            self._boxes = {}
        backlog.update(world)
        if not (changed or len(backlog.stale)):
            return
        for brick in backlog.stale.tolist():
            self._boxes.pop(brick, None)
        count = sum(map(len, self._boxes.values()))
        while count <= self._most and len(backlog.stale):
            count += self._store(view.types.bricks, *backlog.take(_BATCH))
        if count > self._most:
            self.message = (
                f"the boxes renderer draws at most {self._most:,} solid cells here, and this world has more; "
                "use raymarch, mesh or lattice"
            )
            return
        self.message, self._count = None, count
        if count:
            self._buffer.orphan(8 * count)
            self._buffer.write(np.concatenate(list(self._boxes.values())))

    def rasterise(self, frame: Frame) -> None:
        if not self._count:
            return
        program = raster_program(self.ctx, "raster/box.vert", "raster/box.frag", **frame.world.defines)
        assign(program, frame.uniforms)
        boxes = self.ctx.vertex_array(program, [(self._buffer, "4u2/i", "box")])
        boxes.render(moderngl.TRIANGLE_FAN, vertices=8, instances=self._count)
        boxes.release()

    def _store(self, brick_counts: Size, bricks: Array, cells: Array) -> int:
        """Returns how many boxes the bricks have."""
        solid = np.flatnonzero(cells != 0)
        owners, *within = np.unravel_index(solid, cells.shape)
        places = np.unravel_index(bricks, brick_counts[::-1])
        boxes = np.empty((len(solid), 4), np.uint16)
        for axis in range(3):
            boxes[:, 2 - axis] = BRICK * places[axis][owners] + within[axis]
        boxes[:, 3] = cells.ravel()[solid]
        counts = np.bincount(owners, minlength=len(bricks))
        for brick, rows in zip(bricks.tolist(), np.split(boxes, counts.cumsum()[:-1]), strict=True):
            if len(rows):
                self._boxes[brick] = rows.copy()  # a view would keep the whole batch alive
        return len(boxes)
