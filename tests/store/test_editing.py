"""Edits on the device, against dense arrays."""

import numpy as np

from voxca.compute.backends import open_device
from voxca.compute.scope import Scope
from voxca.compute.store import editing
from voxca.compute.store.editing import JOB_BRICK, JOB_CHANGED, CellList, Editor
from voxca.compute.store.layers import Layers
from voxca.compute.store.layout import CONSTANT_PAGES
from voxca.compute.store.tidying import tidy

SIZE, BRICKS, LAYERS = (48, 16, 32), 6, 3


def cubes(dense):
    """A view [layer, brick z, brick x, z, y, x]."""
    return dense.reshape(LAYERS, 2, 16, 16, 3, 16).transpose(0, 1, 4, 2, 3, 5)


def random_edit(rng, dense):
    """It makes the same change to `dense`."""
    bricks, values = rng.permutation(BRICKS)[:2], rng.integers(0, 3, LAYERS - 1)
    if (kind := rng.integers(4)) == 0:
        cubes(dense)[:-1, *divmod(bricks, 3)] = values[:, None, None, None, None]
        return editing.filling(bricks, values)
    if kind == 1:
        cube = rng.integers(0, 2, (16, 16, 16), np.uint8)
        cubes(dense)[-1, *divmod(bricks, 3)] = [cube, np.full_like(cube, 7)]
        return editing.replacing(bricks, LAYERS - 1, np.array([CONSTANT_PAGES, 7]), cube.reshape(1, -1))
    points = np.unique(rng.integers(0, SIZE, (rng.choice([3, 4000]), 3)), axis=0)
    each = rng.integers(0, 256, len(points))
    dense[:-1, *points.T[::-1]] = values[:, None]
    if kind == 2:
        dense[0, *points.T[::-1]], values[0] = each, editing.LISTED
    return editing.painting(CellList.of(SIZE, points, each), values)


def test_any_mix_of_edits_matches_dense_arrays_and_loses_no_page(backend):
    device = open_device(backend)
    device.activate()
    layers, rng = Layers(Scope(device, "a test"), SIZE, LAYERS), np.random.default_rng(1)
    editor, dense = Editor(layers), np.zeros((LAYERS, *SIZE[::-1]), np.uint8)
    for turn in range(16):
        edits, changed = [], []
        for _ in range(2):
            before = dense.copy()
            edits.append(random_edit(rng, dense))
            changed.append(np.flatnonzero(cubes(dense != before).any(axis=(0, 3, 4, 5))).tolist())
        count, _ = editor.apply(*edits)
        done = np.split(editor.jobs.read(0, count), [len(edits[0].jobs)])
        assert [sorted({*jobs[jobs[:, JOB_CHANGED] != 0, JOB_BRICK]}) for jobs in done] == changed
        assert np.array_equal([each.unpack() for each in layers.stored(LAYERS)], dense)
        if turn < 8:
            varied = np.count_nonzero(np.ptp(cubes(dense), axis=(3, 4, 5)))
            assert len(layers.pool.free) == layers.pool.capacity - CONSTANT_PAGES - varied
        else:
            tidy(layers, lambda bricks: np.ones(len(bricks), bool), spare=0)  # it packs pages together
