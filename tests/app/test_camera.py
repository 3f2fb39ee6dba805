import math

import numpy as np
import pytest

from tests.app.bench import PICTURE
from voxca.app.input.events import Button, Key, Move, Wheel


@pytest.fixture
def solid(bench):
    return bench("life-445", size=16)


def hold(app, place, frames, seconds, name=None):
    app.controls.handle(Key(name or place, place))
    for _ in range(frames):
        app.frame(seconds / frames)
    app.send(Key(name or place, place, down=False))


@pytest.mark.parametrize("place", "wasdqe")
def test_flight_goes_the_same_way_at_any_frame_rate(solid, place):
    start = solid.viewer.camera
    axes = {"w": start.forward, "d": start.right, "e": np.array((0, 1, 0))}
    axes |= {"s": -axes["w"], "a": -axes["d"], "q": -axes["e"]}
    for frames in (2, 60):
        solid.viewer.navigator.camera = start
        hold(solid, place, frames, 0.5)
        expected = start.position + axes[place] * solid.viewer.navigator.speed * 0.5
        assert solid.viewer.camera.position == pytest.approx(expected)


def test_flight_follows_the_place_of_a_key_and_not_its_letter(solid):
    start = solid.viewer.camera
    hold(solid, "w", 1, 0.1, name="z")
    assert np.subtract(solid.viewer.camera.position, start.position) @ start.forward > 0


def test_saving_does_not_fly_backwards(solid):
    start = solid.viewer.camera
    solid.controls.handle(Key("s", "s", ctrl=True))
    solid.frame(0.2)
    assert solid.viewer.camera == start and solid.session.request.title == "Save as"


def test_looking_turns_on_the_spot_and_stops_short_of_straight_down(solid):
    start = solid.viewer.camera
    solid.drag((80, 60), (90, 9000), button="right")
    camera = solid.viewer.camera
    assert camera.position == start.position and camera.pitch == 89
    assert camera.forward @ start.right > 0
    solid.key("f")
    assert solid.viewer.camera == start


def test_orbiting_keeps_the_subject_in_the_middle(solid):
    start, middle = solid.viewer.camera, np.mean(solid.session.status.subject, axis=0)
    solid.drag((80, 60), (120, 70), button="middle")
    camera = solid.viewer.camera
    assert camera.yaw != start.yaw
    assert camera.project(middle, PICTURE) == pytest.approx((80, 60))
    assert math.dist(camera.position, middle) == pytest.approx(math.dist(start.position, middle))


def test_the_wheel_moves_in_or_sets_the_speed_in_3d_and_sizes_the_brush_on_a_map(solid, bench):
    start, speed, radius = solid.viewer.camera, solid.viewer.navigator.speed, solid.brush.radius
    solid.send(Wheel(1))
    closer = solid.viewer.camera
    assert np.subtract(closer.position, start.position) @ start.forward > 1
    assert solid.viewer.navigator.speed == speed
    solid.send(Button("right", True), Wheel(1))
    assert solid.viewer.navigator.speed > speed and solid.viewer.camera == closer
    assert solid.brush.radius == radius
    flat = bench()
    speed, radius = flat.viewer.navigator.speed, flat.brush.radius
    flat.send(Wheel(1))
    assert flat.viewer.navigator.speed == speed and flat.brush.radius == radius + 1


def test_a_map_zooms_about_the_cursor_and_follows_a_drag(bench):
    app = bench()
    before = app.viewer.camera
    app.send(Move((100, 40)), Key("left_control", "left_control", ctrl=True), Wheel(3))
    zoomed = app.viewer.camera
    assert zoomed.zoom > before.zoom
    assert zoomed.point((100, 40), PICTURE) == pytest.approx(before.point((100, 40), PICTURE))
    app.drag((100, 40), (90, 55), button="right")
    assert app.viewer.camera.point((90, 55), PICTURE) == pytest.approx(before.point((100, 40), PICTURE))


def test_tab_visits_every_renderer_and_disturbs_neither_world_nor_camera(bench):
    app = bench()
    cameras, cells, seen = (app.viewer.navigator.camera, app.viewer.navigator.map), app.world.types(), []
    for _ in range(5):
        app.key("tab")
        seen.append(app.viewer.renderer)
    assert seen == ["raymarch", "mesh", "boxes", "lattice", "slice"]
    assert (app.viewer.navigator.camera, app.viewer.navigator.map) == cameras
    assert np.array_equal(app.world.types(), cells) and not app.messages
