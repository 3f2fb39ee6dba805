"""An undo state, whose matter may stay on the device until someone reads it."""

from collections.abc import Iterator, Mapping

from voxca.core.bricks import Bricks
from voxca.core.snapshot import Snapshot


class JoinedFields(Mapping[str, Bricks]):
    def __init__(self, own: dict[str, Bricks], matter: Snapshot) -> None:
        self.own, self.matter = own, matter

    def __getitem__(self, name: str) -> Bricks:
        return self.own[name] if name in self.own else self.matter.fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.matter.fields, *self.own])

    def __len__(self) -> int:
        return len(self.matter.fields) + len(self.own)


class Checkpoint(Snapshot):
    fields: JoinedFields

    @property
    def nbytes(self) -> int:
        return self.fields.matter.nbytes + sum(bricks.nbytes for bricks in self.fields.own.values())

    def release(self) -> None:
        self.fields.matter.release()
