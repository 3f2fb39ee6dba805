"""How the time and the memory of stepping, saving and opening follow the number of cells."""

import itertools
import math
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import voxca
from benchmarks import growth
from benchmarks.harness import Row, seconds
from voxca.compute.device import Device
from voxca.sources import read_preset

DENSE = "dense growth"
SUBJECTS = (DENSE, "oak", "life-clouds", "sandbox", "creeper", "river")
_MORE_SUBJECTS = ("sandbox-3d", "forest", "valley")
"""Left out of the plot, whose largest sizes they would take long to reach."""
_WIDENED = ("creeper", "river", "forest", "valley")
"""They keep their height."""


class Sample(NamedTuple):
    cells: int
    seconds: float
    nbytes: int


def measure(subject: str, factor: float, device: Device) -> Sample:
    """A step of a world with `factor` times its usual number of cells."""
    with closing(_under_way(subject, factor, device)) as world:
        return _step(world, device)


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    """On the first GPU and on the CPU."""
    chosen = [each for each in devices if each.hardware][:1] + [
        each for each in devices if each.name == "cpu"
    ]
    for device, subject in itertools.product(() if quick else chosen, SUBJECTS + _MORE_SUBJECTS):
        yield from compare(subject, device)


def compare(subject: str, device: Device) -> Iterator[Row]:
    before, after = (_samples(subject, factor, device) for factor in (1, 10))
    for work, usual in before.items():
        large = after[work]
        note = (
            f"{1e3 * usual.seconds:.3g} to {1e3 * large.seconds:.3g} ms; "
            f"{usual.nbytes / 1e6:.1f} to {large.nbytes / 1e6:.1f} MB"
        )
        ratio = large.seconds / usual.seconds
        yield Row(f"{subject}, {work} with ten times the cells", device.name, ratio, "x", note)


def _samples(subject: str, factor: float, device: Device) -> dict[str, Sample]:
    """A step's memory is the world's. That of the others is the most that they add on the host."""
    with closing(_under_way(subject, factor, device)) as world, tempfile.TemporaryDirectory() as folder:
        path, cells = Path(folder) / "world.voxca", math.prod(world.size)
        once: dict[str, Callable[[], object]] = {
            "saving": lambda: world.save(path),
            "opening the save": lambda: voxca.load(path, backend=device.name).close(),
        }
        if subject != DENSE:
            once["opening the preset"] = lambda: voxca.load(subject, world.size, backend=device.name).close()
        return {"a step": _step(world, device)} | {
            name: Sample(cells, seconds(work, device, repeats=3), _peak(work)) for name, work in once.items()
        }


def _under_way(subject: str, factor: float, device: Device) -> voxca.World:
    usual = (128, 128, 128) if subject == DENSE else read_preset(subject).scene.size
    axes = [axis for axis in ((0, 2) if subject in _WIDENED else range(3)) if usual[axis] > 1]
    size = tuple(round(side * factor ** ((axis in axes) / len(axes))) for axis, side in enumerate(usual))
    if subject == DENSE:
        world = growth.dense_world(growth.random_state(size[0]), device)
    else:
        world = voxca.load(subject, size, backend=device.name)
    world.step(2 if subject == DENSE else 40)
    return world


def _step(world: voxca.World, device: Device) -> Sample:
    batch = 8 if device.hardware or world.rule.family == "landscape" else 2
    taken = seconds(lambda: world.step(batch), device, repeats=5) / batch
    return Sample(math.prod(world.size), taken, world.memory)


def _peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
