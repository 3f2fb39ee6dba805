import numpy as np
import pytest

from voxca.automata.river.relief import Relief, stack
from voxca.compute.backends import open_device
from voxca.compute.view import View


def test_a_column_is_strata_under_the_maps_look():
    ground, surface = np.array([[3, 2, 0, 9]], np.uint8), np.array([[0, 4, 0, 0]], np.uint8)
    cells = stack((4, 5, 1), ground, surface, np.array([[7, 8, 9, 6]], np.uint8), np.arange(1, 6))
    assert cells[0].T.tolist() == [[1, 2, 7, 0, 0], [1, 2, 8, 8, 0], [0, 0, 0, 0, 0], [1, 2, 3, 4, 6]]


@pytest.mark.parametrize("size", [(37, 21, 18), (3, 300, 2)])
def test_devices_build_the_same_columns_and_mark_only_what_changed(backend, size):
    device = open_device(backend)
    device.activate()
    random = np.random.default_rng(0)
    ground, surface, looks, tints = arrays = random.integers(1, 25, (4, 1, size[2], size[0]), np.uint8)
    strata = random.integers(1, 256, size[1])
    maps = [device.volume((size[0], size[2], 1)) for _ in arrays]
    for volume, array in zip(maps, arrays, strict=True):
        volume.write(array)
    relief, flat = Relief(device, size), View(maps[2], (), maps[3])

    view = relief.view(flat, maps[0], maps[1], strata)
    assert np.array_equal(view.types.read(), stack(size, ground[0], surface[0], looks[0], strata))
    assert np.array_equal(view.shade.read(), stack(size, ground[0], surface[0], tints[0], 0 * strata))

    seen = view.types.version
    assert relief.view(flat, maps[0], maps[1], strata).types.version == seen
    looks[0, -1, -1] = 99
    maps[2].write(looks)
    changed = np.argwhere(relief.view(flat, maps[0], maps[1], strata).types.changed_since(seen))
    assert np.array_equal(
        changed, np.unique(np.argwhere(view.types.read() * (view.shade.read() > 0) == 99) // 16, axis=0)
    )
