"""Vector instructions for the CPU's growth step, which numba would not find by itself.

`Sums` is a block of float32 accumulators that stays in registers while a channel's taps go by.
Arrays are flat, tiles float32 and the rest uint8, and nothing checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from voxca.core.grid import BRICK

ROWS = 4
"""Rows of a brick in one block: eight AVX2 registers."""
STRIDE = 3 * BRICK
"""Cells in a row of a tile: a brick's row between those of its two neighbours."""

_LANES = ROWS * BRICK
_BYTE, _INT = ir.IntType(8), ir.IntType(32)
_ROW, _BYTES = ir.VectorType(_BYTE, BRICK), ir.VectorType(_BYTE, _LANES)
_FLOAT_ROW = ir.VectorType(ir.FloatType(), BRICK)
_INTS, _FLOATS = ir.VectorType(_INT, _LANES), ir.VectorType(ir.FloatType(), _LANES)


class _SumsType(types.Type):
    def __init__(self) -> None:
        super().__init__("Sums")


@register_model(_SumsType)
class _SumsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_SUMS = _SumsType()


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [at])


def _load_row(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, _ROW.as_pointer()), align=1)


def _load_block(builder: Any, address: Any) -> Any:
    rows = (builder.gep(address, [_INT(row * STRIDE)]) for row in range(ROWS))
    parts = [builder.load(builder.bitcast(row, _FLOAT_ROW.as_pointer()), align=4) for row in rows]
    while len(parts) > 1:
        count = 2 * parts[0].type.count
        joined = ir.Constant(ir.VectorType(_INT, count), list(range(count)))
        parts = [builder.shuffle_vector(a, b, joined) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, _LANES)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _accumulate(builder: Any, sums: Any, cells: Any, weight: Any) -> Any:
    """A rounded product, then a rounded sum: with no fast-math flags LLVM may not fuse them."""
    return builder.fadd(sums, builder.fmul(_splat(builder, weight), cells))


@intrinsic
def start_sums(_: Any, bias: Any) -> Any:
    return _SUMS(types.float32), lambda context, builder, signature, values: _splat(builder, values[0])


@intrinsic
def add_tap(_: Any, sums: Any, weight: Any, tile: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = _load_block(builder, _address(context, builder, tile, *values[2:4]))
        return _accumulate(builder, values[0], cells, values[1])

    return _SUMS(_SUMS, types.float32, tile, types.intp), generate


@intrinsic
def add_chance_tap(
    _: Any, sums: Any, weight: Any, tile: Any, at: Any, luck_at: Any, low: Any, high: Any
) -> Any:
    """Counts the cells whose luck, elsewhere in the tile, is from `low` to below `high`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells, luck = (
            _load_block(builder, _address(context, builder, tile, values[2], i)) for i in values[3:5]
        )
        low, high = (_splat(builder, edge) for edge in values[5:])
        lucky = builder.and_(builder.fcmp_ordered(">=", luck, low), builder.fcmp_ordered("<", luck, high))
        return _accumulate(builder, values[0], builder.select(lucky, cells, _FLOATS(None)), values[1])

    return _SUMS(_SUMS, types.float32, tile, types.intp, types.intp, types.float32, types.float32), generate


@intrinsic
def store_sums(_: Any, sums: Any, page: Any, at: Any) -> Any:
    """Clamps, truncates and stores a block."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        clamped = values[0]
        for comparison, limit in ((">", 0.0), ("<", 255.0)):
            limits = _FLOATS([limit] * _LANES)
            clamped = builder.select(builder.fcmp_ordered(comparison, clamped, limits), clamped, limits)
        address = builder.bitcast(_address(context, builder, page, *values[1:]), _BYTES.as_pointer())
        builder.store(builder.trunc(builder.fptosi(clamped, _INTS), _BYTES), address, align=1)

    return types.void(_SUMS, page, types.intp), generate


@intrinsic
def store_winners(_: Any, winners: Any, page: Any, at: Any, visible: Any) -> Any:
    """For a block of cells, the first of the heaviest among a page's visible channels."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target, first = (_address(context, builder, signature.args[i], values[i], values[2]) for i in (0, 1))
        heaviest, winner = (cgutils.alloca_once_value(builder, _BYTES(None)) for _ in range(2))
        with cgutils.for_range(builder, values[3]) as channel:
            address = builder.gep(first, [builder.mul(channel.index, channel.index.type(BRICK**3))])
            cells = builder.load(builder.bitcast(address, _BYTES.as_pointer()), align=1)
            wins = builder.icmp_unsigned(">", cells, builder.load(heaviest))
            for place, value in (
                (heaviest, cells),
                (winner, _splat(builder, builder.trunc(channel.index, _BYTE))),
            ):
                builder.store(builder.select(wins, value, builder.load(place)), place)
        builder.store(builder.load(winner), builder.bitcast(target, _BYTES.as_pointer()), align=1)

    return types.void(winners, page, types.intp, types.intp), generate


@intrinsic
def copy_row(_: Any, target: Any, to: Any, source: Any, at: Any) -> Any:
    """Copies a brick's row, widening it if the target is a tile, and says whether any of it is non-zero."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = copy = _load_row(builder, _address(context, builder, source, *values[2:]))
        if target.dtype == types.float32:
            copy = builder.sitofp(builder.zext(row, ir.VectorType(_INT, BRICK)), _FLOAT_ROW)
        address = builder.bitcast(_address(context, builder, target, *values[:2]), copy.type.as_pointer())
        builder.store(copy, address, align=1)
        whole = ir.IntType(8 * BRICK)
        return builder.icmp_unsigned("!=", builder.bitcast(row, whole), whole(0))

    return types.boolean(target, types.intp, source, types.intp), generate
