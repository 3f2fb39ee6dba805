"""The volumes that renderers read. Only bricks that have changed are drawn again."""

import numpy as np

from voxca.automata.sandbox import cell, codes
from voxca.automata.sandbox.cell import AT_AIR_TEMPERATURE
from voxca.automata.sandbox.storage import TWINS, Cells
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.store.layout import DEFINES, PAGE_ROWS
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, Size

_MOST_LISTS = 64


class Picture:
    def __init__(self, scope: Scope, size: Size) -> None:
        self.types: Volume = scope.volume(size) if size[2] == 1 else PagedVolume(scope, size)
        self.shade: Volume = scope.volume(size) if size[2] == 1 else PagedVolume(scope, size)
        self._kernels = Kernels(
            scope, "sandbox", TWINS, DEFINES | cell.CONSTANTS | {"GROUP": PAGE_ROWS, "SLICES": BRICK}
        )
        self._style: int | None = None
        self._drawn_at = 0
        self._stale = True
        self._unstirred: list[Array] = []

    def touch(self, unstirred: Array | None = None) -> None:
        """Some cells may have changed: in the bricks that have been stirred, and in these."""
        self._stale = True
        if unstirred is not None:
            self._unstirred.append(unstirred)
        if len(self._unstirred) > _MOST_LISTS:
            self._unstirred = [np.unique(np.concatenate(self._unstirred))]

    def forget_details(self) -> None:
        """The looks of the cells that are not plain have changed."""
        self._drawn_at, self._stale = 0, True

    def forget(self) -> None:
        """All of them have, or their looks."""
        self._style = None

    def update(self, cells: Cells, style: int) -> None:
        if style == self._style and not self._stale:
            return
        since = self._drawn_at if style == self._style else 0
        if cells.flat:
            volumes = {"types": self.types, "shade": self.shade}
            cells.kernels.draw_flat(cells.each_home(), **cells.arguments, **volumes, since=since, style=style)
        else:
            self._draw_deep(cells, since, style)
        self._style, self._drawn_at, self._stale = style, cells.clock, False
        self._unstirred.clear()

    def _draw_deep(self, cells: Cells, since: int, style: int) -> None:
        """The device finds the open bricks that have changed, and the host lists the closed ones."""
        assert isinstance(self.types, PagedVolume) and isinstance(self.shade, PagedVolume)
        if style == self._style:
            parts = [cells.closed_since(since), *self._unstirred, *([] if since else [cells.detailed()])]
            bricks = np.unique(np.concatenate(parts))
        else:
            heat = np.minimum(np.arange(256), 1).astype(np.uint8) * AT_AIR_TEMPERATURE
            self.types.load(cells.kinds().mapped(heat) if style == cell.HEAT_MAP else cells.kinds())
            self.shade.clear()
            bricks = cells.detailed()
        entries = cells.arguments["homes"].take(bricks)
        self._draw_homes(cells, 1, cells.used - 1, since, style)
        self._draw_plain(cells, bricks[entries == 0], style)
        for homes in cells.visit(bricks[(entries & cell.OPEN == 0) & (entries != 0)]):
            self._draw_homes(cells, int(homes[0]), len(homes), 0, style)

    def _draw_homes(self, cells: Cells, first: int, count: int, since: int, style: int) -> None:
        assert isinstance(self.types, PagedVolume) and isinstance(self.shade, PagedVolume)
        given = cells.arguments | {"first_home": first, "since": since, "style": style}
        for shades, writer in enumerate([each.writer(count) for each in (self.types, self.shade) if count]):
            self._kernels.draw_deep(Work(count, count, 16), **given, **writer, shades=shades)

    def _draw_plain(self, cells: Cells, bricks: Array, style: int) -> None:
        """Of some closed bricks."""
        assert isinstance(self.types, PagedVolume) and isinstance(self.shade, PagedVolume)
        kernels = cells.packed.kernels("sandbox", codes.TWINS)
        given = {"chosen": bricks.astype(np.int32), "value": AT_AIR_TEMPERATURE * (style == cell.HEAT_MAP)}
        for volume, mask in ((self.types, 255), (self.shade, 0)) if len(bricks) else ():
            arguments = cells.packed.arguments | volume.writer(len(bricks)) | given
            kernels.draw_plain(Work(len(bricks), len(bricks), 256), **arguments, mask=mask)
