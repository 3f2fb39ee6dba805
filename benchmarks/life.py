"""Life: Conway's at the size of a screen, a 3D preset, and a dense 3D step against NumPy."""

import math
from collections.abc import Iterator
from contextlib import closing

import numpy as np

import voxca
from benchmarks.harness import Row, floor_ms, seconds
from voxca.automata.life.rule import from_notation
from voxca.compute.device import Device
from voxca.core.grid import Array, size_text

RULE = "3D5..9/6..8"
"""It boils for ever, so every brick and most words change in every step."""
BATCH = 10


def numpy_step(cells: Array) -> Array:
    """Sums the cube one axis at a time, which is many times as fast as `scipy.ndimage.convolve`."""
    sums = np.pad(cells, 1, "wrap")
    sums = sums[:-2] + sums[1:-1] + sums[2:]
    sums = sums[:, :-2] + sums[:, 1:-1] + sums[:, 2:]
    counts = sums[..., :-2] + sums[..., 1:-1] + sums[..., 2:] - cells
    return ((counts - np.uint8(6) <= 2) | cells.view(bool) & (counts - np.uint8(5) <= 4)).view(np.uint8)


def timed(work: str, world: voxca.World, device: Device) -> Row:
    """Its floor reads each cell, and writes it twice: for the next step and for drawing."""
    taken = seconds(lambda: world.step(BATCH), device) / BATCH
    return Row(work, device.name, 1e3 * taken, "ms", floor=floor_ms(device, 3 * math.prod(world.size), 1))


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        for preset, size in (("life", (1920, 1080)), ("life-pyroclastic", None)):
            with closing(voxca.load(preset, size, backend=device.name)) as world:
                world.step(50)
                yield timed(f"{preset} at {size_text(size or world.size)}, a step", world, device)

        side = 512 if device.hardware and not quick else 128
        soup = (np.random.default_rng(1).integers(0, 4, (128,) * 3, np.uint8) == 0).view(np.uint8)
        rule = from_notation(RULE)
        rule = rule.edited(scene=rule.scene.model_copy(update={"places": ()}))
        with closing(voxca.World(rule, side, backend=device.name)) as world:
            world.set_types(np.tile(soup, (side // 128,) * 3))
            row = timed(f"life, dense {side}^3 step, type volume included", world, device)
            yield row
            if device.name == "cpu":
                cells = world.types()
                world.step()
                assert np.array_equal(numpy_step(cells), world.types())
                baseline = 1e3 * seconds(lambda cells=cells: numpy_step(cells))
                note = f"NumPy, with no ages, {baseline:.2f} ms"
                yield Row("life, 128^3, against NumPy", "cpu", baseline / row.value, "x", note)
