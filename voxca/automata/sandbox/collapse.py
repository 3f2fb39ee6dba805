"""Lets go of the solids that have lost the ground. They fall as a powder does."""

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.packed import kinds_of
from voxca.automata.sandbox.rule import SandboxRule
from voxca.automata.sandbox.storage import Cells
from voxca.compute.store.marks import with_neighbours
from voxca.core.grid import BRICK, Array, brick_counts


def release(cells: Cells, rule: SandboxRule, since: int) -> None:
    """All was held up at the clock `since`, unless that is 0.

    The search starts at the bricks that have changed, and widens only while something may still hang.
    """
    from voxca.automata.sandbox import regions

    falls = np.zeros(256, bool)
    falls[: len(rule.kinds)] = [rule.materials[name].falls for name in rule.kinds]

    def parts_of(words: Array) -> Array:
        phase = words[0] & cell.PHASE_BITS
        solid = np.where(falls[kinds_of(words)], np.uint8(regions.FRAME), np.uint8(regions.GROUND))
        return np.where(phase == cell.SOLID, solid, (phase == cell.POWDER) * np.uint8(regions.LOAD))

    if since:
        suspects = with_neighbours(cells.size, cells.stirred_since(since))
    else:
        framed = cells.kinds().mapped(falls)
        plain = np.union1d(np.flatnonzero(framed.fill), framed.index[framed.data.any(axis=(1, 2, 3))])
        suspects = np.union1d(plain, cells.detailed())
    added = suspects
    bricks, parts = suspects[:0], np.zeros((0, cells.slices, BRICK, BRICK), np.uint8)
    across, up, _ = brick_counts(cells.size)
    loose = parts.astype(bool)
    while len(added):
        parts = np.concatenate([parts, *(parts_of(cells.read(batch)) for batch in cells.batches(added))])
        bricks = np.concatenate([bricks, added])
        parts, bricks = parts[np.argsort(bricks)], np.sort(bricks)
        near, rows = regions.neighbours(cells.size, bricks)
        on_floor, suspect = bricks // across % up == 0, np.isin(bricks, suspects)
        found, unknown = regions.unheld(parts.ravel(), rows, cells.slices, on_floor, suspect)
        loose, added = found.reshape(parts.shape) & (parts == regions.FRAME), np.unique(near[unknown])

    for rows in cells.batches(np.flatnonzero(loose.any(axis=(1, 2, 3)))):
        words = cells.read(bricks[rows])
        words[0][loose[rows]] ^= cell.SOLID ^ cell.POWDER
        cells.write(bricks[rows], words)
