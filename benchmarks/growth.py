"""Growth: a dense step, one oak in a large grid, and how cost follows size."""

import time
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

import voxca
from benchmarks.harness import Row, seconds
from voxca.automata.growth.rule import GrowthRule
from voxca.compute.device import Device, Gpu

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


def dense_step(world: voxca.World) -> float:
    step = seconds(lambda: world.step(STEPS), repeats=5) / STEPS
    assert world.simulation.awake == np.prod(world.simulation.view(False).types.bricks), "bricks fell asleep"
    return step


def scipy_step(state: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    cells = state.astype(np.float32)
    sums = np.zeros_like(cells)
    for write, read in np.ndindex(4, 4):
        sums[write] += ndimage.correlate(cells[read], kernel[write, read], mode="constant")
    return sums.clip(0, 255).astype(np.uint8).argmax(axis=0)


def growing_step(preset: str, size: int, device: Device) -> tuple[float, float, int]:
    """The mean step while anything is awake, the slowest run of ten, and the bytes held at the end."""
    voxca.load(preset, 32, backend=device.name).step()
    world = voxca.load(preset, size, backend=device.name)
    times = []
    while world.simulation.awake and world.generation < 1000:
        start = time.perf_counter()
        world.step(10)
        times.append((time.perf_counter() - start) / 10)
    held = world.memory
    world.close()
    return float(np.mean(times[:-1])), max(times), held


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        side = 480 if device.hardware else 128
        state = random_state(side)
        work = f"growth, dense {side}^3 step, 44 taps"
        for dispatch in ("fused", "per-type") if isinstance(device, Gpu) else ("auto",):
            world = dense_world(state, device, dispatch)
            step = dense_step(world)
            note = f"{dispatch}; {world.memory / side**3:.2f} bytes a cell"
            yield Row(work, device.name, 1e3 * step, "ms", note)
            world.close()
        if device.name == "cpu":
            kernel = dense_kernel()
            baseline = seconds(lambda: scipy_step(state, kernel), repeats=3)  # noqa: B023
            yield Row(f"{work}, against SciPy", device.name, baseline / step, "x")
        if device.hardware or device.name == "cpu":
            for size in (512, 1024) if device.hardware or not quick else (512,):
                mean, worst, held = growing_step("oak", size, device)
                note = f"slowest ten {1e3 * worst:.2f} ms each; {held / 1e9:.2f} GB with the type volume"
                yield Row(f"growth, one oak in {size}^3, a step", device.name, 1e3 * mean, "ms", note)
