"""A brickmap that NumPy builds from the back end's bricks, where GL has no compute shaders."""

import moderngl
import numpy as np

from voxca.core.grid import BRICK, Array
from voxca.render.scene.brickmap import EXTENT_SHIFTS, FAR, Brickmap
from voxca.render.scene.mirror import Mirror, packed_places
from voxca.render.scene.transfer import ChangeReader, batches, read_cubes, write_around, write_blocks


class HostBrickmap(Brickmap):
    def __init__(self, ctx: moderngl.Context, types: Mirror) -> None:
        super().__init__(ctx, types)
        self._changes = ChangeReader(types.volume)
        self._words = np.zeros((self._count, 2), np.uint32)
        self._density = np.zeros(self._count, np.uint8)
        self._used = np.zeros(0, int)
        """The bricks that are not empty, ascending."""

    def _rebuild(self, everything: bool) -> None:
        changed = self._changes.take(everything)
        if not len(changed):
            return
        self._words[changed] = self._density[changed] = 0
        for bricks in batches(changed):
            cubes = read_cubes(self._types.volume, bricks)
            used = cubes.any(axis=(1, 2, 3))
            if used.any():
                self._build(bricks[used], cubes[used])
        write_around(self._textures["brick_words"], self._words, changed)
        write_around(self._textures["brick_density"], self._density, changed)
        candidates = np.union1d(self._used, changed)
        self._used = candidates[self._words[candidates].any(axis=1)]
        boxes = self.boxes()
        low, high = boxes[:, 0].min(axis=0, initial=FAR), boxes[:, 1].max(axis=0, initial=0)
        self._bounds.write(np.array([*low, 0, *high, 0], np.int32))

    def _extents(self) -> tuple[Array, Array]:
        return self._used, self._words[self._used, 1].astype(int)

    def _build(self, bricks: Array, cubes: Array) -> None:
        solid, places = cubes != 0, self._types.places(bricks)
        masks = _masks_of(solid)
        counts = np.bitwise_count(masks).sum(axis=-1, dtype=np.int32)
        self._words[bricks, 0] = packed = packed_places(places)
        self._words[bricks, 1] = _octants_of(counts) | _extents_of(solid)
        self._density[bricks] = _fraction(counts.sum(axis=(1, 2, 3)), BRICK**3)
        _, distinct = np.unique(packed, return_index=True)  # uniform bricks share a page
        write_blocks(self._textures["block_masks"], places[distinct], masks[distinct])
        write_blocks(self._textures["block_density"], places[distinct], _fraction(counts[distinct], 4**3))


def _masks_of(solid: Array) -> Array:
    """Booleans [n, 16, 16, 16] to masks [n, 4, 4, 4, 2]."""
    rows = solid.view(np.uint32)  # four cells move as one
    blocks = rows.reshape(-1, 4, 4, 4, 4, 4).transpose(0, 1, 3, 5, 2, 4)
    bits = np.packbits(np.ascontiguousarray(blocks).view(np.uint8), bitorder="little")
    return bits.view(np.uint32).reshape(-1, 4, 4, 4, 2)


def _octants_of(counts: Array) -> Array:
    """From the count of cells in each block, bit x + 2y + 4z for each octant that has any."""
    used = counts.reshape(-1, 2, 2, 2, 2, 2, 2).any(axis=(2, 4, 6))
    return np.packbits(used.reshape(-1, 8), axis=1, bitorder="little")[:, 0]


def _extents_of(solid: Array) -> Array:
    """Of bricks that are not empty."""
    plan = solid.max(axis=1)
    layers = np.stack([plan.max(axis=1), plan.max(axis=2), solid.max(axis=(2, 3))], axis=1)
    ends = np.stack([layers.argmax(axis=2), BRICK - 1 - layers[..., ::-1].argmax(axis=2)], axis=1)
    return (ends << EXTENT_SHIFTS).sum(axis=(1, 2))


def _fraction(counts: Array, whole: int) -> Array:
    return ((counts * 255 + whole // 2) // whole).astype(np.uint8)
