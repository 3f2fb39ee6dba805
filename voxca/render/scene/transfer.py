"""Moves bricks from a volume to textures: which have changed, and writing their blocks of texels."""

import math
from collections.abc import Iterator
from typing import Any

import moderngl
import numpy as np

from voxca.compute.store import cubes
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, brick_places

_BATCH = 8192
"""Bricks fetched at a time."""


class ChangeReader:
    """For a reader that starts with an empty copy: it is never told of a brick that has stayed empty."""

    def __init__(self, volume: Volume) -> None:
        self._volume, self._seen = volume, 0
        self._told = np.zeros(math.prod(volume.bricks), bool)

    def take(self, everything: bool = False) -> Array:
        """The flat indices, ascending, of the bricks that may have changed since the last call."""
        volume, seen = self._volume, self._seen
        if seen == volume.version and not everything:
            return np.zeros(0, int)
        if everything or seen < volume.all_changed_at:
            self._told[volume.occupied()] = True
            changed = np.flatnonzero(self._told)
        else:
            changed = np.flatnonzero(volume.changed_since(seen))
            self._told[changed] = True
        self._seen = volume.version
        return changed


def batches(bricks: Array) -> Iterator[Array]:
    return (bricks[part] for part in cubes.batches(len(bricks), _BATCH))


def read_cubes(volume: Volume, bricks: Array) -> Array:
    """[n, 16, 16, 16], whatever the volume's size. Cells past its edge are 0."""
    cells = volume.read_bricks(bricks)
    if cells.shape[1:] == (BRICK,) * 3:
        return np.ascontiguousarray(cells)
    return np.pad(cells, [(0, 0), *((0, BRICK - side) for side in cells.shape[1:])])


def write_blocks(texture: Any, places: Array, blocks: Array) -> None:
    """Writes blocks of texels, [n, z, y, x, ...], at places [n, 3] that are counted in blocks.

    Neighbours along x go in one call. What passes the texture's edge is dropped.
    """
    if not len(places):
        return
    order = np.lexsort(places.T)
    places, shape = places[order], blocks.shape[1:4]
    starts = np.flatnonzero(np.append(True, (np.diff(places, axis=0) != (1, 0, 0)).any(axis=1)))
    width, height, depth = (*texture.size, 1)[:3]
    origins = (places[starts] * shape[::-1]).tolist()
    for (x, y, z), run in zip(origins, np.split(order, starts[1:]), strict=True):
        rows = np.moveaxis(blocks[run], 0, 2).reshape(*shape[:2], -1, *blocks.shape[4:])
        texels = np.ascontiguousarray(rows[: depth - z, : height - y, : width - x])
        d, h, w = texels.shape[:3]
        texture.write(texels, (x, y, w, h) if isinstance(texture, moderngl.Texture) else (x, y, z, w, h, d))


def write_around(texture: moderngl.Texture3D, texels: Array, bricks: Array) -> None:
    """From a host copy with a row for each brick, uploads the box round some bricks."""
    if len(bricks):
        places = brick_places(bricks, texture.size)
        (x0, y0, z0), (x1, y1, z1) = places.min(axis=0).tolist(), (places.max(axis=0) + 1).tolist()
        part = texels.reshape(*texture.size[::-1], -1)[z0:z1, y0:y1, x0:x1]
        texture.write(np.ascontiguousarray(part), (x0, y0, z0, x1 - x0, y1 - y0, z1 - z0))
