"""A dense two-state 3D life step, against SciPy."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

import voxca
from benchmarks.harness import Row, seconds
from voxca.automata.life.rule import from_notation
from voxca.compute.device import Device
from voxca.core.grid import Array

RULE = "3D5..9/6..8"
"""It boils for ever, so every brick and most words change in every step."""
BATCH = 10


def scipy_step(cells: Array) -> Array:
    neighbours = np.ones((3, 3, 3), np.uint8)
    neighbours[1, 1, 1] = 0
    counts = ndimage.convolve(cells, neighbours, mode="wrap")
    return ((counts >= 6) & (counts <= 8) | (cells == 1) & (counts >= 5) & (counts <= 9)).view(np.uint8)


def step_seconds(device: Device, cells: Array) -> float:
    world = voxca.World(from_notation(RULE), len(cells), backend=device.name)
    world.set_types(cells)
    taken = seconds(lambda: world.step(BATCH), device) / BATCH
    world.close()
    return taken


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    def soup(side: int) -> Array:
        return (np.random.default_rng(1).integers(0, 4, (side,) * 3, np.uint8) == 0).view(np.uint8)

    for device in devices:
        side = 512 if device.hardware and not quick else 128
        cells = soup(side)
        taken = step_seconds(device, cells)
        yield Row(f"life, dense {side}^3 step, type volume included", device.name, taken * 1e3, "ms")
        if device.name == "cpu":
            baseline = seconds(lambda cells=cells: scipy_step(cells))
            yield Row(
                "life, 128^3, against SciPy", "cpu", baseline / taken, "x", f"SciPy {baseline * 1e3:.1f} ms"
            )
