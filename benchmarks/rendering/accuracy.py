"""The path tracer's radiance against Mitsuba 3's, on the same diffuse scene."""

import importlib.util
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Row
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.core.grid import Array, Box
from voxca.core.look import Look, rgb
from voxca.render.camera import Camera
from voxca.render.passes.sky import STUDIO_FILL, STUDIO_FLOOR, STUDIO_SUN, STUDIO_SUN_RADIUS, direction
from voxca.render.scene.looks import linear
from voxca.render.settings import Settings
from voxca.render.stage import Stage

_SIZE, _SAMPLES, _PATCH = (96, 64), 256, 16
_CAMERA = Camera.looking_at((27, 19, 58), (19, 10, 16))
_BOXES = (
    (Box((2, 1, 2), (38, 3, 34)), Look("#d8d8d8", texture="plain")),
    (Box((2, 3, 2), (38, 24, 4)), Look("#d8d8d8", texture="plain")),
    (Box((2, 24, 2), (38, 26, 20)), Look("#d8d8d8", texture="plain")),
    (Box((2, 3, 4), (4, 24, 34)), Look("#d03020", texture="plain")),
    (Box((36, 3, 4), (38, 24, 20)), Look("#30b040", texture="plain")),
    (Box((10, 3, 9), (18, 17, 17)), Look("#e0c060", texture="plain")),
    (Box((22, 3, 20), (29, 10, 27)), Look("#4070d0", texture="plain")),
    (Box((23, 19, 8), (28, 21, 13)), Look("#ffd8a0", texture="plain", emission=6)),
)
"""A half-open room, with a lamp."""


def _ours(device: Device, settings: Settings) -> Array:
    cells = np.zeros((40, 30, 40), np.uint8)
    for kind, (box, _) in enumerate(_BOXES, 1):
        cells[box.slices] = kind
    volume, stage = device.volume((40, 30, 40)), Stage()
    volume.write(cells)
    stage.update(View(volume, (Look("#000000"), *(look for _, look in _BOXES))), settings)
    radiance = stage.radiance(_CAMERA, settings, _SIZE, _SAMPLES)
    stage.release()
    volume.release()
    return radiance


def _mitsubas(settings: Settings) -> Array:
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    place = mitsuba.ScalarTransform4f()

    def colour(value: Any) -> dict[str, Any]:
        return {"type": "rgb", "value": np.broadcast_to(value, 3).tolist()}

    film = {"type": "hdrfilm", "width": _SIZE[0], "height": _SIZE[1], "rfilter": {"type": "box"}}
    aim = place.look_at(_CAMERA.position, (_CAMERA.position + _CAMERA.forward).tolist(), [0, 1, 0])
    scene: dict[str, Any] = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": settings.bounces + 2},
        "sensor": {"type": "perspective", "fov": _CAMERA.fov, "fov_axis": "y", "to_world": aim, "film": film},
        "sky": {"type": "constant", "radiance": colour(STUDIO_FILL)},
        "floor": {
            "type": "rectangle",
            "to_world": place.rotate([1, 0, 0], -90).scale(2e4),
            "bsdf": {"type": "diffuse", "reflectance": colour(STUDIO_FLOOR)},
        },
    }
    # A sun with a width is a far-off glowing ball.
    far, sun = 1e4, np.array(direction(settings.sun_azimuth, settings.sun_elevation))
    scene["sun"] = {
        "type": "sphere",
        "center": (far * sun).tolist(),
        "radius": far * STUDIO_SUN_RADIUS,
        "bsdf": {"type": "diffuse", "reflectance": colour(0)},
        "emitter": {"type": "area", "radiance": colour(STUDIO_FILL + STUDIO_SUN / STUDIO_SUN_RADIUS**2)},
    }
    for index, (box, look) in enumerate(_BOXES):
        albedo = linear(np.divide(rgb(look.colour), 255))
        scene[f"box{index}"] = shape = {
            "type": "cube",
            "to_world": place.translate(np.mean(box, axis=0).tolist()).scale([side / 2 for side in box.size]),
            "bsdf": {"type": "diffuse", "reflectance": colour(albedo)},
        }
        if look.emission:
            shape["emitter"] = {"type": "area", "radiance": colour(look.emission * albedo)}
    return np.array(mitsuba.render(mitsuba.load_dict(scene), spp=_SAMPLES))


def rows(device: Device) -> Iterator[Row]:
    if importlib.util.find_spec("mitsuba") is None:
        print("The path tracer is not compared with Mitsuba; to compare them: pip install mitsuba")
        return
    settings = Settings("path", backdrop="studio")
    ours, theirs = _ours(device, settings), _mitsubas(settings)
    ours, theirs = (
        each.reshape(-1, _PATCH, _SIZE[0] // _PATCH, _PATCH, 3).mean(axis=(1, 3)) for each in (ours, theirs)
    )
    worst = abs(ours / theirs - 1).max()
    note = f"any colour of any {_PATCH}-pixel square is within {worst:.1%}"
    yield Row(
        "path: mean radiance of a room with sun, sky and lamp, against Mitsuba",
        "gl",
        float(ours.mean() / theirs.mean()),
        "x",
        note,
    )
