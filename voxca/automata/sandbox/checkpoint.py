"""Undo states that stay on the GPU until someone reads them."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from voxca.automata.sandbox import fields
from voxca.automata.sandbox.gpu import KeptCells
from voxca.core.bricks import Bricks
from voxca.core.snapshot import Snapshot


class KeptFields(Mapping[str, Bricks]):
    def __init__(self, cells: KeptCells) -> None:
        self.cells = cells

    @cached_property
    def _fetched(self) -> dict[str, Bricks]:
        return {name: Bricks.pack(array) for name, array in fields.unpack(*self.cells.read()).items()}

    def __getitem__(self, name: str) -> Bricks:
        return self._fetched[name]

    def __iter__(self) -> Iterator[str]:
        return iter(fields.FIELDS)

    def __len__(self) -> int:
        return len(fields.FIELDS)


class Checkpoint(Snapshot):
    fields: KeptFields

    @property
    def nbytes(self) -> int:
        return self.fields.cells.nbytes

    def release(self) -> None:
        self.fields.cells.release()
