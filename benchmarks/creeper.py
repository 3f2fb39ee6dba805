"""A creeper step with fluid on every cell, emitters and units included, against NumPy."""

from collections.abc import Iterator

import numpy as np

import voxca
from benchmarks.harness import Row, seconds
from voxca.automata.creeper.words import FULL
from voxca.compute.device import Device
from voxca.core.grid import Array

BATCH = 32


def numpy_step(terrain: Array, fluid: Array) -> Array:
    """The flow alone, at a rate of 1/8, in int32."""
    rows, columns = fluid.shape
    height, spare = (terrain * FULL + fluid) >> 3, fluid >> 3
    heights, spares = np.pad(height, 1, "edge"), np.pad(spare, 1, "edge")
    result, owed = fluid.copy(), -spare
    for z, x in np.ndindex(3, 3):
        if (z, x) != (1, 1):
            other = np.s_[z : z + rows, x : x + columns]
            result += np.minimum(np.maximum(heights[other] - height, owed), spares[other])
    return result


def measure(device: Device, side: int) -> Iterator[Row]:
    world = voxca.load("creeper", (side, side), backend=device.name)
    # Wet all over, but not so deep that the units drown.
    world.set_fields({"creeper": np.random.default_rng(1).integers(1, FULL // 2, (side, 1, side), np.int32)})
    taken = seconds(lambda: world.step(BATCH), device) / BATCH
    yield Row(f"creeper, {side}x{side} step", device.name, taken * 1e3, "ms", world.simulation.status())
    if device.name == "cpu":
        terrain, fluid = (field[:, 0].astype(np.int32) for field in world.fields().values())
        baseline = seconds(lambda: numpy_step(terrain, fluid))
        note = f"NumPy {baseline * 1e3:.1f} ms"
        yield Row(f"creeper, {side}x{side}, against NumPy", "cpu", baseline / taken, "x", note)
    world.close()


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        for side in (1000, 8192) if device.hardware and not quick else (1000,):
            yield from measure(device, side)
