"""Finds the faces between solid and empty cells, a chunk at a time. Plain arrays in and out, and no GIL.

A quad is eight bytes: a box of cells inside the chunk, and which of its faces shows.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from voxca.compute.jit import inline, serial
from voxca.core.grid import Array, Point
from voxca.render.faces import CHUNK, QUAD

_ONE = np.uint64(1)
_LAST = np.uint64(CHUNK - 1)
_UNIT_BOX = 0x010101 << 32


def mesh_chunks(types: Array, origins: Iterable[Point], greedy: bool) -> Iterator[tuple[Point, Array]]:
    """The quads of chunks of a C-ordered uint8 volume, in z, y, x order. `greedy` merges equal faces."""
    for (y, z), strip in itertools.groupby(origins, lambda origin: origin[1:]):
        xs = [x for x, _, _ in strip]
        solid = _solid_strip(types, xs[0], y, z, (xs[-1] - xs[0]) // CHUNK + 1)
        for x in xs:
            quads = _cull(types, solid[(x - xs[0]) // CHUNK], x, y, z).view(QUAD)
            if greedy and len(quads):
                quads = quads[: _merge(quads.view(np.uint8).reshape(-1, QUAD.itemsize))]
            yield (x, y, z), quads


def mesh_volume(types: Array, greedy: bool = False) -> Iterator[tuple[Point, Array]]:
    """The origin and the quads of every chunk."""
    starts = itertools.product(*(range(0, side, CHUNK) for side in types.shape))
    return mesh_chunks(np.ascontiguousarray(types, np.uint8), ((x, y, z) for z, y, x in starts), greedy)


@intrinsic
def _whole_row_bits(_: Any, cells: Any, start: Any) -> Any:
    """`_row_bits` of CHUNK cells as one vector compare, which LLVM does not find by itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        row = ir.VectorType(ir.IntType(8), CHUNK)
        values = builder.load(builder.bitcast(builder.gep(data, arguments[1:]), row.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", values, row(None)), ir.IntType(CHUNK))

    return uint64(cells, start), generate


@inline
def _row_bits(cells: Array, start: np.uint64, count: int) -> np.uint64:
    """A bit for each of `count` cells, set where it is solid."""
    if count == CHUNK:
        return _whole_row_bits(cells, start)
    bits = np.uint64(0)
    for i in range(count):
        bits |= np.uint64(cells[start + np.uint64(i)] != 0) << np.uint64(i)
    return bits


@inline
def _bit_count(bits: np.uint64) -> int:
    count = 0
    while bits:  # LLVM makes this one instruction
        bits &= bits - _ONE
        count += 1
    return count


@serial
def _solid_strip(types: Array, x0: int, y0: int, z0: int, chunks: int) -> Array:
    """[chunk, z, y]: the rows of some chunks along x, each with a border of its neighbours' rows.

    Taking the chunks together reads memory in order, which is several times quicker.
    """
    depth, height, width = types.shape
    cells = types.reshape(-1)
    solid = np.zeros((chunks, CHUNK + 2, CHUNK + 2), np.uint64)
    for z in range(max(z0 - 1, 0), min(z0 + CHUNK + 1, depth)):
        for y in range(max(y0 - 1, 0), min(y0 + CHUNK + 1, height)):
            for chunk in range(chunks):
                x = x0 + chunk * CHUNK
                start = np.uint64((z * height + y) * width + x)
                solid[chunk, z - z0 + 1, y - y0 + 1] = _row_bits(cells, start, min(CHUNK, width - x))
    return solid


@serial
def _cull(types: Array, solid: Array, x0: int, y0: int, z0: int) -> Array:
    """A row of the chunk is one word with a bit for each solid cell, so one operation culls 64 faces."""
    _, height, width = types.shape
    cells = types.reshape(-1)
    rows = np.empty(CHUNK * CHUNK, np.int64)
    exposed = np.empty((CHUNK * CHUNK, 6), np.uint64)
    row_count = quad_count = 0
    for z in range(CHUNK):
        for y in range(CHUNK):
            bits = solid[z + 1, y + 1]
            if not bits:
                continue
            before = x0 > 0 and types[z0 + z, y0 + y, x0 - 1] != 0
            after = x0 + CHUNK < width and types[z0 + z, y0 + y, x0 + CHUNK] != 0
            covers = (
                bits << _ONE | np.uint64(before),
                bits >> _ONE | np.uint64(after) << _LAST,
                solid[z + 1, y],
                solid[z + 1, y + 2],
                solid[z, y + 1],
                solid[z + 2, y + 1],
            )
            for face in range(6):
                exposed[row_count, face] = bits & ~covers[face]
                quad_count += _bit_count(bits & ~covers[face])
            rows[row_count] = z * CHUNK + y
            row_count += 1

    quads = np.empty(quad_count, np.int64)
    written = np.uint64(0)
    for face in range(6):
        for row in range(row_count):
            z, y = divmod(rows[row], CHUNK)
            start = np.uint64(((z0 + z) * height + y0 + y) * width + x0)
            common = y << 8 | z << 16 | _UNIT_BOX | face << 56
            bits = exposed[row, face]
            while bits:
                x = trailing_zeros(bits)
                bits &= bits - _ONE
                quads[written] = common | np.int64(x) | np.int64(cells[start + x]) << 24
                written += _ONE
    return quads


@inline
def _run(pending: Array, cell: int, stride: int, most: int, kind: int) -> int:
    """How many cells in a line, up to `most`, have a face of this type still to merge."""
    length = 0
    while length < most and pending[cell + length * stride] == kind:
        length += 1
    return length


@serial
def _merge(quads: Array) -> int:
    """Greedy merging, in place, of what `_cull` gave: by face, then in cell order. Returns the new count."""
    strides = (1, CHUNK, CHUNK * CHUNK)
    pending = np.zeros(CHUNK**3, np.uint8)
    count = first = 0
    for face in range(6):
        last = first
        while last < len(quads) and quads[last, 7] == face:
            cell = quads[last, 0] + quads[last, 1] * strides[1] + quads[last, 2] * strides[2]
            pending[cell] = quads[last, 3]
            last += 1
        u, v = 1 if face < 2 else 0, 2 if face < 4 else 1
        for quad in range(first, last):
            cell = quads[quad, 0] + quads[quad, 1] * strides[1] + quads[quad, 2] * strides[2]
            kind = pending[cell]
            if not kind:
                continue
            wide = _run(pending, cell, strides[u], CHUNK - quads[quad, u], kind)
            high, most = 0, CHUNK - quads[quad, v]
            while high < most and _run(pending, cell + high * strides[v], strides[u], wide, kind) == wide:
                for i in range(wide):
                    pending[cell + high * strides[v] + i * strides[u]] = 0
                high += 1
            for byte in range(8):
                quads[count, byte] = quads[quad, byte]
            quads[count, 4 + u], quads[count, 4 + v] = wide, high
            count += 1
        first = last
    return count
