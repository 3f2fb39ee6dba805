"""How a step's time and a world's memory follow the number of cells."""

import math
import tracemalloc
from collections.abc import Iterator
from typing import NamedTuple

import voxca
from benchmarks import growth
from benchmarks.harness import Row, seconds
from voxca.compute.device import Device
from voxca.sources import read_preset

DENSE = "dense growth"
SUBJECTS = (DENSE, "oak", "life-clouds", "sandbox", "creeper", "river")


class Sample(NamedTuple):
    cells: int
    seconds: float
    nbytes: int


def measure(subject: str, factor: float, device: Device) -> Sample:
    """A step of a world with `factor` times its usual number of cells."""
    width, height, depth = (128, 128, 128) if subject == DENSE else read_preset(subject).scene.size
    axes = (width, depth) if subject in ("creeper", "river") else (width, height, depth)
    axes = tuple(side for side in axes if side > 1)
    size = tuple(round(side * factor ** (1 / len(axes))) for side in axes)
    state = growth.random_state(size[0]) if subject == DENSE else None
    tracemalloc.start()
    before = _in_use(device)
    world = (
        voxca.load(subject, size, backend=device.name) if state is None else growth.dense_world(state, device)
    )
    world.step(40)
    held = _in_use(device) - before
    tracemalloc.stop()
    sample = Sample(math.prod(size), seconds(lambda: world.step(8), device, repeats=5) / 8, held)
    world.close()
    return sample


def _in_use(device: Device) -> int:
    """Only differences mean anything. OpenCL has no way to ask."""
    return -device.memory() if device.hardware else tracemalloc.get_traced_memory()[0]


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        if quick or not (device.hardware or device.name == "cpu"):
            continue
        for subject in SUBJECTS:
            measure(subject, 0.1, device)  # compiles
            usual, large = (measure(subject, factor, device) for factor in (1, 10))
            note = f"{1e3 * usual.seconds:.3g} to {1e3 * large.seconds:.3g} ms"
            if device.name != "opencl":
                note += f"; {usual.nbytes / 1e6:.0f} to {large.nbytes / 1e6:.0f} MB"
            yield Row(
                f"{subject}, a step with ten times the cells",
                device.name,
                large.seconds / usual.seconds,
                "x",
                note,
            )
