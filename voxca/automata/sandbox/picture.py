"""The volumes that renderers read. Only bricks that have changed are drawn again."""

import itertools
from collections.abc import Iterable

import numpy as np

from voxca.automata.sandbox import cell, codes
from voxca.automata.sandbox.looks import AT_AIR_TEMPERATURE
from voxca.automata.sandbox.storage import TWINS, Cells
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.store.layout import DEFINES, PAGE_ROWS
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, Size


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
        self._unstirred: set[int] = set()

    def touch(self, unstirred: Iterable[int] = ()) -> None:
        """Some cells may have changed: in the bricks that have been stirred, and in these."""
        self._stale = True
        self._unstirred.update(unstirred)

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
        assert isinstance(self.types, PagedVolume) and isinstance(self.shade, PagedVolume)
        if since:
            bricks = cells.stirred_since(since)
            if self._unstirred:
                bricks = np.union1d(bricks, np.fromiter(self._unstirred, np.int64))
            entries = cells.arguments["homes"].take(bricks)
            self._draw_plain(cells, bricks[entries == 0], style)
        else:
            heat = np.minimum(np.arange(256), 1).astype(np.uint8) * AT_AIR_TEMPERATURE
            self.types.load(cells.kinds().mapped(heat) if style == cell.HEAT_MAP else cells.kinds())
            self.shade.clear()
            bricks = cells.detailed()
            entries = cells.arguments["homes"].take(bricks)
        opened = entries & cell.OPEN != 0
        closed = bricks[~opened & (entries != 0)]
        visits = itertools.chain([entries[opened] >> cell.HOME_AT], cells.visit(closed))
        for homes in filter(len, visits):
            for shades, volume in enumerate((self.types, self.shade)):
                arguments = cells.arguments | volume.writer(len(homes))
                work = Work(len(homes), len(homes))
                self._kernels.draw_deep(work, **arguments, chosen=homes, shades=shades, style=style)

    def _draw_plain(self, cells: Cells, bricks: Array, style: int) -> None:
        """Of some closed bricks."""
        assert isinstance(self.types, PagedVolume) and isinstance(self.shade, PagedVolume)
        kernels = cells.packed.kernels("sandbox", codes.TWINS)
        given = {"chosen": bricks.astype(np.int32), "value": AT_AIR_TEMPERATURE * (style == cell.HEAT_MAP)}
        for volume, mask in ((self.types, 255), (self.shade, 0)) if len(bricks) else ():
            arguments = cells.packed.arguments | volume.writer(len(bricks)) | given
            kernels.draw_plain(Work(len(bricks), len(bricks), 256), **arguments, mask=mask)
