"""Vector instructions for the CPU's growth step, which numba would not find by itself.

A `Block` is some rows of a brick as float32, which stay in registers while a channel's taps go by.
Arrays are flat, and nothing checks bounds. With no fast-math flags, LLVM may not fuse a product and a sum.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from voxca.automata.growth import tables
from voxca.compute.store.layout import MASK_AT, SCALE_AT, SHIFT_AT
from voxca.core.grid import BRICK

ROWS = 8 if binding.get_host_cpu_features().get("avx512f") else 4
"""Eight vector registers."""
LANES = ROWS * BRICK
STRIDE = 4 * BRICK
"""Bytes from one row of a tile to the next. It holds a brick's row between those of its two neighbours."""

_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_ROW, _PAIRS = ir.VectorType(_BYTE, BRICK), ir.VectorType(_SHORT, BRICK // 2)
_BYTES, _INTS, _FLOATS = (ir.VectorType(each, LANES) for each in (_BYTE, _INT, ir.FloatType()))


class _BlockType(types.Type):
    def __init__(self) -> None:
        super().__init__("Block")


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_BLOCK = _BlockType()


class _Code:
    """The instructions of one intrinsic, as they are built."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.build, self.values = builder, values
        self._context, self._types = context, signature.args

    def address(self, array: int, index: Any) -> Any:
        """Of an item of the argument with this number."""
        data = self._context.make_array(self._types[array])(
            self._context, self.build, self.values[array]
        ).data
        return self.build.gep(data, [index])

    def load(self, address: Any, type_: Any) -> Any:
        return self.build.load(self.build.bitcast(address, type_.as_pointer()), align=1)

    def store(self, value: Any, address: Any) -> None:
        self.build.store(value, self.build.bitcast(address, value.type.as_pointer()), align=1)

    def splat(self, value: Any, count: int = LANES) -> Any:
        first = self.build.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT(0))
        return self.build.shuffle_vector(first, first, ir.VectorType(_INT, count)(None))

    def joined(self, address: Any, convert: Callable[[Any], Any] = lambda row: row) -> Any:
        """A block's rows of a tile as one vector."""
        parts = [
            convert(self.load(self.build.gep(address, [_INT(row * STRIDE)]), _ROW)) for row in range(ROWS)
        ]
        while len(parts) > 1:
            count = 2 * parts[0].type.count
            order = ir.Constant(ir.VectorType(_INT, count), list(range(count)))
            parts = [
                self.build.shuffle_vector(a, b, order) for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    def floats(self, cells: Any) -> Any:
        ints = self.build.zext(cells, ir.VectorType(_INT, cells.type.count))
        return self.build.sitofp(ints, ir.VectorType(ir.FloatType(), cells.type.count))

    def larger(self, a: Any, b: Any) -> Any:
        return self.build.select(self.build.fcmp_ordered(">", a, b), a, b)


def _built(body: Callable[[_Code], Any]) -> Callable[..., Any]:
    return lambda *arguments: body(_Code(*arguments))


@intrinsic
def filled(_: Any, value: Any) -> Any:
    return _BLOCK(types.float32), _built(lambda code: code.splat(code.values[0]))


@intrinsic
def load_block(_: Any, floats: Any, at: Any) -> Any:
    return _BLOCK(floats, types.intp), _built(
        lambda code: code.load(code.address(0, code.values[1]), _FLOATS)
    )


@intrinsic
def store_block(_: Any, floats: Any, at: Any, block: Any) -> Any:
    generate = _built(lambda code: code.store(code.values[2], code.address(0, code.values[1])))
    return types.void(floats, types.intp, _BLOCK), generate


@intrinsic
def added(_: Any, first: Any, second: Any) -> Any:
    return _BLOCK(_BLOCK, _BLOCK), _built(lambda code: code.build.fadd(*code.values))


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    return _BLOCK(_BLOCK, _BLOCK), _built(lambda code: code.larger(*code.values))


@intrinsic
def plain_terms(_: Any, tiles: Any, at: Any, weight: Any) -> Any:
    def generate(code: _Code) -> Any:
        cells = code.joined(code.address(0, code.values[1]), code.floats)
        return code.build.fmul(code.splat(code.values[2]), cells)

    return _BLOCK(tiles, types.intp, types.float32), _built(generate)


@intrinsic
def gated_terms(_: Any, tiles: Any, at: Any, luck_at: Any, tap: Any) -> Any:
    """`tap` is a row of the rule's table, and its window and its gate each admit something."""

    def generate(code: _Code) -> Any:
        build = code.build

        def number(column: int, type_: Any = _BYTE) -> Any:
            return code.splat(code.load(code.address(3, _INT(column)), type_))

        def between(values: Any, low: Any, high: Any) -> Any:
            return build.icmp_unsigned("<=", build.sub(values, low), build.sub(high, low))

        one, cells = _BYTES([1] * LANES), code.joined(code.address(0, code.values[1]))
        luck = code.joined(code.address(0, code.values[2]))
        beats = build.add(build.mul(cells, number(tables.STRIDE)), number(tables.PHASE))
        counts = between(luck, number(tables.LOW), build.sub(number(tables.HIGH), one))
        counts = build.and_(counts, between(cells, number(tables.LEAST), number(tables.MOST)))
        counts = build.and_(counts, between(beats, _BYTES(None), build.sub(number(tables.SPAN), one)))
        terms = build.fmul(number(tables.WEIGHT, ir.FloatType()), code.floats(cells))
        return build.select(counts, build.fadd(terms, number(tables.ADD, ir.FloatType())), _FLOATS(None))

    return _BLOCK(tiles, types.intp, types.intp, tap), _built(generate)


@intrinsic
def store_cells(_: Any, cells: Any, at: Any, block: Any) -> Any:
    """Clamps and truncates a block to bytes."""

    def generate(code: _Code) -> None:
        build, most = code.build, _FLOATS([255.0] * LANES)
        clamped = code.larger(code.values[2], _FLOATS(None))
        clamped = build.select(build.fcmp_ordered("<", clamped, most), clamped, most)
        code.store(build.trunc(build.fptosi(clamped, _INTS), _BYTES), code.address(0, code.values[1]))

    return types.void(cells, types.intp, _BLOCK), _built(generate)


@intrinsic
def copy_rows(_: Any, tiles: Any, to: Any, pool: Any, at: Any, count: Any, entry_code: Any) -> Any:
    """Unpacks rows of a page into a tile by a code other than 0, and says whether any cell is not 0."""

    def generate(code: _Code) -> Any:
        build, target, source = code.build, code.address(0, code.values[1]), code.address(2, code.values[3])
        shift, mask, scale = (
            build.and_(build.trunc(build.lshr(code.values[5], _INT(place)), _SHORT), _SHORT(255))
            for place in (SHIFT_AT, MASK_AT, SCALE_AT)
        )
        shift, mask, scale = (
            code.splat(each, BRICK // 2) for each in (shift, build.mul(mask, _SHORT(257)), scale)
        )
        some = cgutils.alloca_once_value(build, _PAIRS(None))
        with cgutils.for_range(build, code.values[4]) as loop:
            row = code.load(build.gep(source, [build.mul(loop.index, loop.index.type(BRICK))]), _PAIRS)
            row = build.mul(build.and_(build.lshr(row, shift), mask), scale)
            code.store(row, build.gep(target, [build.mul(loop.index, loop.index.type(STRIDE))]))
            build.store(build.or_(build.load(some), row), some)
        whole = ir.IntType(8 * BRICK)
        return build.icmp_unsigned("!=", build.bitcast(build.load(some), whole), whole(0))

    return types.boolean(tiles, types.intp, pool, types.intp, types.intp, types.int32), _built(generate)


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Starts to bring an item into the cache, and does not wait."""

    def generate(code: _Code) -> None:
        address = code.address(0, code.values[1])
        type_ = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(code.build.module, type_, "llvm.prefetch.p0")
        code.build.call(function, [address, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), _built(generate)
