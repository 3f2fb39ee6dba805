"""Which layers of which bricks each sweep must compute next, and what a change wakes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import FACES, REGION
from voxca.core.grid import BRICK, Array, Size, brick_counts, ceil_div


class Sweep(NamedTuple):
    """Part of a generation. It computes some layers, each from the cells nearby as the sweep found them."""

    first_layer: int
    written: int
    """Bit n is set if it writes layer `first_layer + n`."""
    reads: Array
    """For each cell that a layer is computed from: n as above, the layer read, and the offset (x, y, z)."""


class Marks:
    """For each sweep, a mask of layers for each brick, and then a flag for each region."""

    def __init__(self, layers: Layers, sweeps: Sequence[Sweep]) -> None:
        self._layers, self._written = layers, [sweep.written for sweep in sweeps]
        self._scope = layers.scope.child()
        self.regions = ceil_div(layers.brick_count, REGION)
        self._stride = self.regions * (REGION + 1)
        self._marks = DeviceArray.zeros(self._scope, len(sweeps) * self._stride, np.uint32)
        self._wakes = DeviceArray.of(self._scope, np.stack([_wakes(each, layers.count) for each in sweeps]))

    @property
    def arguments(self) -> dict[str, Any]:
        arrays = {"marks": self._marks, "wakes": self._wakes}
        return arrays | {"regions": self.regions, "sweep_count": len(self._written)}

    def release(self) -> None:
        self._layers.scope.free(self._scope)

    def clear(self) -> None:
        self._marks.clear()

    def mark(self, sweep: int, bricks: Array) -> None:
        """Every layer of some bricks."""
        places = sweep * self._stride + np.concatenate(
            [bricks, self.regions * REGION + np.unique(bricks // REGION)]
        )
        self._marks.put(places, np.uint32(self._written[sweep]))

    def asleep(self, bricks: Array) -> Array:
        sweeps = np.arange(len(self._written))[:, None] * self._stride
        return self._marks.take((sweeps + bricks).ravel()).reshape(len(sweeps), -1).max(axis=0) == 0


def with_neighbours(size: Size, bricks: Array) -> Array:
    """Some bricks and the 26 round each, ascending."""
    counts = brick_counts(size)
    for count, step in zip(counts, (1, counts[0], counts[0] * counts[1]), strict=True):
        place = bricks // step % count
        bricks = np.unique(
            np.concatenate([bricks, bricks[place > 0] - step, bricks[place < count - 1] + step])
        )
    return bricks


def _wakes(sweep: Sweep, layer_count: int) -> Array:
    """[layer, face, p]: in the brick past a face, the layers that read plane p of this layer.

    After the faces comes a row for the layers that read it at all.
    """
    wakes = np.zeros((layer_count, FACES + 1, BRICK), np.uint32)
    written, read, *offsets = sweep.reads.T
    bits = np.uint32(1) << written.astype(np.uint32)
    np.bitwise_or.at(wakes[:, FACES, 0], read, bits)
    for face in range(FACES):
        # A layer that reads n cells towards this brick is woken by the n planes nearest to it.
        way = -1 if face % 2 else 1
        reach, planes = way * offsets[face // 2], wakes[:, face, ::way]
        np.bitwise_or.at(planes, (read[reach > 0], reach[reach > 0] - 1), bits[reach > 0])
        planes[:, ::-1] = np.bitwise_or.accumulate(planes[:, ::-1], axis=1)
    return wakes
