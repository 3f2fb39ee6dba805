"""Single instructions of the processor that numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def atomic_add(_: Any, array: Any, index: Any, value: Any) -> Any:
    """For a flat int32 array. Returns the number as it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [values[1]]), values[2], "monotonic")

    return types.int32(array, types.intp, types.int32), generate


@intrinsic(prefer_literal=True)
def prefetch(_: Any, items: Any, index: Any, cache: Any) -> Any:
    """Starts to bring an item of a flat array or a pointer into cache 1 or 2. Past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        is_array, word = isinstance(items, types.Array), ir.IntType(32)
        data = context.make_array(items)(context, builder, values[0]).data if is_array else values[0]
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(4 - cache.literal_value), word(1)])

    return types.void(items, types.intp, cache), generate


@intrinsic
def bit_count(_: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def lowest_bit(_: Any, number: Any) -> Any:
    """Its place, in a number that is not 0."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(1))


@intrinsic
def highest_bit(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(values[0], ir.IntType(1)(1)))

    return types.int64(types.int64), generate


@intrinsic
def reversed_bits(_: Any, number: Any) -> Any:
    """The low 32 bits, back to front."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitreverse(values[0]), ir.IntType(64))

    return types.int64(types.int32), generate
