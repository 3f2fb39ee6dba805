"""A scope owns allocations: it checks each against free memory, counts them, and frees them together."""

from typing import Protocol, Self, TypeVar

from voxca.compute.device import Buffer, Device, Gpu
from voxca.compute.volume import Volume
from voxca.core.grid import Size


class Resource(Protocol):
    @property
    def nbytes(self) -> int: ...

    def release(self) -> None: ...


_Owned = TypeVar("_Owned", bound=Resource)


class Scope:
    """A world has one. In a `with` block, a scope holds temporaries."""

    def __init__(self, device: Device, what: str) -> None:
        self.device = device
        self.what = what
        """Names the owner in a message, as in "a 64x64x64 life world"."""
        self._owned: dict[int, Resource] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self._owned.values())

    def require(self, nbytes: int) -> None:
        """Refuses what cannot fit. Call it with the total before a series of allocations."""
        self.device.require(nbytes, self.what)

    def own(self, resource: _Owned) -> _Owned:
        self._owned[id(resource)] = resource
        return resource

    def free(self, *resources: Resource | None) -> None:
        """Releases some things early. What the scope does not own is left alone."""
        for resource in resources:
            if (owned := self._owned.pop(id(resource), None)) is not None:
                owned.release()

    def release(self) -> None:
        self.free(*reversed(self._owned.values()))

    def child(self) -> "Scope":
        """For a part that may be released before the whole."""
        return self.own(Scope(self.device, self.what))

    def temporary(self) -> "Scope":
        return Scope(self.device, self.what)

    def buffer(self, nbytes: int) -> Buffer:
        assert isinstance(self.device, Gpu)
        self.require(nbytes)
        return self.own(self.device.buffer(nbytes))

    def volume(self, size: Size) -> Volume:
        return self.own(self.device.volume(size))
