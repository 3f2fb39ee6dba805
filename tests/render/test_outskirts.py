"""The ground that is drawn round a landscape."""

from dataclasses import replace

import numpy as np
import pytest

from tests.render.scenes import view_of
from voxca.compute.view import Outskirts
from voxca.render.camera import Camera
from voxca.render.settings import Cutaway, Settings

SIZE = (32, 32)
AT_THE_SIDE = Camera.looking_at((16, 30, 90), (16, 6, 32), fov=4)


@pytest.fixture
def block():
    """Its sides are red, and its outskirts blue."""
    return replace(view_of(np.ones((32, 12, 32))), outskirts=Outskirts(np.full(128, 12.0), "#0000ff"))


@pytest.mark.parametrize(
    ("options", "hidden"),
    [
        ({}, True),
        ({"backdrop": "studio"}, False),
        ({"transparent": True}, False),
        ({"cutaway": Cutaway("x", 0.9)}, False),
    ],
)
def test_outskirts_hide_the_sides_only_of_a_whole_world_under_the_sky(stage, block, options, hidden):
    settings = Settings(view="albedo", **options)
    stage.update(block, settings)
    red, _, blue = stage.picture(AT_THE_SIDE, settings, SIZE)[..., :3].T
    assert (blue > red).all() if hidden else (red > blue).all()
    assert stage.occupied().low[1] == (11 if hidden else 0)


def test_a_hole_through_the_land_shows_the_plain(stage, block):
    cells = np.ones((32, 12, 32))
    cells[12:20, :, 12:20] = 0
    stage.update(replace(view_of(cells), outskirts=block.outskirts), settings := Settings(view="normals"))
    above = Camera((16, 50, 16), pitch=90, fov=4)
    assert stage.focus_at(above, (16, 16), SIZE) == pytest.approx(50)
    assert (stage.picture(above, settings, SIZE)[..., 1] == 255).all()


def test_outskirts_follow_each_edge_and_fall_to_the_plain(stage, block):
    heights = np.repeat([4.0, 6.0, 8.0, 10.0], 32)
    stage.update(replace(block, outskirts=Outskirts(heights, "#0000ff")), Settings())
    for place, height in {(16, -1): 4, (33, 16): 6, (16, 33): 8, (-1, 16): 10, (16, 200): 0}.items():
        above = Camera((place[0], 50, place[1]), pitch=90)
        assert stage.pick(above, (16, 16), SIZE).ground
        assert 50 - stage.focus_at(above, (16, 16), SIZE) == pytest.approx(height, abs=0.3)
