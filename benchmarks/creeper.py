"""The creeper: the preset while its units march, and a map with fluid on every cell, against NumPy."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

import voxca
from benchmarks.harness import Row, floor_ms, seconds
from voxca.automata.creeper.words import FULL
from voxca.compute.device import Device
from voxca.core.grid import Array

BATCH = 32


def numpy_step(terrain: Array, fluid: Array, scratch: Array) -> Array:
    """The flow alone, at a rate of 1/8, in int32.

    It works in `scratch`, five padded maps. With fresh arrays, page faults can take most of its time.
    """
    height, spare, result = scratch[:3, 1:-1, 1:-1]
    np.multiply(terrain, FULL, out=height)
    height += fluid
    spare[:] = result[:] = fluid
    for padded in scratch[:2]:
        padded[[0, -1]] = padded[[1, -2]]
        padded[:, [0, -1]] = padded[:, [1, -2]]
        padded >>= 3
    # As one long row, so that every pass is contiguous.
    flat, width = scratch.reshape(len(scratch), -1), scratch.shape[2]
    first, count = width + 1, flat.shape[1] - 2 * (width + 1)
    heights, spares, results, owed, flow = flat[:, first : first + count]
    np.negative(spares, out=owed)
    for z, x in np.ndindex(3, 3):
        if (z, x) != (1, 1):
            other_heights, other_spares = flat[:2, z * width + x :][:, :count]
            np.subtract(other_heights, heights, out=flow)
            np.maximum(flow, owed, out=flow)
            results += np.minimum(flow, other_spares, out=flow)
    return result


def timed(work: str, world: voxca.World, device: Device) -> Row:
    """Its floor reads and writes a word for each cell."""
    taken = seconds(lambda: world.step(BATCH), device) / BATCH
    floor = floor_ms(device, 8 * world.size[0] * world.size[2], launches=1)
    return Row(work, device.name, 1e3 * taken, "ms", world.simulation.status(), floor)


def marching(device: Device) -> Row:
    with closing(voxca.load("creeper", backend=device.name)) as world:
        x, z = world.simulation.extras()["emitters"][0]["cell"]
        world.act("select all")
        world.paint("command", (x, 0, z))
        return timed("creeper, the preset with its units marching, a step", world, device)


def flooded(device: Device, side: int) -> Iterator[Row]:
    with closing(voxca.load("creeper", (side, side), backend=device.name)) as world:
        # Wet all over, but not so deep that the units drown.
        fluid = np.random.default_rng(1).integers(1, FULL // 2, (side, 1, side), np.int32)
        world.set_fields({"creeper": fluid})
        row = timed(f"creeper, {side}x{side} wet all over, a step", world, device)
        yield row
        if device.name == "cpu":
            terrain, fluid = (field[:, 0].astype(np.int32) for field in world.fields().values())
            scratch = np.zeros((5, side + 2, side + 2), np.int32)
            baseline = 1e3 * seconds(lambda: numpy_step(terrain, fluid, scratch))
            note = f"NumPy, with no units, {baseline:.1f} ms"
            yield Row(f"creeper, {side}x{side}, against NumPy", "cpu", baseline / row.value, "x", note)


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        yield marching(device)
        yield from flooded(device, 8192 if device.hardware and not quick else 1000)
