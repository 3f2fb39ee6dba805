"""The pages of a pool or an atlas that are not in use. The host and the kernels both take and give."""

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.scope import Scope
from voxca.compute.store.layout import HEAD, RING, RING_MASK, TAIL
from voxca.core.grid import Array


class FreeList:
    """The head and the tail only count up, wrapping at 32 bits. The rest of the header is its owner's."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.words = DeviceArray.zeros(scope, RING + 1, np.int32)

    def __len__(self) -> int:
        head, tail, _ = self._ends()
        return tail - head

    def reset(self, pages: Array, capacity: int) -> None:
        """Makes these the free pages, of `capacity` in all."""
        length = 1 << (capacity - 1).bit_length()
        if len(self.words) != RING + length:
            self.words = self.words.resized(self._scope, RING + length)
        self.words.write(np.array([0, len(pages), length - 1]), HEAD)
        self.words.write(pages, RING)

    def extend(self, capacity: int, new_capacity: int) -> None:
        """Adds the pages of an enlarged pool."""
        head, tail, mask = self._ends()
        free = self.words.peek()[RING + (np.arange(head, tail) & mask)]
        self.reset(np.concatenate([free, np.arange(capacity, new_capacity)]), new_capacity)

    def take(self, count: int) -> Array:
        """The caller has made sure that there are enough."""
        if count == 0:
            return np.zeros(0, np.int32)
        head, tail, mask = self._ends()
        assert count <= tail - head
        self.words.write(np.array([head + count]).astype(np.int32), HEAD)
        return self.words.take(RING + (np.arange(head, head + count) & mask))

    def give(self, pages: Array) -> None:
        if len(pages):
            _, tail, mask = self._ends()
            self.words.put(RING + (np.arange(tail, tail + len(pages)) & mask), pages)
            self.words.write(np.array([tail + len(pages)]).astype(np.int32), TAIL)

    def _ends(self) -> tuple[int, int, int]:
        header = self.words.peek(RING).tolist()
        return header[HEAD], header[HEAD] + (header[TAIL] - header[HEAD]) % 2**32, header[RING_MASK]
