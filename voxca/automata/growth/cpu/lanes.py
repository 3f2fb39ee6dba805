"""Vector instructions for the CPU's growth step, which numba would not find by itself.

A `Block` is some rows of a brick as float32, which stay in registers while a channel's taps go by.
`Cells` are the same rows as bytes.
Arrays are flat, and nothing checks bounds. With no fast-math flags, LLVM may not fuse a product and a sum.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

from voxca.automata.growth import tables
from voxca.automata.growth.tables import FLOAT_REACH
from voxca.compute.store.cpu.pages import PLAIN
from voxca.compute.store.layout import MASK_AT, SCALE_AT, SHIFT_AT
from voxca.core.grid import BRICK

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_AVX512 = "+avx512f" in _FEATURES
_AVX2 = "+avx2" in _FEATURES and not _AVX512
ROWS = 8 if _AVX512 else 4
"""Eight vector registers."""
LANES = ROWS * BRICK
STRIDE = 4 * BRICK
"""Bytes from one row of a tile to the next. It holds a brick's row between those of its two neighbours."""
FLOAT_STRIDE = BRICK + 2 * ROWS
"""The same for a tile of floats, which has one vector between its rows, for the neighbours' cells."""

_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_ROW, _TILE_ROW = ir.VectorType(_BYTE, BRICK), ir.VectorType(_BYTE, STRIDE)
_BYTES, _INTS, _FLOATS = (ir.VectorType(each, LANES) for each in (_BYTE, _INT, ir.FloatType()))


class _Vector(types.Type):
    pass


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS if numba_type == _BLOCK else _BYTES)


