"""Undo states that stay on the device until someone reads them."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from voxca.automata.sandbox.fields import FIELDS, Coder
from voxca.automata.sandbox.reading import derive
from voxca.automata.sandbox.storage import Cells
from voxca.core.bricks import Bricks
from voxca.core.snapshot import Snapshot


class KeptFields(Mapping[str, Bricks]):
    """`cells` is a copy, which outlives the world."""

    def __init__(self, cells: Cells, coder: Coder) -> None:
        self.cells, self._coder = cells, coder

    @cached_property
    def _fetched(self) -> dict[str, Bricks]:
        self.cells.scope.device.activate()
        return derive(self.cells, self._coder.unpack)

    def __getitem__(self, name: str) -> Bricks:
        return self._fetched[name]

    def __iter__(self) -> Iterator[str]:
        return iter(FIELDS)

    def __len__(self) -> int:
        return len(FIELDS)


class Checkpoint(Snapshot):
    fields: KeptFields

    @property
    def nbytes(self) -> int:
        return self.fields.cells.scope.nbytes

    def release(self) -> None:
        self.fields.cells.scope.device.activate()
        self.fields.cells.scope.release()
