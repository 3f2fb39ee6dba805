"""How a step's time and a world's memory follow the number of cells."""

import itertools
import math
from collections.abc import Iterator
from contextlib import closing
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
    if subject == DENSE:
        world = growth.dense_world(growth.random_state(size[0]), device)
    else:
        world = voxca.load(subject, size, backend=device.name)
    with closing(world):
        world.step(2 if subject == DENSE else 40)
        batch = 8 if device.hardware else 2
        taken = seconds(lambda: world.step(batch), device, repeats=5) / batch
        return Sample(math.prod(size), taken, world.memory)


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    """On the first GPU and on the CPU."""
    chosen = [each for each in devices if each.hardware][:1] + [
        each for each in devices if each.name == "cpu"
    ]
    for device, subject in itertools.product(() if quick else chosen, SUBJECTS):
        usual, large = (measure(subject, factor, device) for factor in (1, 10))
        note = (
            f"{1e3 * usual.seconds:.3g} to {1e3 * large.seconds:.3g} ms; "
            f"{usual.nbytes / 1e6:.0f} to {large.nbytes / 1e6:.0f} MB"
        )
        work = f"{subject}, a step with ten times the cells"
        yield Row(work, device.name, large.seconds / usual.seconds, "x", note)