_BLOCK, _CELLS = _Vector("Block"), _Vector("Cells")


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

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [each.type for each in arguments])
        return self.build.call(cgutils.get_or_insert_function(self.build.module, kind, name), arguments)

    def splat(self, value: Any, count: int = LANES) -> Any:
        first = self.build.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT(0))
        return self.build.shuffle_vector(first, first, ir.VectorType(_INT, count)(None))

    def joined(self, address: Any) -> Any:
        """A block's rows of a tile as one vector."""
        return self.chained(
            [self.load(self.build.gep(address, [_INT(row * STRIDE)]), _ROW) for row in range(ROWS)]
        )

    def chained(self, parts: list[Any]) -> Any:
        while len(parts) > 1:
            count = 2 * parts[0].type.count
            order = ir.Constant(ir.VectorType(_INT, count), list(range(count)))
            parts = [
                self.build.shuffle_vector(a, b, order) for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    def part(self, vector: Any, first: int, count: int) -> Any:
        lanes = ir.VectorType(_INT, count)(list(range(first, first + count)))
        return self.build.shuffle_vector(vector, vector, lanes)

    def floats(self, cells: Any) -> Any:
        ints = self.build.zext(cells, ir.VectorType(_INT, cells.type.count))
        return self.build.sitofp(ints, ir.VectorType(ir.FloatType(), cells.type.count))

    def decoded(self, cells: Any, code: Any) -> Any:
        shift, mask, scale = (
            self.splat(self.build.trunc(self.build.lshr(code, code.type(at)), _BYTE), cells.type.count)
            for at in (SHIFT_AT, MASK_AT, SCALE_AT)
        )
        return self.build.mul(self.build.and_(self.build.lshr(cells, shift), mask), scale)

    def any(self, cells: Any) -> Any:
        whole = ir.IntType(8 * cells.type.count)
        return self.build.icmp_unsigned("!=", self.build.bitcast(cells, whole), whole(0))

    def column(self, tap: int, column: int, type_: Any = _BYTE) -> Any:
        """In every lane, a number from the argument that is a row of the rule's table."""
        return self.splat(self.load(self.address(tap, _INT(column)), type_))

    def between(self, values: Any, low: Any, high: Any) -> Any:
        return self.build.icmp_unsigned("<=", self.build.sub(values, low), self.build.sub(high, low))

    def below(self, values: Any, low: Any, end: Any) -> Any:
        return self.between(values, low, self.build.sub(end, _BYTES([1] * LANES)))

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
def with_plain_terms(_: Any, tiles: Any, at: Any, weight: Any, block: Any) -> Any:
    """From tiles of bytes or of floats. It adds a row at a time: more would not fit beside the block."""
    as_floats = tiles.dtype == types.float32

    def generate(code: _Code) -> Any:
        build, (_, at, weight, block) = code.build, code.values
        first, weights, sums = code.address(0, at), code.splat(weight, BRICK), []
        for row in range(ROWS):
            start = build.gep(first, [_INT(row * (FLOAT_STRIDE if as_floats else STRIDE))])
            cells = code.load(start, weights.type) if as_floats else code.floats(code.load(start, _ROW))
            sums.append(build.fadd(code.part(block, row * BRICK, BRICK), build.fmul(weights, cells)))
        return code.chained(sums)

    return _BLOCK(tiles, types.intp, types.float32, _BLOCK), _built(generate)


@intrinsic
def gated_terms(_: Any, tiles: Any, at: Any, luck_at: Any, tap: Any) -> Any:
    """`tap` is a row of the rule's table, and its window and its gate each admit something."""

    def generate(code: _Code) -> Any:
        build, number = code.build, partial(code.column, 3)
        cells, luck = (code.joined(code.address(0, at)) for at in code.values[1:3])
        beats = build.add(build.mul(cells, number(tables.STRIDE)), number(tables.PHASE))
        counts = code.below(luck, number(tables.LOW), number(tables.HIGH))
        counts = build.and_(counts, code.between(cells, number(tables.LEAST), number(tables.MOST)))
        counts = build.and_(counts, code.below(beats, _BYTES(None), number(tables.SPAN)))
        terms = build.fmul(number(tables.WEIGHT, ir.FloatType()), code.floats(cells))
        return build.select(counts, build.fadd(terms, number(tables.ADD, ir.FloatType())), _FLOATS(None))

    return _BLOCK(tiles, types.intp, types.intp, tap), _built(generate)


@intrinsic
def no_cells(_: Any) -> Any:
    return _CELLS(), _built(lambda code: _BYTES(None))


@intrinsic
def faded_terms(_: Any, tiles: Any, at: Any, tap: Any, loss: Any) -> Any:
    """The cells that the tap answers to, less `loss`, and not below 0."""

    def generate(code: _Code) -> Any:
        build, cells = code.build, code.joined(code.address(0, code.values[1]))
        counts = code.between(cells, code.column(2, tables.LEAST), code.column(2, tables.MOST))
        loss = code.splat(build.trunc(code.values[3], _BYTE))
        counts = build.and_(counts, build.icmp_unsigned(">", cells, loss))
        return build.select(counts, build.sub(cells, loss), _BYTES(None))

    return _CELLS(tiles, types.intp, tap, types.int32), _built(generate)


@intrinsic
def where_lucky(_: Any, tiles: Any, luck_at: Any, tap: Any, cells: Any) -> Any:
    def generate(code: _Code) -> Any:
        luck = code.joined(code.address(0, code.values[1]))
        counts = code.below(luck, code.column(2, tables.LOW), code.column(2, tables.HIGH))
        return code.build.select(counts, code.values[3], _BYTES(None))

    return _CELLS(tiles, types.intp, tap, _CELLS), _built(generate)


@intrinsic
def larger_cells(_: Any, first: Any, second: Any) -> Any:
    generate = _built(
        lambda code: code.build.select(code.build.icmp_unsigned(">", *code.values), *code.values)
    )
    return _CELLS(_CELLS, _CELLS), generate


@intrinsic
def as_block(_: Any, cells: Any) -> Any:
    return _BLOCK(_CELLS), _built(lambda code: code.floats(code.values[0]))


def _narrowed(code: _Code, block: Any) -> Any:
    """Truncates floats of at most 255 to bytes. Those below 0 become 0."""
    build, low, high = code.build, _INTS(None), _INTS([255] * LANES)
    whole = build.fptosi(code.larger(block, _FLOATS(None)), _INTS)
    # Clamping the integers again costs nothing: it lets LLVM narrow them with saturating instructions.
    whole = build.select(build.icmp_signed(">", whole, low), whole, low)
    return build.trunc(build.select(build.icmp_signed("<", whole, high), whole, high), _BYTES)


def _narrowed_by_avx2(code: _Code, block: Any) -> Any:
    """The same in half the instructions. Packing mixes up the cells, and this orders them only at the end."""
    ints = ir.VectorType(_INT, 8)
    parts = [
        code.call("llvm.x86.avx.cvtt.ps2dq.256", ints, code.part(block, at, 8)) for at in range(0, LANES, 8)
    ]
    for name, kind in (("packssdw", ir.VectorType(_SHORT, 16)), ("packuswb", ir.VectorType(_BYTE, 32))):
        parts = [code.call(f"llvm.x86.avx2.{name}", kind, *parts[n : n + 2]) for n in range(0, len(parts), 2)]
    words = (code.build.bitcast(part, ints) for part in parts)
    return code.chained(
        [code.build.shuffle_vector(each, each, ints([0, 4, 1, 5, 2, 6, 3, 7])) for each in words]
    )


@intrinsic
def store_cells(_: Any, cells: Any, at: Any, block: Any) -> Any:
    """Clamps and truncates a block to bytes."""

    def generate(code: _Code) -> None:
        build, block, most = code.build, code.values[2], _FLOATS([255.0] * LANES)
        capped = build.select(build.fcmp_ordered("<", block, most), block, most)
        code.store((_narrowed_by_avx2 if _AVX2 else _narrowed)(code, capped), code.address(0, code.values[1]))

    return types.void(cells, types.intp, _BLOCK), _built(generate)


@intrinsic
def compete(_: Any, heaviest: Any, winners: Any, cells: Any, at: Any, channel: Any) -> Any:
    """In a block's cells, a channel becomes the winner wherever it is heavier than all before it."""

    def generate(code: _Code) -> None:
        build, addresses = code.build, [code.address(array, code.values[3]) for array in range(3)]
        before, winner, new = (code.load(address, _BYTES) for address in addresses)
        wins, number = build.icmp_unsigned(">", new, before), code.splat(build.trunc(code.values[4], _BYTE))
        code.store(build.select(wins, new, before), addresses[0])
        code.store(build.select(wins, number, winner), addresses[1])

    return types.void(heaviest, winners, cells, types.intp, types.intp), _built(generate)


@intrinsic
def nonzero_cells(_: Any, pool: Any, at: Any, bits: Any) -> Any:
    """A bit for each of the 64 cells of four rows, set if its byte has any of `bits`."""

    def generate(code: _Code) -> Any:
        build, cells = code.build, code.load(code.address(0, code.values[1]), ir.VectorType(_BYTE, 64))
        masked = build.and_(cells, code.splat(build.trunc(code.values[2], _BYTE), 64))
        return build.bitcast(build.icmp_unsigned("!=", masked, cells.type(None)), ir.IntType(64))

    return types.int64(pool, types.intp, types.int64), _built(generate)


@intrinsic
def copy_rows(
    _: Any, tiles: Any, to: Any, pool: Any, pages: Any, codes: Any, at: Any, count: Any, xs: Any
) -> Any:
    """Unpacks rows of three pages, side by side, into a tile, and says whether any cell is not 0.

    No code is 0. Cells outside the range `xs`, first to last, of a tile's row become 0.
    """

    def generate(code: _Code) -> Any:
        build, (_, to, _, pages, codes, at, count, xs) = code.build, code.values
        sides = 0, 1, 2, 2

        def field(place: int, type_: Any) -> Any:
            numbers = (build.lshr(build.extract_value(codes, side), ir.IntType(64)(place)) for side in sides)
            bytes_ = (build.trunc(each, _BYTE) for each in numbers)
            return code.chained(
                [code.splat(build.zext(each, type_), 8 * BRICK // type_.width) for each in bytes_]
            )

        shift, scale = field(SHIFT_AT, _INT), field(SCALE_AT, _SHORT)
        low, high = (code.splat(build.trunc(each, _BYTE), STRIDE) for each in cgutils.unpack_tuple(build, xs))
        wanted = code.between(_TILE_ROW(list(range(STRIDE))), low, high)
        mask = build.select(wanted, field(MASK_AT, _BYTE), _TILE_ROW(None))
        starts = [code.address(2, build.add(build.extract_value(pages, side), at)) for side in sides]
        some = cgutils.alloca_once_value(build, _TILE_ROW(None))
        with cgutils.for_range(build, count) as loop:
            along = build.mul(loop.index, loop.index.type(BRICK))
            row = code.chained([code.load(build.gep(start, [along]), _ROW) for start in starts])
            row = build.and_(
                build.bitcast(build.lshr(build.bitcast(row, shift.type), shift), _TILE_ROW), mask
            )
            target = code.address(0, build.add(to, build.mul(loop.index, loop.index.type(STRIDE))))
            code.store(build.mul(build.bitcast(row, scale.type), scale), target)
            build.store(build.or_(build.load(some), row), some)
        return code.any(build.load(some))

    three, index = types.UniTuple(types.int64, 3), types.intp
    return types.boolean(tiles, index, pool, three, three, index, index, xs), _built(generate)


@intrinsic
def convert_rows(_: Any, tiles: Any, to: Any, pool: Any, pages: Any, codes: Any, at: Any, count: Any) -> Any:
    """As `copy_rows`, into a tile of floats. `to` is where the middle page's first row goes."""
    pieces = (BRICK - FLOAT_REACH, FLOAT_REACH), (0, BRICK), (0, FLOAT_REACH)  # the first cell, and how many

    def generate(code: _Code) -> Any:
        build, (_, to, _, pages, codes, at, count) = code.build, code.values
        starts = [code.address(2, build.add(page, at)) for page in cgutils.unpack_tuple(build, pages)]
        codes = cgutils.unpack_tuple(build, codes)
        some = [cgutils.alloca_once_value(build, ir.VectorType(_BYTE, width)(None)) for _, width in pieces]

        def convert(packed: bool) -> None:
            with cgutils.for_range(build, count) as loop:
                along, down = (build.mul(loop.index, loop.index.type(each)) for each in (BRICK, FLOAT_STRIDE))
                for side, (first, width) in enumerate(pieces):
                    source = build.gep(build.gep(starts[side], [along]), [_INT(first)])
                    cells = code.load(source, ir.VectorType(_BYTE, width))
                    cells = code.decoded(cells, codes[side]) if packed else cells
                    target = build.gep(
                        code.address(0, build.add(to, down)), [_INT((side - 1) * BRICK + first)]
                    )
                    code.store(code.floats(cells), target)
                    build.store(build.or_(build.load(some[side]), cells), some[side])

        packed = reduce(build.or_, (build.icmp_unsigned("!=", each, each.type(PLAIN)) for each in codes))
        with build.if_else(packed) as (then, otherwise):
            with then:
                convert(packed=True)
            with otherwise:
                convert(packed=False)
        return reduce(build.or_, (code.any(build.load(each)) for each in some))

    three, index = types.UniTuple(types.int64, 3), types.intp
    return types.boolean(tiles, index, pool, three, three, index, index), _built(generate)
