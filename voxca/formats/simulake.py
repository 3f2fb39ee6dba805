"""Simulake's .dat: a header of width, height and stride, then `stride` floats a cell."""

import struct

import numpy as np

from voxca.automata.sandbox.convert import from_materials
from voxca.core.errors import VoxcaError
from voxca.core.rule import MAX_SIDE, Rule
from voxca.core.snapshot import Snapshot

_HEADER = struct.Struct("<3I")
_MATERIALS = ("air", "smoke", "fire", "greek_fire", "water", "oil", "sand", "jet_fuel", "stone")
"""Simulake's types 1 to 9."""
_CPU_STRIDE, _GPU_STRIDE = 2, 4
_HAVE_MASS = [_MATERIALS.index(name) for name in ("water", "fire", "smoke")]
_REMEDY = "save it from Simulake again"


def read(data: bytes, rule: Rule) -> Snapshot:
    """A flat world under a sandbox rule."""
    width, height, stride = _read_header(data)
    values = np.frombuffer(data, "<f4", offset=_HEADER.size)
    if stride == _CPU_STRIDE:
        cells = values.reshape(height, width, stride)
    else:  # by columns from the right, each from the top
        cells = values.reshape(width, height, stride).transpose(1, 0, 2)[::-1, ::-1]
    numbers, masses = cells[..., 0], cells[..., 1]
    with np.errstate(invalid="ignore"):
        known = np.isin(numbers, np.arange(1, len(_MATERIALS) + 1, dtype=np.float32))
    if not known.all():
        y, x = np.unravel_index(known.argmin(), known.shape)
        raise VoxcaError(f"cell ({x}, {y}) has type {numbers[y, x]:g}, and the types are 1 to 9; {_REMEDY}")
    types = numbers.astype(np.uint8) - 1
    fill = np.where(np.isin(types, _HAVE_MASS), masses, 1)
    if not (finite := np.isfinite(fill)).all():
        y, x = np.unravel_index(finite.argmin(), finite.shape)
        raise VoxcaError(f"cell ({x}, {y}) has a mass of {fill[y, x]:g}; {_REMEDY}")
    return from_materials(types[None], _MATERIALS, rule, fill[None])


def _read_header(data: bytes) -> tuple[int, int, int]:
    if len(data) < _HEADER.size:
        raise VoxcaError(f"{len(data)} bytes are too few for a Simulake grid; {_REMEDY}")
    width, height, stride = _HEADER.unpack_from(data)
    if stride not in (_CPU_STRIDE, _GPU_STRIDE):
        raise VoxcaError(
            f"not a Simulake grid: it claims {stride} numbers a cell, not 2 or 4; check its format"
        )
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise VoxcaError(
            f"the header claims {width}x{height} cells, and a side is 1 to {MAX_SIDE}; {_REMEDY}"
        )
    if len(data) != (expected := _HEADER.size + 4 * width * height * stride):
        raise VoxcaError(
            f"a {width}x{height} grid takes {expected:,} bytes, and the file has {len(data):,}; {_REMEDY}"
        )
    return width, height, stride
