"""The sandbox on a random scene of one third each sand, water and air, and on the scenes that it ships."""

import math
from collections.abc import Iterator

import numpy as np

import voxca
from benchmarks.harness import Row, floor_ms, seconds
from voxca.automata.sandbox.rule import SandboxRule
from voxca.compute.device import Device
from voxca.core.grid import Size, size_text
from voxca.world import World

_STEPS = 8
"""In a timing. All the timings of a random scene end while it is still falling."""
_MOVED_BYTES = 24
"""Three words of a moving cell, read and written once."""
_LONGEST_REST = 3200


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        sizes: list[Size] = [(500, 500, 1), (64, 64, 64)]
        if device.name == "cpu" and not quick:
            sizes = [(1920, 1080, 1), (128, 128, 128)]
        elif device.hardware and not quick:
            sizes = [(3840, 2160, 1), (1920, 1080, 1), (512, 256, 512)]
        for size in sizes:
            yield from _random_scene(size, device, settle=device.name == "gl" and size == (1920, 1080, 1))
        if device.name == "cpu" or (device.hardware and device.name == "gl"):
            yield from (_preset(name, device) for name in ("sandbox", "sandbox-3d"))


def _step_time(world: World, device: Device) -> float:
    return seconds(lambda: world.simulation.step(_STEPS), device, repeats=5) / _STEPS * 1e3


def _random_scene(size: Size, device: Device, settle: bool) -> Iterator[Row]:
    world = World(SandboxRule.parse({}), size, backend=device.name)
    kinds = np.array([world.type_names.index(name) for name in ("air", "sand", "water")], np.uint8)
    world.set_types(kinds[np.random.default_rng(0).integers(0, 3, size[::-1], np.uint8)])
    work, cells = f"sandbox {size_text(size)}", math.prod(size)

    moving, floor = _step_time(world, device), floor_ms(device, _MOVED_BYTES * cells, launches=4)
    yield Row(
        f"{work}, all moving", device.name, moving, "ms", f"{moving * 1e6 / cells:.2g} ns a cell", floor
    )
    if settle:
        world.step(size[1] // 4)
        yield Row(f"{work}, sand sinking through water", device.name, _step_time(world, device), "ms")
        while not world.simulation.status() and world.generation < _LONGEST_REST:
            world.step(64)
        note = f"{world.simulation.status() or 'still stirring'} at step {world.generation}"
        yield Row(f"{work}, settled", device.name, _step_time(world, device), "ms", note)
    world.close()


def _preset(name: str, device: Device) -> Row:
    """Halfway to the generation that its picture shows."""
    world = voxca.load(name, backend=device.name)
    world.step(world.rule.scene.steps // 2)

    def step_and_draw() -> None:
        world.simulation.step(1)
        world.simulation.view(world.simulation.flat)

    taken = seconds(step_and_draw, device, repeats=15) * 1e3
    note = f"{size_text(world.size)}, {world.memory / 1e6:.0f} MB"
    world.close()
    return Row(f"the preset {name}, a step and its volumes", device.name, taken, "ms", note)
