"""What the families that store every cell have in common: life, the creeper, the river and the ball."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from voxca.automata.simulation import RuleT, Simulation
from voxca.compute.backends import open_device
from voxca.core.bricks import Bricks
from voxca.core.grid import Array, Box
from voxca.core.snapshot import Snapshot

_BAND_CELLS = 1 << 18
"""Cells that the host works on at a time, so that its temporary arrays stay small."""


class DenseSimulation(Simulation[RuleT]):
    """A simulation whose fields are whole arrays. It hands them over one at a time, to keep the peak low."""

    @abstractmethod
    def field(self, name: str) -> Array:
        """A copy of one field of `layout`."""

    def fields(self) -> dict[str, Array]:
        return {name: self.field(name) for name in self.layout()}

    def snapshot(self) -> Snapshot:
        fields = {name: Bricks.pack(self.field(name)) for name in self.layout()}
        return Snapshot(self.rule, self.size, self.seed, self.generation, fields, self.extras())

    def totals(self) -> dict[str, float]:
        cells, names = self.types().reshape(-1), self.type_names
        counts = sum(np.bincount(cells[band], minlength=len(names)) for band in bands(len(cells), 1))
        return dict(zip(names, np.asarray(counts).tolist(), strict=True))

    def require(self, on_device: int, on_host: int = 0) -> None:
        """Refuses a world that could not be both held and saved. Call it before allocating.

        A snapshot takes a packed copy of every field, and a plain copy of the one that is being packed.
        """
        sizes = [math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in self.layout().values()]
        on_host += sum(sizes) + max(sizes, default=0)
        if self.device.hardware:
            self.scope.require(on_device)
            self.require_on_host(on_host)
        else:
            self.scope.require(on_device + on_host)

    def require_on_host(self, nbytes: int) -> None:
        open_device("cpu").require(nbytes, self.scope.what)

    def whole(self) -> Box:
        return Box((0, 0, 0), self.size)


def bands(rows: int, cells_in_a_row: int) -> Iterator[slice]:
    """Cuts the rows of a large array into runs that are small enough to work on with NumPy."""
    step = max(_BAND_CELLS // max(cells_in_a_row, 1), 1)
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def points_in(pieces: Iterable[tuple[Box, Array]]) -> Iterator[Array]:
    """The cells of a `Stroke` or a `Mask`, from its `pieces`, in batches of int32 [n, 3] (x, y, z)."""
    batch: list[Array] = []
    count = 0
    for box, chosen in pieces:
        batch.append((np.argwhere(chosen)[:, ::-1] + box.low).astype(np.int32, order="C"))
        count += len(batch[-1])
        if count >= _BAND_CELLS:
            yield np.concatenate(batch)
            batch, count = [], 0
    if count:
        yield np.concatenate(batch)
