"""The sandbox on a random scene of one third each sand, water and air."""

import math
from collections.abc import Iterator

import numpy as np

import voxca
from benchmarks.harness import Row, seconds
from voxca.compute.device import Device
from voxca.core.grid import Box, size_text
from voxca.render.options import parse_options
from voxca.render.settings import Settings
from voxca.render.stage import Stage
from voxca.world import World

SIZES = ((250, 250), (500, 500), (1300, 1300), (1920, 1080), (3840, 2160))
_STEPS = 8
"""In a timing. All the timings of a scene end while it is still falling."""


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        full = device.hardware or device.name == "cpu"
        for size in SIZES if full and not quick else SIZES[:2]:
            world = voxca.load("sandbox", size=size, backend=device.name)
            # A wider pool takes tens of thousands of steps to come to exact rest.
            yield from _rows(world, device, settle=size[0] <= (1920 if full else 250))
            world.close()


def _rows(world: World, device: Device, settle: bool) -> Iterator[Row]:
    work = f"sandbox {size_text(world.size[:2])}"
    kinds = np.array([world.type_names.index(name) for name in ("air", "sand", "water")], np.uint8)
    scene = np.random.default_rng(0).choice(kinds, world.size[::-1])
    simulation = world.simulation

    def step_time() -> float:
        return seconds(lambda: simulation.step(_STEPS), device, repeats=5) / _STEPS * 1e3

    def step_and_draw() -> None:
        simulation.step(1)
        simulation.view(flat=True)

    world.set_types(scene)
    moving = step_time()
    yield Row(
        f"{work}, all moving",
        device.name,
        moving,
        "ms",
        f"{moving * 1e6 / math.prod(world.size):.2g} ns a cell",
    )
    world.set_types(scene)
    yield Row(
        f"{work}, a step and its type and shade volumes",
        device.name,
        seconds(step_and_draw, device) * 1e3,
        "ms",
    )
    if device.name == "gl":
        yield Row(f"{work}, a step and its picture", device.name, _picture_time(world, device) * 1e3, "ms")
    if settle:
        world.set_types(scene)
        world.step(world.size[1] // 2)
        yield Row(f"{work}, half settled", device.name, step_time(), "ms")
        while not simulation.status() and world.generation < 40 * max(world.size):
            world.step(64)
        note = f"{simulation.status() or 'still stirring'} at step {world.generation}"
        yield Row(f"{work}, settled", device.name, step_time(), "ms", note)


def _picture_time(world: World, device: Device) -> float:
    """The picture has a pixel for each cell, and stays on the GPU as it does in the window."""
    stage, settings, resolution = Stage(), Settings(renderer="slice"), world.size[:2]
    camera = parse_options({}).map_camera(Box((0, 0, 0), world.size), resolution, "xy")

    def frame() -> None:
        world.simulation.step(1)
        stage.update(world.simulation.view(flat=True), settings)
        stage.render(camera, settings, resolution)

    time = seconds(frame, device, repeats=15)
    stage.release()
    return time
