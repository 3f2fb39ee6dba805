"""Directed trees: from a turned dial to the finished picture, and growing against the oak."""

import statistics
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

import voxca
from benchmarks.harness import Row, raise_clock, seconds
from voxca.compute.device import Device
from voxca.render.stage import Stage
from voxca.render.still import still
from voxca.sources import read_preset

SPECIES = ("live-oak", "maple", "cherry", "scots-pine", "redwood", "poplar", "acacia", "baobab")
WIDEST = ("live-oak", "cherry", "acacia")
"""And so the slowest when they are tall."""
PICTURE = (1280, 720)
PARTS = ("rule", "new world", "growth", "picture")


def dial_to_picture(name: str, height: int, device: Device, stage: Stage) -> Row:
    """As in a drag, each tree has a new setting, and one stage draws them all. The picture is read back."""
    rule, spans = read_preset(name), []
    for turn in range(7):
        if turn == 2:
            raise_clock(device)
        times = [time.perf_counter()]
        rule = rule.with_dials({"height": height, "spread": 1 + turn / 200})
        times.append(time.perf_counter())
        with closing(voxca.World(rule, backend=device.name)) as world:
            times.append(time.perf_counter())
            world.grow()
            times.append(time.perf_counter())
            still(stage, world.simulation, PICTURE, None)
            spans.append(1e3 * np.diff([*times, time.perf_counter()]))
    note = ", ".join(
        f"{part} {taken:.1f}" for part, taken in zip(PARTS, np.median(spans[2:], 0), strict=True)
    )
    total = statistics.median(map(sum, spans[2:]))
    return Row(f"{name} of height {height}, from a dial to a 720p picture", device.name, total, "ms", note)


def growing(name: str, device: Device) -> float:
    rule = read_preset(name).with_dials({"height": 72})

    def grow() -> None:
        with closing(voxca.World(rule, backend=device.name)) as world:
            world.grow()

    return seconds(grow, device, repeats=3)


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    names = SPECIES[:2] if quick else SPECIES
    for device in devices:
        if device.name == "cpu":
            oak = growing("oak", device)
            for name in names:
                taken = growing(name, device)
                yield Row(
                    f"growing {name} of height 72",
                    device.name,
                    1e3 * taken,
                    "ms",
                    f"{taken / oak:.2f} of oak",
                )
        elif device.name == "gl" and device.hardware:
            stage = Stage()
            cases = [(name, 72) for name in names] + [(name, 240) for name in names if name in WIDEST]
            yield from (dial_to_picture(name, height, device, stage) for name, height in cases)
            stage.release()
