"""Life on GL and OpenCL: four cells to a word, and a volume that is written only where they change."""

import math

import numpy as np

from voxca.automata.life.cells import Law
from voxca.compute.device import Buffer, Gpu
from voxca.core.grid import BRICK, Array, Box, Size, ceil_div, size_text

_GROUP = {"GROUP_X": 32, "GROUP_Y": 4}


class GpuGrid:
    def __init__(self, device: Gpu, size: Size) -> None:
        self._device, self._size = device, size
        self._shape = (size[2], size[1], ceil_div(size[0], 4) * 4)
        nbytes = math.prod(self._shape)
        device.require(3 * nbytes, f"a {size_text(size)} life world")
        self._cells: Buffer = device.buffer(nbytes)
        self._spare: Buffer = device.buffer(nbytes)
        self.volume = device.volume(size)
        self._law: Law | None = None

    def read(self) -> Array:
        padded = self._cells.read(np.uint8, math.prod(self._shape)).reshape(self._shape)
        return padded[..., : self._size[0]]

    def write(self, cells: Array) -> None:
        self._cells.write(np.pad(cells, ((0, 0), (0, 0), (0, -self._size[0] % 4))))
        self.volume.write(cells)

    def paint(self, box: Box, mask: Array, cell: int) -> None:
        (x0, y0, z0), (x1, _, _) = box
        words = np.pad(mask * np.uint8(255), ((0, 0), (0, 0), (x0 % 4, -x1 % 4))).view(np.uint32)
        layers, rows, columns = words.shape
        masks = self._device.upload(words)
        self._device.kernel("life/paint.c", None, **_GROUP)(
            _groups(columns, rows, layers),
            cells=self._cells,
            shown=self.volume,
            masks=masks,
            corner=(x0 // 4, y0, z0),
            extent=(columns, rows, layers),
            cell=cell,
        )
        masks.release()

    def step(self, law: Law, count: int) -> None:
        if law != self._law:
            bits = sum(1 << (9 * z + 3 * y + x + 13) for x, y, z in law.neighbours)
            self._law, self._kernel = law, self._device.kernel("life/step.c", None, NEIGHBOURS=bits, **_GROUP)
        depth, height, pitch = self._shape
        groups = _groups(pitch // 4, height, ceil_div(depth, BRICK))
        for _ in range(count):
            self._kernel(groups, cells=self._cells, result=self._spare, shown=self.volume, **law._asdict())
            self._cells, self._spare = self._spare, self._cells

    def release(self) -> None:
        for resource in (self._cells, self._spare, self.volume):
            resource.release()


def _groups(words: int, rows: int, layers: int) -> tuple[int, int, int]:
    return ceil_div(words, _GROUP["GROUP_X"]), ceil_div(rows, _GROUP["GROUP_Y"]), layers
