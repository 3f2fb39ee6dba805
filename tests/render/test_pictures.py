"""A few scenes against stored pictures.

After a change that is meant to show, run this with VOXCA_REDRAW=1, and look at the new pictures.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.render.scenes import MATTER, view_of, yard
from voxca.render.camera import Camera, MapCamera
from voxca.render.settings import Settings

SIZE = (160, 96)
CAMERA = Camera.looking_at((40, 26, 74), (31, 12, 20), fov=45)
SCENES = {
    "noon": (CAMERA, Settings(), 2),
    "dusk": (CAMERA, Settings(sun_azimuth=-150, sun_elevation=4), 2),
    "night": (CAMERA, Settings(sun_elevation=-20), 2),
    "studio": (CAMERA, Settings(backdrop="studio", bounds=True), 2),
    "map": (MapCamera((32, 20), 2.4), Settings("slice"), 1),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_looks_as_it_did(stage, name, tmp_path):
    camera, settings, samples = SCENES[name]
    cells, shade = yard()
    stage.update(view_of(cells, palette=MATTER, shade=shade), settings)
    found, stored = (
        stage.picture(camera, settings, SIZE, samples),
        Path(__file__).parent / f"pictures/{name}.png",
    )
    if os.environ.get("VOXCA_REDRAW"):
        Image.fromarray(found).save(stored, optimize=True)
    difference = abs(found.astype(int) - Image.open(stored))
    comparison = np.hstack([Image.open(stored), found, np.minimum(8 * difference, 255).astype(np.uint8)])
    Image.fromarray(comparison).save(tmp_path / "comparison.png")
    # Drivers round differently, so a ray at an edge may fall either way.
    assert difference.mean() < 0.6 and (difference.max(axis=2) > 12).mean() < 0.005, f"see {tmp_path}"
