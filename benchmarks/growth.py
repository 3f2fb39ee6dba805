"""Growth: one oak in grids of any size, and a dense step."""

import math
import statistics
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from scipy import ndimage

import voxca
from benchmarks.harness import Row, floor_ms, raise_clock, seconds
from voxca.automata.growth.rule import GrowthRule
from voxca.compute.device import Device, Gpu
from voxca.core.grid import brick_counts

STEPS = 8
"""Dense steps that are timed together."""


def dense_kernel(lively: bool = True) -> np.ndarray:
    """A classic rule, [write, read, z, y, x], with 44 taps that read 25 different rows within 2 cells.

    Leaf inhibits itself, so it changes in every cell for ever. If `lively`, so does flesh, and bark
    follows it, so no channel sleeps. Otherwise those two settle, and are not computed again.
    """
    axes = [(0, 0, 0), *(tuple(step * np.eye(3, dtype=int)[axis]) for axis in range(3) for step in (-1, 1))]
    sides = [(x, 0, z) for x, y, z in axes if y == 0]
    below, above = ([(x, y, z) for x, _, z in sides] for y in (-1, 1))
    offsets = {
        (1, 1): [(0, -2, 0), (0, -1, 0), (0, 0, 0)],
        (1, 3): [*sides, *above[1:], (0, 2, 0)],
        (2, 1): [(0, -1, 0), (0, 1, 0), (0, 2, 0)],
        (2, 2): [*below, (0, 0, 0), (0, 1, 0), (0, 2, 0)],
        (2, 3): [*below, *above, (0, 2, 0)],
        (3, 1): [*sides, *((2 * x, 0, 2 * z) for x, _, z in sides[1:])],
    }
    rng = np.random.default_rng(0)
    kernel = np.zeros((4, 4, 5, 5, 5), np.float32)
    for (write, read), points in offsets.items():
        for x, y, z in points:
            kernel[write, read, z + 2, y + 2, x + 2] = rng.uniform(0.05, 0.2)
    kernel[2, 2, 2, 2, 2] = -8
    if lively:
        kernel[1, 1, 2, 2, 2] = -8
    assert np.count_nonzero(kernel) == 44
    return kernel


def random_state(side: int) -> np.ndarray:
    return np.random.default_rng(1).integers(0, 256, (4, side, side, side), np.uint8)


def dense_world(
    state: np.ndarray, device: Device, dispatch: str = "auto", lively: bool = True
) -> voxca.World:
    world = voxca.World(GrowthRule.classic([dense_kernel(lively)]), state.shape[1], 1, device.name, dispatch)
    world.set_fields(dict(zip(world.type_names, state, strict=True)))
    return world


def dense_step(world: voxca.World, steps: int = STEPS) -> float:
    """The types are written once in each call."""
    step = seconds(lambda: world.step(steps), world.simulation.device, repeats=5) / steps
    assert world.simulation.awake == math.prod(brick_counts(world.size)), "bricks fell asleep"
    return step


def scipy_step(state: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    cells = state.astype(np.float32)
    sums = np.zeros_like(cells)
    for write, read in np.argwhere(kernel.any(axis=(2, 3, 4))):
        sums[write] += ndimage.correlate(cells[read], kernel[write, read], mode="constant")
    return sums.clip(0, 255).astype(np.uint8).argmax(axis=0)


def grown_oak(size: int | None, device: Device) -> tuple[float, str]:
    """The milliseconds from seedling to mature in one call, and a note of the memory held then."""
    times = []
    for last in (False, False, False, True):
        with closing(voxca.load("oak", size, backend=device.name)) as world:
            raise_clock(device)
            start = time.perf_counter()
            world.step(world.rule.scene.steps)
            times.append(time.perf_counter() - start)
            note = f"holds {world.memory / 1e6:.0f} MB"
            if last and device.name == "gl":
                world.render((1920, 1080))
                note += f", or {world.memory / 1e6:.0f} with a 1080p picture"
    return 1e3 * statistics.median(times[1:]), note


def oak_floor(device: Device) -> float:
    """Each generation until it rests takes three launches, and each batch of 32 a wait."""
    with closing(voxca.load("oak", backend=device.name)) as world:
        while world.simulation.awake and world.generation < world.rule.scene.steps:
            world.step()
        return floor_ms(device, launches=3 * world.generation, reads=math.ceil(world.generation / 32))


def oak_rows(device: Device, quick: bool) -> Iterator[Row]:
    floor = oak_floor(device) or None
    for size in (None, 1024) if quick or not device.hardware else (None, 1024, 4096):
        milliseconds, note = grown_oak(size, device)
        work = f"an oak, from seedling to mature, in {f'{size}^3' if size else 'its own grid'}"
        yield Row(work, device.name, milliseconds, "ms", note, floor)


def dense_rows(device: Device) -> Iterator[Row]:
    side = 480 if device.hardware else 128
    state, work = random_state(side), f"growth, dense {side}^3 step, 44 taps"
    floor = floor_ms(device, nbytes=6 * side**3)
    world = dense_world(state, device)
    step = dense_step(world)
    yield Row(work, device.name, 1e3 * step, "ms", f"{world.memory / side**3:.1f} bytes a cell", floor)
    if isinstance(device, Gpu):
        yield Row("the same, one step a call", device.name, 1e3 * dense_step(world, 1), "ms")
        world.simulation.dispatch = "per-type"
        yield Row("the same, per-type", device.name, 1e3 * dense_step(world), "ms")
    else:
        kernel = dense_kernel()
        baseline = seconds(lambda: scipy_step(state, kernel), repeats=3)
        yield Row(f"{work}, against SciPy", device.name, baseline / step, "x")
    world.close()
    world = dense_world(state, device, lively=False)
    world.step(STEPS)
    yield Row("the same once two of its three channels settle", device.name, 1e3 * dense_step(world), "ms")
    world.close()


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        if device.hardware or device.name == "cpu":
            yield from oak_rows(device, quick)
        yield from dense_rows(device)
