"""A scope owns allocations: it checks each against free memory, counts them, and frees them together."""

from voxca.compute.device import Buffer, Device, Gpu
from voxca.compute.volume import Volume
from voxca.core.grid import Size
from voxca.core.owner import Owner


class Scope(Owner):
    """A world has one. All that it owns has `nbytes`."""

    def __init__(self, device: Device, what: str) -> None:
        super().__init__()
        self.device = device
        self.what = what
        """Names the owner in a message, as in "a 64x64x64 life world"."""

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self._owned.values())

    def require(self, nbytes: int) -> None:
        """Refuses what cannot fit. Call it with the total before a series of allocations."""
        self.device.require(nbytes, self.what)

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
