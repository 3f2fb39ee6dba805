"""The ray marcher's hits against a plain traversal."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.render.scenes import pixel_rays, scattered, traverse, view_of
from voxca.compute import context
from voxca.core.grid import Box
from voxca.render.camera import Camera
from voxca.render.settings import Cutaway, Settings

SIZE = (61, 45)
"""Odd, so that the middle row and column of rays have a component of exactly zero."""
WORLD = (75, 53, 37)
CAMERAS = {
    "outside": Camera.framing(Box((0, 0, 0), WORLD), 4 / 3),
    "behind and below": Camera.looking_at((-30.2, -25.4, -40.1), (40, 25, 18)),
    "inside": Camera((40.3, 25.6, 17.2), 70, -10, fov=120),
    "inside, looking back": Camera((40.3, 25.6, 17.2), 250, 30, fov=120),
    "along -z": Camera((37.37, 26.21, 90.0)),
    "along +x": Camera((-50.0, 26.21, 18.63), yaw=90),
    "straight down": Camera((37.37, 120.0, 18.63), pitch=90),
    "far off": Camera.orbiting((37, 26, 18), 900, 140, 25, fov=5),
}


def assert_hits(stage, cells, camera, settings):
    """Single precision may send the odd ray to the other side of an edge."""
    expected = traverse(cells, camera.position, pixel_rays(camera, SIZE))[0]
    assert (~np.isclose(stage.depth(camera, settings, SIZE), expected, rtol=1e-5, atol=2e-3)).sum() <= 2
    return np.isfinite(expected).sum()


@pytest.mark.parametrize("brickmap", [True, False])
@pytest.mark.parametrize("camera", CAMERAS)
def test_hits_from_anywhere(stage, camera, brickmap):
    cells, settings = scattered(WORLD), Settings(brickmap=brickmap)
    stage.update(view_of(cells), settings)
    assert assert_hits(stage, cells, CAMERAS[camera], settings) > 40


@pytest.mark.parametrize(
    "size", [(1, 1, 1), (3, 70, 2), (16, 16, 16), (65, 17, 33), (90, 41, 1), (1, 20, 30)]
)
def test_hits_at_any_size(stage, size):
    cells = scattered(size, seed=sum(size))
    stage.update(view_of(cells), Settings())
    for yaw, pitch in ((-33, 21), (148, -37)):
        camera = Camera.framing(Box((0, 0, 0), size), 4 / 3, yaw, pitch)
        assert assert_hits(stage, cells, camera, Settings()) > 3


@pytest.mark.parametrize("cutaway", [Cutaway("z", 0.4), Cutaway("x", 0.3, True), Cutaway("y", 0.0)])
def test_hits_past_a_cutaway(stage, cutaway):
    cells, settings = scattered(WORLD), Settings(cutaway=cutaway)
    kept = np.zeros_like(cells)
    kept[cutaway.kept(WORLD).slices] = cells[cutaway.kept(WORLD).slices]
    assert kept.sum() < cells.sum()
    stage.update(view_of(cells), settings)
    assert_hits(stage, kept, CAMERAS["outside"], settings)


def test_hits_at_once_from_inside_a_cell(stage):
    stage.update(view_of(np.ones((5, 5, 5))), Settings())
    assert (stage.depth(Camera((2.5, 2.5, 2.5)), Settings(), SIZE) == 0).all()


def test_hits_follow_edits_and_only_where_bricks_are_marked(stage):
    cells, camera = np.zeros(WORLD[::-1], np.uint8), CAMERAS["outside"]
    view, random = view_of(cells), np.random.default_rng(3)
    stage.update(view, Settings())
    assert stage.occupied() is None
    view.types.array[33:, 49:, 65:] = 1  # never marked, so it must never be fetched
    for turn in range(8):
        z, y, x = (random.integers(0, side) for side in (20, 34, 50))
        edit = np.s_[z : z + 12, y : y + 12, x : x + 12] if turn % 4 < 3 else np.s_[:16, :32, :48]
        cells[edit] = view.types.array[edit] = turn % 4 < 3
        marked = np.zeros(view.types.bricks[::-1], bool)
        marked[tuple(slice((part.start or 0) // 16, (part.stop + 15) // 16) for part in edit)] = True
        view.types.touch(marked)
        stage.update(view, Settings(renderer="slice" if turn == 4 else "raymarch"))
        if turn != 4:
            assert_hits(stage, cells, camera, Settings())
            solid = np.argwhere(cells)[:, ::-1]
            assert stage.occupied() == (tuple(solid.min(axis=0)), tuple(solid.max(axis=0) + 1))


def test_normals_name_the_face_that_was_hit(stage):
    cells, camera, settings = scattered(WORLD), CAMERAS["inside"], Settings(view="normals", transparent=True)
    stage.update(view_of(cells), settings)
    distance, _, normals = traverse(cells, camera.position, pixel_rays(camera, SIZE))
    shown = np.round(stage.picture(camera, settings, SIZE)[..., :3] / 127.5 - 1)
    assert (shown != normals).any(axis=2)[np.isfinite(distance)].sum() <= 2


def test_picking_agrees_with_the_traversal(stage):
    cells, camera = scattered(WORLD), CAMERAS["outside"]
    stage.update(view_of(cells), Settings())
    distance, cell, normal = traverse(cells, camera.position, pixel_rays(camera, SIZE))
    for y, x in np.argwhere(np.isfinite(distance))[::7].tolist():
        assert stage.pick(camera, (x + 0.5, y + 0.5), SIZE) == (tuple(cell[y, x]), tuple(normal[y, x]))


def test_the_context_has_the_version_asked_for():
    assert context.current().version_code >= 330
    if version := os.environ.get("MESA_GL_VERSION_OVERRIDE"):
        assert context.current().version_code == round(100 * float(version))


def test_all_of_this_without_compute_shaders():
    """Only Mesa heeds the override; elsewhere this repeats the compute path."""
    here = Path(__file__)
    files = [
        str(here.with_name(f"test_{name}.py")) for name in ("traversal", "lighting", "paging", "pictures")
    ]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        *files,
        "-k",
        "not without_compute",
    ]
    mesa = "Mesa" in context.current().info["GL_VERSION"]
    environment = os.environ | ({"MESA_GL_VERSION_OVERRIDE": "3.3"} if mesa else {})
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout
