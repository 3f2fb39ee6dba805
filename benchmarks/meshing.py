"""Culls the hidden faces of a grown forest, against the same done with whole-array NumPy."""

from collections.abc import Iterator

import numpy as np

import voxca
from benchmarks.harness import Row, seconds
from voxca.compute.device import Device
from voxca.core.grid import Array
from voxca.render.mesher import mesh_volume


def numpy_culling(types: Array) -> list[tuple[tuple[Array, ...], Array]]:
    """For each of the six directions, the cells whose face shows, and their types."""
    solid = np.pad(types != 0, 1)
    inner = (slice(1, -1),) * 3
    faces = []
    for axis in range(3):
        for shifted in (slice(None, -2), slice(2, None)):
            neighbours = solid[*inner[:axis], shifted, *inner[axis + 1 :]]
            cells = np.flatnonzero(solid[inner] > neighbours)
            faces.append((np.unravel_index(cells, types.shape), types.ravel()[cells]))
    return faces


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    side = 64 if quick else 256
    backend = next((device.name for device in devices if device.hardware), "cpu")
    forest = voxca.load("forest", size=side, backend=backend)
    forest.step(50 if quick else forest.rule.scene.steps)
    types = forest.types()
    forest.close()

    def quads(greedy: bool) -> int:
        return sum(len(chunk) for _, chunk in mesh_volume(types, greedy))

    faces = quads(greedy=False)
    assert faces == sum(len(kinds) for _, kinds in numpy_culling(types))
    culling, baseline = seconds(lambda: quads(greedy=False)), seconds(lambda: numpy_culling(types))
    work = f"culling a {side}^3 forest"
    yield Row(work, "cpu", 1e3 * culling, "ms", f"{faces:,} faces, one thread")
    yield Row(
        f"{work}, against NumPy", "cpu", baseline / culling, "x", f"NumPy takes {1e3 * baseline:.0f} ms"
    )
    merging = seconds(lambda: quads(greedy=True))
    yield Row(f"{work} and merging", "cpu", 1e3 * merging, "ms", f"{quads(greedy=True):,} quads")
