import numpy as np
import pytest

from voxca.compute.backends import open_device
from voxca.compute.scope import Scope
from voxca.compute.store.paged_volume import PagedVolume
from voxca.core.tools import Stroke


def new_volume(backend, size):
    device = open_device(backend)
    device.activate()
    return PagedVolume(Scope(device, "a test"), size)


@pytest.mark.parametrize("size", [(150, 97, 140), (70, 40, 1), (3, 2, 5)])
def test_any_mix_of_edits_matches_a_dense_array(backend, size):
    rng, volume = np.random.default_rng(3), new_volume(backend, size)
    dense = np.zeros(size[::-1], np.uint8)
    for turn in range(12):
        before, seen = dense.copy(), volume.version
        if turn % 5 == 4:
            dense[:] = rng.integers(3)
            dense[:, : size[1] // 2] = rng.integers(0, 256, dense[:, : size[1] // 2].shape)
            volume.write(dense)
        else:
            ends = map(tuple, rng.integers(-10, np.add(size, 10), (2, 3)).tolist())
            stroke, value = Stroke("tool", *ends, 9, "box" if turn % 2 else "line"), int(rng.integers(3))
            box, chosen = stroke.cells(size)
            dense[box.slices][chosen] = value
            volume.paint(stroke.mask(size), value)
        volume.shrink()
        assert np.array_equal(volume.read(), dense)
        assert volume.changed_since(seen)[tuple(axis // 16 for axis in np.nonzero(before != dense))].all()


def test_uniform_bricks_have_no_page_and_freed_pages_are_given_back(backend):
    size = (256, 256, 256)
    volume = new_volume(backend, size)
    empty = volume.nbytes
    volume.write(np.full(size, 7, np.uint8))
    assert volume.nbytes == empty < 2e6
    volume.write(np.random.default_rng(0).integers(0, 256, size, np.uint8))
    assert volume.nbytes > 16e6
    volume.paint(Stroke("tool", (0, 0, 0), size, shape="box").mask(size), 0)
    volume.shrink()
    assert volume.nbytes == empty
    assert len(volume.occupied()) == 0


def test_a_side_can_pass_the_texture_limit(backend):
    size = (32768, 20, 20)
    volume = new_volume(backend, size)
    volume.paint(Stroke("tool", (32767, 19, 19), (32767, 19, 19)).mask(size), 9)
    assert volume.occupied().tolist() == [2048 * 4 - 1]
    assert np.argwhere(volume.read() == 9).tolist() == [[19, 19, 32767]]
