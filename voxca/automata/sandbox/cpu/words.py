"""Reads cells and wakes tiles. The twin of kernels/sandbox/cell.h and grid.h.

numba widens every sum to 64 bits. Narrowing results again lets LLVM put eight cells in a vector.
"""

from typing import Any, TypeAlias

import numpy as np

from voxca.automata.sandbox import cell as c
from voxca.compute.jit import inline
from voxca.core.grid import Array

i32: Any = np.int32
index = np.uint64
"""Unsigned, so that numba does not check for an index from the end."""

Word: TypeAlias = Any
"""Bits of a cell, or a test of them, in whatever width numba infers."""


@inline
def water(cell: Word) -> Word:
    return i32(cell & c.MASS_MASK)


@inline
def oil(cell: Word) -> Word:
    return i32(cell >> c.OIL_SHIFT & c.MASS_MASK)


@inline
def mass(cell: Word) -> Word:
    return i32(water(cell) + oil(cell))


@inline
def is_wet(cell: Word) -> Word:
    return (cell >= 0) & (cell & c.MASSES != 0)


@inline
def is_empty(cell: Word) -> Word:
    return i32(cell & (c.WHOLE | c.MASSES)) == 0


@inline
def phase(cell: Word) -> Word:
    return i32(cell >> c.PHASE_SHIFT & c.PHASE_MASK) if cell < 0 else i32(c.OPEN)


@inline
def kind(cell: Word) -> Word:
    """An open cell counts as its main liquid, however little of it there is."""
    if cell < 0:
        return i32(cell >> c.KIND_SHIFT & c.KIND_MASK)
    return i32(c.AIR if mass(cell) == 0 else c.WATER if water(cell) >= oil(cell) else c.OIL)


@inline
def tile(x: int, y: int, z: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    return index(z) // index(c.TILE), index(y) // index(c.TILE), index(x) // index(c.TILE)


@inline
def is_awake(stirs: Array, x: int, y: int, z: int, clock: int) -> bool:
    return stirs[tile(x, y, z)] >= clock - c.PERIOD


@inline
def stir(stirs: Array, x: int, y: int, z: int, clock: int) -> None:
    if stirs[tile(x, y, z)] != clock:  # threads share these cache lines
        stirs[tile(x, y, z)] = clock
