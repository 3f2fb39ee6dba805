"""A volume as a GL texture, kept up to date."""

from collections.abc import Iterator
from typing import Any

import moderngl
import numpy as np

from voxca.compute.context import is_hardware
from voxca.compute.gl import GlVolume, byte_texture
from voxca.compute.volume import HostVolume, Volume
from voxca.core.grid import Array, Size

_BRIDGED = 2
"""The most unchanged bricks that are sent again to save a call."""
_BATCH = 8192
"""Bricks fetched at a time, or a little more."""


class Runs:
    """Some bricks of a volume, in runs along x, with their cells. A run is uploaded in one call."""

    def __init__(self, volume: Volume, bricks: Array) -> None:
        self.bricks = bricks
        self.cells = volume.read_bricks(bricks)
        self._places = np.stack(np.unravel_index(bricks, volume.bricks[::-1]), axis=1)
        self._starts = np.flatnonzero((np.diff(bricks, prepend=-2) != 1) | (self._places[:, 2] == 0))

    def upload(self, texture: Any, blocks: Array, size: Size) -> None:
        """Writes each brick's block of texels, [brick, z, y, x, ...], to a grid of `size` texels."""
        depth, height, width = blocks.shape[1:4]
        origins = (self._places[self._starts] * (depth, height, width)).tolist()
        for (z, y, x), run in zip(origins, np.split(blocks, self._starts[1:]), strict=True):
            rows = np.moveaxis(run, 0, 2).reshape(depth, height, -1, *blocks.shape[4:])
            texels = np.ascontiguousarray(rows[: size[2] - z, : size[1] - y, : size[0] - x])
            d, h, w = texels.shape[:3]
            texture.write(
                texels, (x, y, w, h) if isinstance(texture, moderngl.Texture) else (x, y, z, w, h, d)
            )


def changed_runs(volume: Volume, changed: Array) -> Iterator[Runs]:
    """The bricks in the mask `changed`, and those in short gaps between them."""
    bricks = np.flatnonzero(changed)
    gaps = np.diff(bricks) - 1
    bridges = [bricks[:-1][(gaps >= n) & (gaps <= _BRIDGED)] + n for n in range(1, _BRIDGED + 1)]
    bricks = np.sort(np.concatenate([bricks, *bridges]))
    for start in range(0, len(bricks), _BATCH):
        yield Runs(volume, bricks[start : start + _BATCH])


class Mirror:
    """A `gl` volume's own texture, or a copy of any other's."""

    def __init__(self, ctx: moderngl.Context, volume: Volume) -> None:
        self.volume = volume
        self.texture = volume.texture if isinstance(volume, GlVolume) else byte_texture(ctx, volume.size)
        self._seen = 0
        self._hardware = is_hardware(ctx)

    def update(self) -> bool:
        """Returns whether anything may have changed."""
        volume, seen = self.volume, self._seen
        if seen == volume.version:
            return False
        self._seen = volume.version
        if isinstance(volume, GlVolume):  # to ask a real GPU would cost more than to draw again
            return self._hardware or bool(volume.changed_since(seen).any())
        changed = volume.changed_since(seen)
        if changed.mean() > 0.3:
            self.texture.write(volume.array if isinstance(volume, HostVolume) else volume.read())
        else:
            for runs in changed_runs(volume, changed):
                runs.upload(self.texture, runs.cells, volume.size)
        return bool(changed.any())

    def release(self) -> None:
        if not isinstance(self.volume, GlVolume):
            self.texture.release()
