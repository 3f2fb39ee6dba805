"""Finds the cells of open bricks. The twin of homes.h."""

from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from voxca.automata.sandbox import cell as c
from voxca.compute.instructions import prefetch
from voxca.compute.jit import inline
from voxca.core.grid import BRICK, Array, Point, Size

PAGE = c.WORDS * c.SLICE
"""Words from a cell to the one behind it."""
_QUIET = c.BUSY
"""A word of a home's record that only the CPU uses: a bit for each level that is known not to be busy."""


@intrinsic
def atomic_and(_: Any, address: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("and", *values, "monotonic")

    return types.int32(address, types.int32), generate


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """To an array's first element. It is one word where an array is seven, so code compiles sooner."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return types.CPointer(array.dtype)(array), generate


@intrinsic
def further(_: Any, address: Any, count: Any) -> Any:
    """A pointer so many elements on."""
    return address(address, types.int64), lambda _, builder, __, values: builder.gep(values[0], values[1:])


@intrinsic(prefer_literal=True)
def scratch(_: Any, count: Any) -> Any:
    """A pointer to a constant number of int64 on the stack, which last until the caller returns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(types.int64), count.literal_value)

    return types.CPointer(types.int64)(count), generate


class Grid(NamedTuple):
    """What a GPU kernel has as globals."""

    words: Any
    traits: Any
    homes: Any
    records: Any
    clock: int
    size: Size


@inline
def grid_of(words: Array, traits: Array, homes: Array, records: Array, clock: int, size: Size) -> Grid:
    return Grid(pointer(words), pointer(traits), pointer(homes), pointer(records), clock, size)


@inline
def shifted(g: Grid, offset: int) -> Grid:
    """A cell's index then leads to one further on in its brick, so parallel lines share their indices."""
    return Grid(further(g.words, offset), g.traits, g.homes, g.records, g.clock, g.size)


@inline
def slices(g: Grid) -> int:
    return BRICK if g.size[2] > 1 else 1


@inline
def home_shift(g: Grid) -> int:
    return 14 if g.size[2] > 1 else 10


@inline
def in_world(g: Grid, x: int, y: int, z: int) -> bool:
    return ((x | y | z) >= 0) & (x < g.size[0]) & (y < g.size[1]) & (z < g.size[2])


@inline
def brick_at(g: Grid, x: int, y: int, z: int) -> int:
    return ((z >> 4) * (g.size[1] + 15 >> 4) + (y >> 4)) * (g.size[0] + 15 >> 4) + (x >> 4)


@inline
def home_at(g: Grid, x: int, y: int, z: int) -> int:
    return g.homes[brick_at(g, x, y, z)] >> c.HOME_AT


@inline
def cell_in(g: Grid, home: int, index: int) -> int:
    """`index` counts the cells of a brick, [z, y, x]."""
    return (home << home_shift(g)) + (index >> 8) * PAGE + (index & 255)


@inline
def cell_at(g: Grid, x: int, y: int, z: int) -> int:
    return cell_in(g, home_at(g, x, y, z), (z & 15) * c.SLICE + (y & 15) * BRICK + (x & 15))


@inline
def prefetch_later(g: Grid, at: int) -> None:
    """The same row, two homes on. In a flat world, a pass that goes along x will soon reach it."""
    if g.size[2] == 1:
        prefetch(g.words, at + (2 << home_shift(g)), 1)


@inline
def origin_of(g: Grid, home: int) -> Point:
    across, up = g.size[0] + 15 >> 4, g.size[1] + 15 >> 4
    brick = g.records[home * c.RECORD + c.BRICK_HELD]
    return brick % across * BRICK, brick // across % up * BRICK, brick // (across * up) * BRICK


@inline
def is_wanted(g: Grid, home: int) -> bool:
    return g.records[home * c.RECORD + c.WANTED] == g.clock


@inline
def is_restless(g: Grid, home: int) -> bool:
    return g.records[home * c.RECORD + c.STIRRED] >= g.clock - c.PERIOD


@inline
def busy_levels(g: Grid, home: int) -> int:
    """A bit for each y at which a brick may hold anything but still, inert cells. A step skips the rest."""
    record = home * c.RECORD
    touched = g.records[record + c.STIRRED] | g.homes[g.records[record + c.BRICK_HELD]] & c.ACTIVE
    return ~g.records[record + _QUIET] & 0xFFFF if touched else 0


@inline
def set_busy_levels(g: Grid, home: int, levels: int) -> None:
    g.records[home * c.RECORD + _QUIET] = ~levels & 0xFFFF


@inline
def stir(g: Grid, at: int) -> None:
    record, level = (at >> home_shift(g)) * c.RECORD, 1 << (at >> 4 & 15)
    if g.records[record + c.STIRRED] != g.clock:  # threads share these cache lines
        g.records[record + c.STIRRED] = g.clock
    if g.records[record + _QUIET] & level:
        atomic_and(further(g.records, record + _QUIET), ~level)
