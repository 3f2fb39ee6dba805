"""Draws the pictures in docs/images. Run it from the checkout: python docs/gallery.py"""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import voxca
from voxca.core.grid import Array

IMAGES = Path(__file__).parent / "images"
SAMPLES = 4

GALLERY: dict[str, dict[str, Any]] = {
    "oak": {},
    "pine": {},
    "birch": {},
    "willow": {},
    "palm": {},
    "autumn": {},
    "bush": {},
    "cypress": {},
    "maze": {"pitch": 50},
    "forest": {"pitch": 20, "fov": 25, "zoom": 1.1, "size": (1200, 500)},
}
"""Each preset, and the options of its picture."""


def mature(name: str, size: tuple[int, int] = (400, 400), **options: Any) -> Array:
    world = voxca.load(name)
    world.step(world.rule.scene.steps)
    return world.render(size, samples=SAMPLES, **options)


def stages(name: str, generations: list[int]) -> Array:
    """One tree at several ages, side by side."""
    world = voxca.load(name)
    frame = world.simulation.subject()
    pictures = []
    for generation in generations:
        world.step(generation - world.generation)
        pictures.append(world.render((300, 300), samples=SAMPLES, frame=frame, zoom=1.5))
    return np.hstack(pictures)


def save(name: str, picture: Array) -> None:
    path = IMAGES / f"{name}.jpg"
    Image.fromarray(picture).save(path, quality=82, optimize=True)
    print(path)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    for name, options in GALLERY.items():
        save(name, mature(name, **options))
    save("oak-growing", stages("oak", [30, 55, 85, 170]))
