"""Sixteen int32 side by side, in a vector register: one word of each cell in a row of a brick.

Operators, `min`, `max` and `abs` work on each *lane*, and spread a number over all of them. A comparison
gives 0 or 1. So a helper with no branch serves for one cell and for a row. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from voxca.core.grid import BRICK

Lanes = Any

_INT = ir.IntType(32)
_VECTOR = ir.VectorType(_INT, BRICK)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType()


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.int32), _INT(0))
    return builder.shuffle_vector(first, first, _VECTOR(None))


def _define(function: Callable[..., Any], build: Callable[..., Any], count: int = 2) -> None:
    """`build` is given the builder and each argument as a vector."""

    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, given: Any, _: Any) -> Any:
            return _LANES(*map(types.unliteral, given)) if _LANES in given and len(given) == count else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(
            builder, *(_spread(context, builder, *each) for each in zip(values, signature.args, strict=True))
        )

    lower_builtin(function, *[_LanesType] * count)(generate)
    for number in (types.Integer, types.Boolean) if count == 2 else ():
        lower_builtin(function, _LanesType, number)(generate)
        lower_builtin(function, number, _LanesType)(generate)


def _opaque(builder: Any, vector: Any) -> Any:
    """The same bits, at no cost. LLVM cannot see through it to make a masked store, which is slow on AMD."""
    floats = ir.VectorType(ir.FloatType(), BRICK)
    name, kind = f"llvm.arithmetic.fence.v{BRICK}f32", ir.FunctionType(floats, [floats])
    fence = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.bitcast(builder.call(fence, [builder.bitcast(vector, floats)]), _VECTOR)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.zext(builder.icmp_signed(sign, a, b), _VECTOR)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.icmp_signed(sign, a, b), a, b)


_INSTRUCTIONS = {"add": "add", "sub": "sub", "mul": "mul", "and": "and_", "or": "or_", "xor": "xor"}
for _name, _instruction in (_INSTRUCTIONS | {"lshift": "shl", "rshift": "ashr"}).items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _define(getattr(operator, _form), getattr(ir.IRBuilder, _instruction))
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define(getattr(operator, _name), _comparison(_sign))
_define(min, _choice("<"))
_define(max, _choice(">"))
_define(abs, lambda builder, a: _choice(">")(builder, a, builder.sub(_VECTOR(None), a)), 1)


@intrinsic
def lanes(_: Any, number: Any) -> Any:
    """The same number in each."""
    return _LANES(number), lambda context, builder, _, values: _spread(context, builder, values[0], number)


@intrinsic
def lane_numbers(_: Any) -> Any:
    return _LANES(), lambda *_: _VECTOR(list(range(BRICK)))


@intrinsic
def where(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    """`chosen` where the condition is not 0. It takes plain numbers too."""
    wide = _LANES in (condition, chosen, other)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        test, first, second = (
            _spread(context, builder, value, kind)
            if wide
            else context.cast(builder, value, kind, types.int64)
            for value, kind in zip(values, signature.args, strict=True)
        )
        return builder.select(builder.icmp_signed("!=", test, test.type(None)), first, second)

    return (_LANES if wide else types.int64)(condition, chosen, other), generate


@intrinsic
def bits(_: Any, row: Any) -> Any:
    """A bit for each lane that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_signed("!=", values[0], _VECTOR(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(BRICK)), ir.IntType(64))

    return types.int64(row), generate


@intrinsic
def lane_of(_: Any, row: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sext(builder.extract_element(*values), ir.IntType(64))

    return types.int64(row, types.int32), generate


@intrinsic
def row_at(_: Any, words: Any, at: Any) -> Any:
    """`words` is a pointer to int32, or to uint8."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(ir.IntType(words.dtype.bitwidth), BRICK)
        row = builder.load(builder.bitcast(builder.gep(values[0], values[1:]), stored.as_pointer()), align=1)
        return builder.zext(row, _VECTOR)

    return _LANES(words, types.int64), generate


@intrinsic
def put_row(_: Any, words: Any, at: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(ir.IntType(words.dtype.bitwidth), BRICK)
        address = builder.bitcast(builder.gep(values[0], values[1:2]), stored.as_pointer())
        builder.store(builder.trunc(_opaque(builder, values[2]), stored), address, align=1)

    return types.void(words, types.int64, row), generate
