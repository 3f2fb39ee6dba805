"""The creeper's map on a back end: it flows, gives up and takes back single cells, and draws itself."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from voxca.automata.creeper import words
from voxca.automata.dense import bands
from voxca.automata.heightmap.relief import END_SHIFT, Relief
from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.volume import Volume
from voxca.core.grid import Array, Size, ceil_div

_GROUP = 128
_ROWS = 16
"""Rows that a GPU thread flows."""
_RUN_CELLS = 1 << 18
"""Enough cells to be worth a CPU thread."""
_CONSTANTS = {
    **{name: getattr(words, name) for name in ("FULL", "FILM", "TERRAIN_SHIFT", "FLUID_MASK", "RATE_BITS")},
    "GROUP": _GROUP,
    "ROWS": _ROWS,
    "END_SHIFT": END_SHIFT,
    "DEEPEST": len(words.WETNESS) - 1,
}


class Ground:
    """It holds the words [z, x]. A cell's number is z * width + x."""

    def __init__(self, scope: Scope, size: Size) -> None:
        self._scope, self.size = scope, size
        self._width, _, self._depth = size
        self._kernels = Kernels(scope, "creeper", "voxca.automata.creeper.cpu", _CONSTANTS)
        self._words, self._spare = (
            self._kernels.zeros((self._depth, self._width), np.uint32) for _ in range(2)
        )
        self._flows: dict[tuple[DeviceArray, int], Callable[[], object]] = {}
        """The launch that reads each of the two arrays, at the present rate."""
        self._run = 2 * ceil_div(_RUN_CELLS, 2 * self._width)

    @staticmethod
    def nbytes(size: Size) -> int:
        """Two words for each column, and the two bytes that draw it."""
        return 10 * size[0] * size[2]

    def read(self, rows: slice) -> Array:
        return self._words.read(rows.start, rows.stop)

    def write(self, band: Array, first: int) -> None:
        self._words.write(band, first)

    def bands(self) -> Iterator[slice]:
        return bands(self._depth, self._width)

    def extract(self, part: Callable[[Array], Array], dtype: type[np.generic]) -> Array:
        """A function of every word, such as `terrain_of`."""
        array = np.empty((self._depth, self._width), dtype)
        for rows in self.bands():
            array[rows] = part(self.read(rows))
        return array

    def take(self, cells: Array) -> Array:
        return self._words.flat().take(cells)

    def put(self, cells: Array, new: Array) -> None:
        """No cell may be named twice."""
        self._words.flat().put(cells, new)

    def pour(
        self, cells: Array, amounts: Array | int, up_to: int = words.FLUID_MASK, taken: Array | None = None
    ) -> int:
        """Adds to distinct cells, or takes from them, as far as each allows. Returns the total change.

        A caller that has `taken` their words already saves a wait for the device.
        """
        if taken is None:
            taken = self.take(cells)
        terrain, before = words.terrain_of(taken), words.fluid_of(taken)
        most = np.maximum(np.minimum(words.capacity(terrain), up_to), before)
        after = np.clip(before.astype(np.int64) + amounts, 0, most)
        self.put(cells, words.pack(terrain, after))
        return int((after - before).sum())

    def flow(self, rate: int, count: int) -> None:
        for _ in range(count):
            if (key := (self._words, rate)) not in self._flows:
                self._flows = {known: flow for known, flow in self._flows.items() if known[1] == rate}
                self._flows[key] = self._kernels.prepare(
                    "flow",
                    self._work(_ROWS),
                    words=self._words,
                    result=self._spare,
                    size=self.size[::2],
                    rate=rate,
                )
            self._flows[key]()
            self._words, self._spare = self._spare, self._words

    def draw_map(self) -> tuple[Volume, Volume]:
        """Each cell's look, and the height of its ground."""
        looks, heights = self._maps
        self._kernels.draw_map(self._work(1), words=self._words, looks=looks, heights=heights, **self._tables)
        return looks, heights

    def draw_relief(self) -> Volume:
        relief, spans = self._relief, self._spare  # the spare words are free between flows
        self._kernels.find_spans(
            self._work(1), words=self._words, spans=spans, width=self._width, height=self.size[1]
        )
        return relief.raised(spans, self.draw_map()[0])

    def _work(self, rows_a_group: int) -> Work:
        groups = (ceil_div(self._width, _GROUP), ceil_div(self._depth, rows_a_group), 1)
        return Work(groups, self._depth, self._run)

    @cached_property
    def _maps(self) -> list[Volume]:
        return [self._scope.volume((self._width, self._depth, 1)) for _ in range(2)]

    @cached_property
    def _tables(self) -> dict[str, DeviceArray]:
        grounds = words.ground_looks(np.arange(words.MAX_TERRAIN + 1), self.size[1])
        tables = {"grounds": grounds, "wetness": words.WETNESS}
        return {name: DeviceArray.of(self._scope, table.astype(np.uint32)) for name, table in tables.items()}

    @cached_property
    def _relief(self) -> Relief:
        return Relief(self._scope, self.size, words.ground_looks(np.arange(self.size[1]) + 1, self.size[1]))
