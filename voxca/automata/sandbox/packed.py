"""Closed bricks, as layers of bytes in the store.

The first layer is each cell's kind. The others are the bytes by which its words differ from those of a cell
of that kind at rest, so most are zero throughout, and take no page.
"""

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.table import Table
from voxca.compute.scope import Scope
from voxca.compute.store import cubes
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import CONSTANT_PAGES, FIRST_LAYER
from voxca.core.grid import Array, Size

LAYERS = 1 + 4 * cell.WORDS


def kinds_of(words: Array) -> Array:
    return (words[0] >> cell.KIND_SHIFT).astype(np.uint8)


def at_rest(table: Table) -> Array:
    """The matter word of each kind."""
    matter = table.fresh(np.arange(256))[0]
    phase = matter & cell.PHASE_BITS
    return (matter | (phase == cell.POWDER) * cell.FOOTING | (phase == cell.LIQUID) * cell.SUPPORTED).astype(
        np.int32
    )


class PackedCells(Layers):
    """Words go in and out as [WORDS, brick, z, y, x]."""

    def __init__(self, scope: Scope, size: Size, table: Table) -> None:
        super().__init__(scope, size, LAYERS)
        self.set_table(table)

    def set_table(self, table: Table) -> None:
        """The kinds that are stored must be the same in it."""
        self._at_rest = at_rest(table)

    def read(self, bricks: Array, count: int = cell.WORDS) -> Array:
        """The first `count` words."""
        entries = self.entries.take(self.table.take(bricks))[:, FIRST_LAYER:]
        words = np.zeros((count, len(bricks), *cubes.CUBE), np.int32)
        planes = words.view(np.uint8).reshape(*words.shape, 4)
        for layer in range(1, 1 + 4 * count):
            if len(used := np.flatnonzero(entries[:, layer, 0])):
                planes[(layer - 1) // 4, used, ..., (layer - 1) % 4] = self.cubes_of(entries[used, layer])
        words[0] ^= self._at_rest[self.cubes_of(entries[:, 0])]
        return words

    def write(self, bricks: Array, words: Array) -> None:
        """If it raises, no cell has changed."""
        kinds = kinds_of(words)
        differences = [words[0] ^ self._at_rest[kinds], *words[1:]]
        planes = [(0, np.arange(len(bricks)), kinds)]
        for number, difference in enumerate(differences):
            bits = np.bitwise_or.reduce(difference.reshape(len(bricks), -1), axis=1)
            for byte in range(4):
                used = np.flatnonzero(bits >> 8 * byte & 255)
                planes.append((1 + 4 * number + byte, used, (difference[used] >> 8 * byte).astype(np.uint8)))
        needed = sum(
            int(np.count_nonzero(cubes.uniform_values(plane) == cubes.VARIED)) for *_, plane in planes
        )
        self.pool.reserve(needed, spare=self.pool.capacity // 4)

        numbers = self.own_slots(bricks)
        slots = self.entries.take(numbers)
        pages = np.unique(slots[:, FIRST_LAYER:, 0])
        self.pool.free.give(pages[pages >= CONSTANT_PAGES])
        slots[:, FIRST_LAYER:] = 0
        for layer, used, plane in planes:
            slots[used, FIRST_LAYER + layer, 0] = self._store(plane)
        self.entries.put(numbers, slots)
