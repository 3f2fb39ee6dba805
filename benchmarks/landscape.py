"""The valley: its step against a sandbox's, a long life and a large one; a fire; and land at rest."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from unittest import mock

import numpy as np

import voxca
from benchmarks.harness import Row, raise_clock, seconds
from benchmarks.rendering.speed import Rig, peak_megabytes
from voxca import sources
from voxca.compute import threads
from voxca.compute.device import Device
from voxca.core.grid import Size, size_text
from voxca.render.camera import Camera, Resolution
from voxca.world import World

_LIFE = 50_000
_SPAN = 1024
"""Generations: a quarter of the valley's year."""
_LARGE = (2048, 256, 2048)


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        if device.name == "cpu":
            yield from _long_life(device, _LIFE // 10 if quick else _LIFE)
            yield from _fires(device)
            yield from (_at_rest(device, size) for size in [(256, 160, 256), _LARGE])
            if not quick:
                yield _first_compile(device)
        elif device.name == "gl":
            yield from _drawn(device, quick)


def _mean_step(world: World, count: int) -> float:
    start = time.perf_counter()
    world.step(count)
    return (time.perf_counter() - start) / count * 1e3


def _long_life(device: Device, generations: int) -> Iterator[Row]:
    """Each is stepped once beforehand, so that no compile is timed."""
    for name in ("valley", "sandbox-3d"):
        voxca.load(name, backend=device.name).step(400)
    sandbox = voxca.load("sandbox-3d", backend=device.name)
    baseline = _mean_step(sandbox, sandbox.rule.scene.steps)
    world, times, trees, species, memory = voxca.load("valley", backend=device.name), [], [], [], []
    while world.generation < generations:
        times.append(_mean_step(world, 1000))
        living = [tree.species for tree in world.trees() if tree.alive]
        trees.append(len(living))
        species.append(len(set(living)))
        memory.append(world.memory / 1e6)
    mean, half = sum(times) / len(times), len(times) // 2
    note = f"{min(trees)} to {max(trees)} trees, of {min(species)} species or more"
    yield Row(f"valley, mean step over {generations:,} generations", device.name, mean, "ms", note)
    yield Row("valley, mean step over its first 1,000", device.name, times[0], "ms")
    yield Row(
        "valley against sandbox-3d", device.name, mean / baseline, "x", f"which takes {baseline:.2g} ms"
    )
    note = f"{max(memory[:half]):.0f} in the first half"
    yield Row("valley, most memory in the second half", device.name, max(memory[half:]), "MB", note)


def _fires(device: Device) -> Iterator[Row]:
    with closing(voxca.load("wildfire", backend=device.name)) as world:
        yield _burning("wildfire", world, 10)
    with closing(voxca.load("valley", backend=device.name)) as world:
        world.step(world.rule.scene.steps)
        for x, y, z in [tree.foot for tree in world.trees() if tree.alive][:10]:
            world.paint("fire", (x, y, z), (x, world.size[1] - 1, z), radius=4)
        with mock.patch.object(threads, "count", lambda: 1):
            row = _burning("valley with ten trees lit, on one core", world, 6)
        yield row


def _burning(name: str, world: World, hundreds: int) -> Row:
    """Each hundred generations count as the median of their five parts, which leaves out any compile."""
    first = world.generation
    times = [statistics.median(_mean_step(world, 20) for _ in range(5)) for _ in range(hundreds)]
    note = f"from generation {first + 100 * times.index(max(times))}"
    return Row(f"{name}, a step in its slowest hundred generations", "cpu", max(times), "ms", note)


def _first_compile(device: Device) -> Row:
    program = f"import voxca; voxca.load('valley', backend={device.name!r}).step(100)"
    times = []
    with tempfile.TemporaryDirectory() as empty:
        for _ in range(2):
            start = time.perf_counter()
            subprocess.check_call(
                [sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": empty}
            )
            times.append(time.perf_counter() - start)
    work = "valley, to generation 100 with no compiled code"
    return Row(work, device.name, 1e3 * times[0], "ms", f"{times[1]:.1f} s the second time")


def _at_rest(device: Device, size: Size) -> Row:
    world = voxca.load("garden", size=size, backend=device.name)
    world.step(1024)
    taken = seconds(lambda: world.step(1024), device) / 1024 * 1e3
    return Row(
        f"garden {size_text(size)}, a step at rest", device.name, taken, "ms", f"{world.memory / 1e6:.0f} MB"
    )


def _rig(name: str, size: Size | None, generations: int, picture: Resolution) -> Rig:
    """Seen from above one corner, so that the land fills most of the picture."""
    world = voxca.load(name, size=size, backend="gl")
    world.step(generations)
    width, _, depth = world.size
    eye = (0.9 * width, 0.3 * width + 50, 0.95 * depth)
    return Rig(world, Camera.looking_at(eye, (0.55 * width, 0, 0.55 * depth)), picture)


def _drawn(device: Device, quick: bool) -> Iterator[Row]:
    picture, small = ((1920, 1080), None) if device.hardware else ((320, 180), (96, 96, 96))
    for name in ("valley", "wildfire"):
        with closing(_rig(name, small, sources.read_preset(name).scene.steps, picture)) as rig:
            work = f"{name} {size_text(rig.world.size)}, a frame"
            yield Row(work, "gl", rig.milliseconds("draw"), "ms", rig.filling())
            yield Row("  with its step", "gl", rig.milliseconds("step", "update", "draw"), "ms")
    if device.hardware and not quick:
        yield from large_valley(device)


def _compile_rare_events() -> None:
    """A first fall and a first winter each compile some code, which would be timed."""
    with closing(voxca.load("valley", backend="gl")) as world:
        world.set_rule(world.rule.edited(year=256))
        world.step(200)
        world.paint("axe", world.trees()[0].foot)
        world.step(100)


def large_valley(device: Device, size: Size = _LARGE, picture: Resolution = (1920, 1080)) -> Iterator[Row]:
    """Every generation is drawn, from when the opening wood has grown, through a year and a little more."""
    _compile_rare_events()
    with closing(_rig("valley", size, 0, picture)) as rig:
        rig.draw()
        world, most = rig.world, peak_megabytes(rig, _SPAN)
        yield Row(f"valley {size_text(size)}, most memory as its first wood grows", "gl", most, "MB")
        rig.update()
        raise_clock(device)
        for _ in range(5):
            first, ends = world.generation, [time.perf_counter()]
            for _ in range(_SPAN):
                for part in (rig.step, rig.update, rig.draw):
                    part()
                ends.append(time.perf_counter())
            device.finish()
            mean, times = (time.perf_counter() - ends[0]) / _SPAN * 1e3, np.diff(ends) * 1e3
            trees = sum(tree.alive for tree in world.trees())
            note = f"median {np.median(times):.1f}, longest {times.max():.0f}; {trees:,} trees"
            work = f"  a step and a frame, mean of {_SPAN:,} from generation {first:,}"
            yield Row(work, "gl", mean, "ms", f"{note}, {rig.megabytes():.0f} MB")
