"""Raises a map into a 3D volume, on the back end."""

import math

import numpy as np

from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.volume import Volume
from voxca.core.grid import BRICK, Array, Size, ceil_div

END_SHIFT = 16
"""A column's *span* is one word: the y at which its top stretch starts, and above that where it ends."""
_GROUP = 128


def spans(start: Array, end: Array) -> Array:
    return start.astype(np.uint32) | end.astype(np.uint32) << END_SHIFT


class Relief:
    """It is large, so make one only when a 3D renderer asks."""

    def __init__(self, scope: Scope, size: Size, strata: Array) -> None:
        """Under its span, a column's cell at y is `strata[y]`."""
        scope.require(self.nbytes(size))
        constants = {"GROUP": _GROUP, "END_SHIFT": END_SHIFT}
        self._kernels = Kernels(scope, "heightmap", "voxca.automata.heightmap.cpu", constants)
        self._volume = scope.volume(size)
        self._raised = self._kernels.zeros((size[2], size[0]), np.uint32)
        self._strata = DeviceArray.of(scope, strata.astype(np.uint32))

    @staticmethod
    def nbytes(size: Size) -> int:
        return math.prod(size) + 4 * size[0] * size[2]

    def raised(self, spans: DeviceArray, tops: Volume) -> Volume:
        """The volume, with each span filled by that column's cell of `tops`. Only what differs is written."""
        width, _, depth = self._volume.size
        self._kernels.raise_columns(
            Work((ceil_div(width, _GROUP), depth, 1), depth, run=4 * BRICK),
            relief=self._volume,
            tops=tops,
            spans=spans,
            raised=self._raised,
            strata=self._strata,
        )
        return self._volume
