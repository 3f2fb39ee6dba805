"""Finds joined cells among some bricks, on the host. A cell is a flat index into [brick, z, y, x]."""

import numpy as np

from voxca.automata.sandbox.collapse import EMPTY, FRAME, GROUND, LOAD
from voxca.compute.jit import inline, serial
from voxca.compute.store.cubes import cubes_of
from voxca.core.bricks import Bricks
from voxca.core.grid import BRICK, Array, Point, Size, brick_counts
from voxca.core.mask import Mask

_OUTSIDE = -1
_UNKNOWN = -2


def neighbours(size: Size, bricks: Array) -> tuple[Array, Array]:
    """For some bricks, ascending, and each of the 27 directions: the brick there, and its row among them."""
    counts = brick_counts(size)[::-1]
    steps = np.indices((3, 3, 3)).reshape(3, 1, 27) - 1
    places = np.array(np.unravel_index(bricks, counts))[..., None] + steps
    inside = ((places >= 0) & (places < np.reshape(counts, (3, 1, 1)))).all(axis=0)
    near = np.ravel_multi_index(tuple(places), counts, mode="clip")
    rows = np.searchsorted(bricks, near).clip(max=len(bricks) - 1)
    return near, np.where(inside, np.where(bricks[rows] == near, rows, _UNKNOWN), _OUTSIDE)


def of_type(types: Bricks, start: Point) -> Mask:
    """The cells of one type that join `start` face to face."""
    wanted = types.at(np.array([start]))[0]
    bricks = np.union1d(np.flatnonzero(types.fill == wanted), types.index)
    depth = 1 if types.shape[0] == 1 else BRICK
    passable = cubes_of(types.mapped((np.arange(256) == wanted).astype(np.uint8)), bricks)[:, :depth]
    places, within = np.divmod(start[::-1], BRICK)
    row = np.searchsorted(bricks, np.ravel_multi_index(tuple(places), types.grid))
    first = int(np.ravel_multi_index((row, *within), passable.shape))
    reached = _fill(passable.ravel(), neighbours(types.size, bricks)[1], depth, first).reshape(passable.shape)
    touched = reached.any(axis=(1, 2, 3))
    return Mask(
        types.size, bricks[touched], np.pad(reached[touched], ((0, 0), (0, BRICK - depth), (0, 0), (0, 0)))
    )


@inline
def _beside(rows: Array, depth: int, at: int, direction: int) -> tuple[int, int]:
    """The cell in one of the 27 directions, or _OUTSIDE or _UNKNOWN; and the direction of its brick."""
    x = at % BRICK + direction % 3 - 1
    y = at // BRICK % BRICK + direction // 3 % 3 - 1
    z = at // BRICK**2 % depth + direction // 9 - 1
    way = (z // depth + 1) * 9 + (y // BRICK + 1) * 3 + x // BRICK + 1
    row = rows[at // (BRICK**2 * depth), way]
    return row if row < 0 else ((row * depth + z % depth) * BRICK + y % BRICK) * BRICK + x % BRICK, way


@serial
def _fill(passable: Array, rows: Array, depth: int, start: int) -> Array:
    """The passable cells that join `start` face to face."""
    reached, edge = np.zeros(len(passable), np.bool_), [start]
    reached[start] = True
    while edge:
        at = edge.pop()
        for direction in (4, 10, 12, 14, 16, 22):
            to = _beside(rows, depth, at, direction)[0]
            if to >= 0 and passable[to] and not reached[to]:
                reached[to] = True
                edge.append(to)
    return reached


@serial
def unheld(parts: Array, rows: Array, depth: int, on_floor: Array, suspect: Array) -> tuple[Array, Array]:
    """The cells that no ground in these bricks holds up, and that join one of the suspect bricks.

    Also gives, for each brick and direction, whether they reach a brick that is not known.
    """
    volume, below, above = depth * BRICK**2, 10, 16
    held = parts == GROUND
    for at in range(len(parts)):
        held[at] |= parts[at] != EMPTY and on_floor[at // volume] and at // BRICK % BRICK == 0
    edge = [at for at in range(len(parts)) if parts[at] == FRAME or parts[at] == LOAD]
    while (
        edge
    ):  # each of these is held if it leans on one that is, and then those that lean on it are tried again
        at = edge.pop()
        if held[at]:
            continue
        for direction in range(27):
            to = _beside(rows, depth, at, direction)[0] if parts[at] == FRAME or direction == below else -1
            if to >= 0 and held[to] and (parts[to] != LOAD or direction == below):
                held[at] = True
                break
        for direction in range(27 * held[at]):
            to = _beside(rows, depth, at, direction)[0] if parts[at] == FRAME or direction == above else -1
            if to >= 0 and parts[to] != EMPTY and not held[to]:
                edge.append(to)

    loose, unknown = np.zeros(len(parts), np.bool_), np.zeros(rows.shape, np.bool_)
    for at in range(len(parts)):
        if parts[at] != EMPTY and not held[at] and suspect[at // volume]:
            loose[at] = True
            edge.append(at)
    while edge:
        at = edge.pop()
        for direction in range(27):
            upright = direction in (below, above)
            if parts[at] == FRAME or upright:
                to, way = _beside(rows, depth, at, direction)
                unknown[at // volume, way] |= to == _UNKNOWN
                if (
                    to >= 0
                    and not held[to]
                    and not loose[to]
                    and (parts[to] == FRAME or (upright and parts[to] == LOAD))
                ):
                    loose[to] = True
                    edge.append(to)
    return loose, unknown
