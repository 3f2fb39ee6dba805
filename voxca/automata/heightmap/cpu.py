"""The twin of kernels/heightmap/raise_columns.c."""

from voxca.automata.heightmap.relief import END_SHIFT
from voxca.compute import jit
from voxca.compute.twins import Voxels, touch_brick
from voxca.core.grid import Array

_START_MASK = (1 << END_SHIFT) - 1


@jit.serial
def raise_columns(
    first: int, last: int, relief: Voxels, tops: Voxels, spans: Array, raised: Array, strata: Array
) -> None:
    """An item is a row of the map."""
    cells, values = relief.cells, tops.cells[0]
    for z in range(first, last):
        for x in range(spans.shape[1]):
            span, before, top = spans[z, x], raised[z, x], values[z, x]
            start, end = span & _START_MASK, span >> END_SHIFT
            if span == before and (start >= end or cells[z, start, x] == top):
                continue
            raised[z, x] = span
            for y in range(min(start, before & _START_MASK), max(end, before >> END_SHIFT)):
                value = strata[y] if y < start else top if y < end else 0
                if cells[z, y, x] != value:
                    cells[z, y, x] = value
                    touch_brick(relief, x, y, z)
