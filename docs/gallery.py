"""Draws the trees and landscapes in docs/images. From the checkout: python docs/gallery.py [NAME...]"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import voxca
from voxca.core.grid import Array

IMAGES = Path(__file__).parent / "images"
SAMPLES = 4
VALLEY_CAMERA: dict[str, Any] = {"position": (190, 96, 352), "target": (130, 40, 160), "fov": 38}
SPECIES = ("live-oak", "maple", "cherry", "acacia", "baobab", "scots-pine", "redwood", "poplar")


def mature(
    name: str,
    size: tuple[int, int] = (400, 400),
    dials: Any = None,
    inside: Any = None,
    seed: int | None = None,
    **options: Any,
) -> Array:
    world = voxca.load(name, seed=seed, dials=dials, inside=inside)
    world.grow()
    return world.render(size, samples=SAMPLES, **options)


def captioned(picture: Array, text: str) -> Array:
    image = Image.fromarray(picture)
    ImageDraw.Draw(image).text(
        (10, image.height - 8),
        text,
        "white",
        anchor="ld",
        font_size=17,
        stroke_width=1,
        stroke_fill="#303030",
    )
    return np.asarray(image)


def species() -> Array:
    pictures = [captioned(mature(name, (400, 380)), name) for name in SPECIES]
    return np.vstack([np.hstack(pictures[:4]), np.hstack(pictures[4:])])


def turned(name: str, dial: str, values: list[float]) -> Array:
    return np.hstack(
        [captioned(mature(name, (300, 300), {dial: value}), f"{dial} {value}") for value in values]
    )


def seeds(name: str) -> Array:
    rows = [
        [mature(name, (300, 200), {"foliage": foliage}, seed=seed, pitch=8) for seed in range(1, 6)]
        for foliage in (1, 0)
    ]
    return np.vstack([np.hstack(row) for row in rows])


def ages(name: str, generations: list[int]) -> Array:
    world, pictures = voxca.load(name), []
    for generation in generations:
        world.step(generation - world.generation)
        picture = world.render((300, 300), samples=SAMPLES, frame=world.subject(), zoom=1.2)
        pictures.append(captioned(picture, f"generation {generation}"))
    return np.hstack(pictures)


def shapes() -> Array:
    cat, word = Image.new("1", (400, 400)), Image.new("1", (140, 90))
    draw = ImageDraw.Draw(cat)
    draw.ellipse((90, 170, 270, 395), 1)
    draw.ellipse((100, 70, 230, 190), 1)
    draw.polygon([(105, 110), (108, 25), (165, 85), (222, 25), (225, 110)], 1)
    draw.line([(250, 370), (330, 340), (350, 260), (320, 200)], 1, 24, "curve")
    ImageDraw.Draw(word).text((10, 0), "Hi", 1, ImageFont.load_default(80), stroke_width=3)
    z, y, x = np.ogrid[-32:32, :80, -32:32]
    ball = (x * x + (y - 52) ** 2 + z * z < 26**2) | ((x * x + z * z < 16) & (y < 40))
    with tempfile.TemporaryDirectory() as folder:
        cat.save(Path(folder, "cat.png"))
        word.save(Path(folder, "word.png"))
        pairs = ("maple", Path(folder, "cat.png")), ("cherry", ball), ("redwood", Path(folder, "word.png"))
        return np.hstack([mature(name, inside=shape, yaw=-15) for name, shape in pairs])


def valley_year(path: Path) -> None:
    voxca.load("valley").save(
        path, steps=4560, every=48, fps=10, size=(720, 400), samples=SAMPLES, **VALLEY_CAMERA
    )


def valley_seasons() -> Array:
    world, pictures = voxca.load("valley"), []
    for name, time_of_year in {"summer": 0.35, "autumn": 0.67, "winter": 0.93, "spring": 1.08}.items():
        world.step(round(time_of_year * 4096) - world.generation)
        pictures.append(captioned(world.render((700, 400), samples=SAMPLES, **VALLEY_CAMERA), name))
    return np.vstack([np.hstack(pictures[:2]), np.hstack(pictures[2:])])


def answering() -> Array:
    ledge, pair, crowd = (
        voxca.load("garden", size=size) for size in [(160, 112, 112), (128, 80, 96), (208, 80, 112)]
    )
    ledge.paint("stone", (20, 8, 24), (40, 50, 88), shape="box")
    ledge.paint("stone", (20, 44, 24), (82, 50, 88), shape="box")
    ledge.plant("oak", (70, 8, 56))
    for x, season in ((55, 0.4), (73, 0.75)):
        pair.plant("maple", (x, 48), {"height": 52, "season": season})
    ring = [(60 + 19 * x, 56 + 19 * z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]
    for place in [(140, 56), (60, 56), *ring]:
        crowd.plant("maple", place, {"height": 52})
    for world in (ledge, pair, crowd):
        world.step(600)
    cells = crowd.fields()
    crowd.set_fields({"material": cells["material"] * (cells["tree"] <= 2)})
    views = [(ledge, (76, 44, 56), 190), (pair, (64, 34, 48), 130), (crowd, (102, 34, 56), 170)]
    return np.hstack(
        [
            world.render((460, 360), samples=SAMPLES, yaw=-8, pitch=8, target=target, distance=distance)
            for world, target, distance in views
        ]
    )


def landscapes() -> Array:
    return np.hstack([mature(name, (700, 440), pitch=22, zoom=1.1) for name in ("ruin", "wildfire")])


OLDER = ("oak", "pine", "birch", "willow", "palm", "autumn", "bush", "cypress")
GALLERY: dict[str, Callable[[], Array]] = {
    "species": species,
    "heights": partial(turned, "maple", "height", [16, 40, 100, 240]),
    "seasons": partial(turned, "cherry", "season", [0, 0.4, 0.75, 1]),
    "seeds": partial(seeds, "live-oak"),
    "maple-growing": partial(ages, "maple", [24, 40, 60, 110]),
    "inside": shapes,
    "valley-seasons": valley_seasons,
    "answering": answering,
    "landscapes": landscapes,
    **{name: partial(mature, name) for name in OLDER},
    "maze": partial(mature, "maze", pitch=50),
    "forest": partial(mature, "forest", (1200, 500), pitch=20, fov=25, zoom=1.1),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or [*GALLERY, "valley"]:
        if name == "valley":
            valley_year(path := IMAGES / "valley.gif")
        else:
            Image.fromarray(GALLERY[name]()).save(path := IMAGES / f"{name}.jpg", quality=85, optimize=True)
        print(path)
