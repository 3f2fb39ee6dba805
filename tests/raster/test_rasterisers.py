"""`mesh`, `boxes` and `lattice` against the ray marcher, which finds its faces in another way altogether."""

import gc
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from tests.raster.scenes import BARK, LEAF, tree, view_of
from voxca import VoxcaError
from voxca.compute import context
from voxca.compute.backends import open_device
from voxca.compute.view import View
from voxca.core.grid import Box
from voxca.render.camera import Camera
from voxca.render.renderers import boxes
from voxca.render.settings import Cutaway, Settings
from voxca.render.stage import Stage

SIZE = (160, 120)
WHOLE = Camera.framing(Box((0, 0, 0), (75, 70, 37)), 4 / 3)
CAMERAS = {
    "usual": WHOLE,
    "behind": Camera.looking_at((-30, 90, -70), (45, 35, 18)),
    "along an axis": Camera((60.3, 40.2, 130)),
    "straight down": Camera((50.4, 170, 20.3), pitch=90),
    "from below": Camera.looking_at((20, -40, 60), (55, 40, 18)),
    "in the crown": Camera.looking_at((47.5, 60.5, 18.5), (70, 45, 10), fov=90),
    "in the trunk": Camera((60.5, 10.5, 18.5)),
    "far off": Camera.orbiting((50, 40, 18), 2500, 25, 20, fov=2),
}
every_rasteriser = pytest.mark.parametrize("choice", ["mesh", "greedy", "boxes", "lattice"])


def drawn(stage, view, camera, choice, **options):
    greedy = choice == "greedy"
    settings = Settings("mesh" if greedy else choice, greedy=greedy, **options)
    stage.update(view, settings)
    return stage.depth(camera, settings, SIZE), stage.picture(camera, settings, SIZE)


def assert_alike(found, expected):
    """Triangles' corners snap to 1/256 of a pixel, so a pixel that close to an edge may fall either way."""
    (depth, picture), (true_depth, true_picture) = found, expected
    allowed = 2 + 0.01 * np.isfinite(true_depth).sum()
    assert (~np.isclose(depth, true_depth, rtol=0, atol=0.02)).sum() <= allowed
    assert (abs(picture.astype(int) - true_picture).max(axis=2) > 2).sum() <= 2 * allowed


@every_rasteriser
def test_the_same_pixels_at_the_same_depth_from_anywhere(stage, choice):
    view = view_of(tree())
    expected = [drawn(stage, view, camera, "raymarch") for camera in CAMERAS.values()]
    for camera, truth in zip(CAMERAS.values(), expected, strict=True):
        assert np.isfinite(truth[0]).mean() > 0.05
        assert_alike(drawn(stage, view, camera, choice), truth)


@every_rasteriser
@pytest.mark.parametrize("cutaway", [Cutaway("z"), Cutaway("y", 0.3), Cutaway("x", 0.8, flipped=True)])
def test_a_cutaway_shows_the_flesh(stage, choice, cutaway):
    def flesh(picture):
        return ((picture[..., 0] > 90) & (picture[..., 1] < 50)).sum()

    view, camera = view_of(tree()), Camera.looking_at((10, 70, 90), (58, 25, 18))
    assert flesh(drawn(stage, view, camera, choice)[1]) == 0
    found = drawn(stage, view, camera, choice, cutaway=cutaway)
    assert flesh(found[1]) > 60
    assert_alike(found, drawn(stage, view, camera, "raymarch", cutaway=cutaway))


@every_rasteriser
def test_edits_are_followed_on_every_back_end(stage, choice, backend):
    types, reference = tree(), Stage()
    view = View(open_device(backend).volume((75, 70, 37)), view_of(types).palette)
    for edit in (np.s_[:0], np.s_[:, 30:], np.s_[:, :, 64:], np.s_[:]):
        types[edit] = 0
        view.types.write(types)
        assert_alike(drawn(stage, view, WHOLE, choice), drawn(reference, view, WHOLE, "raymarch"))
    reference.release()
    view.types.release()


@every_rasteriser
def test_one_world_after_another_of_any_shape(stage, choice):
    reference = Stage()
    for shape in ((70, 3, 2), (1, 1, 1), (1, 21, 67), (5, 1, 5)):
        view = view_of(np.random.default_rng(1).choice(np.uint8([0, LEAF, BARK]), shape))
        camera = Camera.framing(Box((0, 0, 0), shape[::-1]), 4 / 3)
        assert_alike(drawn(stage, view, camera, choice), drawn(reference, view, camera, "raymarch"))
    reference.release()


def test_boxes_decline_past_their_count_and_then_recover(stage, monkeypatch):
    types = tree()
    count = np.count_nonzero(types)
    monkeypatch.setattr(boxes, "MOST_BOXES", count)
    monkeypatch.setattr(boxes, "MOST_BOXES_IN_SOFTWARE", count)
    view = view_of(types)
    before = drawn(stage, view, WHOLE, "boxes")

    view.types.array[0, 20, 0] = BARK
    view.types.touch(np.array([5]))
    for _ in range(2):
        with pytest.raises(VoxcaError, match=f"at most {count:,} solid cells"):
            drawn(stage, view, WHOLE, "boxes")

    view.types.write(types)
    assert np.array_equal(drawn(stage, view, WHOLE, "boxes")[1], before[1])


def test_switching_leaves_no_objects_or_threads(stage):
    def alive():
        gc.collect()
        kinds = ("Texture", "Texture3D", "Buffer", "VertexArray", "Framebuffer")
        return sum(type(each).__name__ in kinds for each in gc.get_objects()), len(context.current().objects)

    def cycle():
        for choice in ("mesh", "greedy", "boxes", "lattice", "raymarch"):
            drawn(stage, view, WHOLE, choice)
        for thread in threading.enumerate():
            if thread.name.startswith("mesher"):
                thread.join(10)
                assert not thread.is_alive()
        return alive()

    view = view_of(tree())
    assert cycle() == cycle()


def test_opengl_3_3_draws_the_same():
    chosen = "same_pixels or cells_are_crisp or glows or markers_lie"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", chosen, "tests/raster"]
    old = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
    result = subprocess.run(command, env=os.environ | old, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
