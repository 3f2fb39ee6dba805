"""Lets go of the solids that have lost the ground. They fall as a powder does."""

from collections.abc import Callable

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.packed import kinds_of
from voxca.automata.sandbox.parts import FRAME, GROUND, HEAP
from voxca.automata.sandbox.rule import SandboxRule
from voxca.automata.sandbox.storage import Cells
from voxca.compute.store import cubes
from voxca.compute.store.marks import with_neighbours
from voxca.core.grid import BRICK, Array, Size


def release(cells: Cells, rule: SandboxRule, since: int) -> None:
    """All was held up at the clock `since`, unless that is 0."""
    falls = np.zeros(256, bool)
    falls[: len(rule.kinds)] = [rule.materials[name].falls for name in rule.kinds]

    def parts_of(bricks: Array) -> Array:
        words = cells.read_matter(bricks)[None]
        phase = words[0] & cell.PHASE_BITS
        solid = np.where(falls[kinds_of(words)], np.uint8(FRAME), np.uint8(GROUND))
        return np.where(phase == cell.SOLID, solid, (phase == cell.POWDER) * np.uint8(HEAP))

    if since:
        suspects = with_neighbours(cells.size, cells.stirred_since(since))
    else:
        framed = cells.kinds().mapped(falls)
        plain = np.union1d(np.flatnonzero(framed.fill), framed.index[framed.data.any(axis=(1, 2, 3))])
        suspects = np.union1d(plain, cells.detailed())
    bricks, loose = hanging(cells.size, suspects, parts_of)
    for rows in cells.batches(np.arange(len(bricks))):
        words = cells.read(bricks[rows])
        words[0][loose[rows]] ^= cell.SOLID ^ cell.POWDER
        cells.write(bricks[rows], words)


def hanging(size: Size, suspects: Array, parts_of: Callable[[Array], Array]) -> tuple[Array, Array]:
    """The FRAME cells that nothing holds up and that join a suspect brick: ascending bricks, and cubes.

    `parts_of` gives the uint8 cubes of some bricks. The search widens only while something may still hang.
    """
    from voxca.automata.sandbox import holding, regions  # numba is slow to load

    slices = 1 if size[2] == 1 else BRICK
    added, bricks = suspects, suspects[:0]
    parts = np.zeros((0, slices, BRICK, BRICK), np.uint8)
    loose = parts.astype(bool)
    while len(added):
        bricks = np.concatenate([bricks, added])
        parts = np.concatenate([parts, *(parts_of(added[part]) for part in cubes.batches(len(added), 256))])
        order = np.argsort(bricks)
        bricks, parts = bricks[order], parts[order]
        near, rows = regions.neighbours(size, bricks)
        unsure = holding.hold_up(parts.reshape(-1), rows, slices)
        found, unknown = holding.unheld(parts.reshape(-1), rows, slices, unsure, np.isin(bricks, suspects))
        loose, added = found.reshape(parts.shape), np.unique(near[unknown])
    touched = loose.any(axis=(1, 2, 3))
    return bricks[touched], loose[touched] & (parts[touched] == FRAME)
