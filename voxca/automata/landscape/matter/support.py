"""Lets go of the wood and leaf that is no tree's, once nothing holds it up."""

import functools

import numpy as np

from voxca.automata.landscape.matter.cells import CODE, FALLS_AT, OWNER_AT
from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.matter.ledger import MAY_FALL, SHIFTED
from voxca.automata.landscape.matter.traits import BEARS, FALLS, LOOSE
from voxca.automata.sandbox.codes import FALLEN
from voxca.automata.sandbox.collapse import hanging
from voxca.automata.sandbox.parts import FRAME, GROUND, HEAP
from voxca.compute.store.marks import with_neighbours
from voxca.core.grid import Array
from voxca.core.mask import Mask


def check(land: Land) -> None:
    if not land.is_marked(SHIFTED):
        return
    changed, unowned = land.take_marked(SHIFTED), land.take_marked(MAY_FALL)
    land.mark(unowned := unowned[land.have_counted(unowned, FALLS_AT)], MAY_FALL)
    if not len(unowned):
        return
    near = np.intersect1d(with_neighbours(land.size, unowned), changed)
    suspects = np.intersect1d(with_neighbours(land.size, near), unowned)
    points = Mask(land.size, *hanging(land.size, suspects, functools.partial(_parts, land))).points()
    land.put(points, land.codes_at(points) | FALLEN)


def _parts(land: Land, bricks: Array) -> Array:
    owned = np.where(land.traits & LOOSE, HEAP, (land.traits & BEARS != 0) * GROUND)
    parts = np.concatenate([np.where(land.traits & FALLS, FRAME, owned), owned]).astype(np.uint8)
    words = land.cubes(bricks)
    return parts.take(words & CODE | (words >> OWNER_AT != 0) * np.uint32(CODE + 1))
