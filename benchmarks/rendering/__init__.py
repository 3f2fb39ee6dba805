"""Drawing: how long it takes, and whether the path tracer is right."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.rendering import accuracy, speed
from voxca.compute.device import Device


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in (each for each in devices if each.name == "gl"):
        yield from speed.rows(device, quick)
        yield from accuracy.rows(device)
