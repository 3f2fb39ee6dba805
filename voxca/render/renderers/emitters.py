"""The table from which the path tracer draws emitting cells, each about as often as it is strong."""

import numpy as np

from voxca.core.grid import BRICK, Array, ceil_div
from voxca.render.gl.pixels import Pixels, pixel_pass
from voxca.render.passes.frame import Frame

ROW = 2048
"""Entries in a row of the table's texture."""
_BATCH = 1024
"""Bricks read back at a time."""
_ENTRIES_A_CELL = 3


def emitter_table(frame: Frame) -> tuple[Array, int]:
    """[rows, ROW, 4], and the count of its entries: each a cell, and 1 over the chance of drawing it."""
    cells, powers = _emitting_cells(frame)
    repeats = np.ceil(powers * _ENTRIES_A_CELL * len(powers) / max(powers.sum(), 1e-9)).astype(int)
    count = int(repeats.sum())
    table = np.zeros((max(ceil_div(count, ROW), 1), ROW, 4), np.float32)
    table.reshape(-1, 4)[:count] = np.repeat(np.column_stack([cells, count / repeats]), repeats, axis=0)
    return table, count


def _emitting_cells(frame: Frame) -> tuple[Array, Array]:
    ctx, brickmap = frame.world.ctx, frame.world.brickmap
    assert brickmap is not None
    lit, cells, powers = brickmap.lit_bricks(), [np.zeros((0, 3), int)], [np.zeros(0, np.float32)]
    for start in range(0, len(lit), _BATCH):
        bricks = lit[start : start + _BATCH]
        with Pixels(ctx, (BRICK**3, len(bricks))) as pixels:
            column = pixels.texture((1, len(bricks)), 3, "u4", bricks.astype(np.uint32))
            listing = pixel_pass(ctx, "path/list_emitters.glsl", **frame.world.defines)
            listing.run(pixels, frame.uniforms | {"bricks": column})
            found = np.frombuffer(pixels.depth.read(), np.float32).reshape(-1, BRICK, BRICK, BRICK)
        owners, *within = np.nonzero(found)
        cells.append(BRICK * bricks[owners] + np.stack(within[::-1], axis=1))
        powers.append(found[owners, *within])
    return np.concatenate(cells), np.concatenate(powers)
