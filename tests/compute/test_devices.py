import numpy as np
import pytest

from voxca import VoxcaError
from voxca.compute.backends import open_device
from voxca.compute.hashing import hash_pair

HASHER = """
#include "hash.h"
#pragma group 8
#pragma buffer uint hashes
#pragma scalar uint seed
#pragma shared uint mirrored[8]
void run(PARAMS) {
    mirrored[7 - local_id.x] = uint(group_index * 8 + 7 - local_id.x);
    sync_group();
    hashes[group_index * 8 + local_id.x] = hash_pair(seed, mirrored[local_id.x]);
}
"""
DOT = """
#pragma group 1
#pragma volume cells
#pragma scalar ivec3 at
void run(PARAMS) {
    store_voxel(cells, at.x, at.y, at.z, uint(VALUE));
    touch_brick(cells, at.x, at.y, at.z);
}
"""


def test_device_hash_matches_python_over_more_groups_than_an_axis_holds(gpu):
    groups, seed = 70001, 2**32 - 5
    hashes = gpu.buffer(groups * 32 + 64)
    gpu.kernel("test.c", {"test.c": HASHER})(groups, hashes=hashes, seed=seed)
    result = hashes.read(np.uint32)
    assert np.array_equal(result[: groups * 8], hash_pair(seed, np.arange(groups * 8)))
    assert not result[groups * 8 :].any()


def test_buffers_copy_and_clear(gpu):
    data = np.arange(50000, dtype=np.int32)
    source, larger = gpu.upload(data), gpu.buffer(400000)
    larger.copy_from(source)
    source.clear()
    assert np.array_equal(larger.read(np.int32, 10, offset=400), data[100:110])
    assert not source.read(np.uint8).any()


@pytest.mark.parametrize("size", [(37, 18, 21), (3000, 19, 1), (3, 40, 5)])
def test_volume_round_trip_and_bricks(backend, size):
    volume = open_device(backend).volume(size)
    assert not volume.read().any()
    cells = np.random.default_rng(0).integers(1, 256, size[::-1], np.uint8)
    volume.write(cells)
    assert np.array_equal(volume.read(), cells)
    last = volume.read_bricks(np.array([np.prod(volume.bricks) - 1]))[0]
    corner = cells[tuple(slice((side - 1) // 16 * 16, None) for side in cells.shape)]
    assert np.array_equal(last[tuple(map(slice, corner.shape))], corner)
    assert np.count_nonzero(last) == corner.size


def test_kernels_mark_the_bricks_they_write(gpu):
    volume = gpu.volume((40, 40, 40))
    assert volume.changed_since(0).all()
    seen = volume.version
    gpu.kernel("test.c", {"test.c": DOT}, VALUE=9)(1, cells=volume, at=(35, 3, 17))
    assert np.argwhere(volume.changed_since(seen)).tolist() == [[1, 0, 2]]
    assert volume.read()[17, 3, 35] == 9
    assert not volume.changed_since(volume.version).any()


def test_a_kernel_that_the_device_has_let_go_still_runs(gpu):
    volume = gpu.volume((4, 4, 4))
    first = gpu.kernel("test.c", {"test.c": DOT}, VALUE=9)
    first(1, cells=volume, at=(0, 0, 0))
    for value in range(10, 20):
        gpu.kernel("test.c", {"test.c": DOT}, VALUE=value)
    first(1, cells=volume, at=(1, 0, 0))
    assert gpu.kernel("test.c", {"test.c": DOT}, VALUE=9) is not first
    assert volume.read()[0, 0].tolist() == [9, 9, 0, 0]


def test_what_cannot_fit_is_refused_with_both_figures(backend):
    with pytest.raises(VoxcaError, match=r"needs 27\.0 TB.* has .*smaller size"):
        open_device(backend).volume((30000, 30000, 30000))


def test_misspelt_back_end_suggests_the_nearest():
    with pytest.raises(VoxcaError, match="did you mean 'opencl'"):
        open_device("opncl")
