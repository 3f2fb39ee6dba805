"""What a back end does for growth: it keeps pages, and steps the bricks that it is given.

A page holds one brick, [channel, z, y, x], with zeros in any cells past the edge of the world.
`Pages` decides which bricks have one and which are awake.
"""

from abc import ABC, abstractmethod

from voxca.automata.growth.taps import Pass
from voxca.compute.device import Device
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, Size, size_text

CELLS = BRICK**3
BACKGROUND = 0
"""The page shared by every brick that holds nothing but the background."""
OUTSIDE = 1
"""The page of zeros that is read beyond the edge of the world."""
SHARED_PAGES = 2
WINNER = -1
"""In place of a channel: show each cell's type."""


class Engine(ABC):
    def __init__(
        self, device: Device, size: Size, seed: int, channels: int, visible: int, pass_count: int
    ) -> None:
        self.device, self.size, self.seed, self.channels, self.visible = device, size, seed, channels, visible
        self.pool_count = pass_count + 1
        """This generation, the next, and what lies between the passes of a separable rule."""
        self.capacity = 0
        self.page_bytes = self.pool_count * channels * CELLS
        self.types = device.volume(size)

    def most_pages(self) -> int:
        """How many pages there might be room for."""
        return self.capacity + self.device.memory() // self.page_bytes

    def grow(self, capacity: int) -> None:
        """Makes room for this many pages, keeping those there are. If it raises, nothing is lost."""
        self.device.require(
            (capacity - self.capacity) * self.page_bytes, f"this {size_text(self.size)} world"
        )
        self._grow(capacity)
        self.capacity = capacity

    @abstractmethod
    def set_passes(self, passes: tuple[Pass, ...]) -> None: ...

    @abstractmethod
    def _grow(self, capacity: int) -> None: ...

    @abstractmethod
    def set_background(self, values: Array) -> None:
        """Fills the shared page, and points every brick at it."""

    @abstractmethod
    def write(self, bricks: Array, pages: Array, cells: Array) -> None:
        """Gives bricks these pages and this content, and shows their types. They must be stepped next."""

    @abstractmethod
    def read(self, pages: Array) -> Array: ...

    @abstractmethod
    def show(self, bricks: Array, pages: Array, volume: Volume, channel: int) -> None:
        """Writes one channel of some bricks to a volume."""

    @abstractmethod
    def step(self, bricks: Array, pages: Array, fused: bool) -> Array:
        """Steps the bricks into their pages, and returns, ascending, those within reach of a change.

        A brick may have been on the shared page until now. The result may be `bricks` itself.
        """

    @abstractmethod
    def drop_blank(self, bricks: Array) -> Array:
        """Moves those of some sleeping bricks that hold only background to the shared page; returns them."""

    @abstractmethod
    def release(self) -> None: ...
