import math
from concurrent.futures import Future

import numpy as np
import pytest
from PIL import Image

from tests.app.bench import PICTURE
from voxca.app.input.events import Button, Key, Move, Wheel
from voxca.compute.compiler import StillCompiling
from voxca.render.camera_path import CameraPath
from voxca.render.renderers.path import PathTracer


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
    for _ in range(6):
        app.key("tab")
        seen.append(app.viewer.renderer)
    assert seen == ["raymarch", "mesh", "boxes", "lattice", "path", "slice"]
    assert (app.viewer.navigator.camera, app.viewer.navigator.map) == cameras
    assert np.array_equal(app.world.types(), cells) and not app.messages


def test_marked_views_are_flown_recorded_and_kept(solid, bench, tmp_path):
    viewer, first = solid.viewer, solid.viewer.camera
    solid.key("k")
    solid.drag((80, 60), (120, 70), button="middle")
    viewer.change(sun_elevation=10.0, backdrop="studio")
    last = viewer.camera
    solid.key("k")
    assert solid.session.opened.unsaved

    viewer.flight.play()
    solid.frame(1.5)
    assert viewer.camera.position == pytest.approx(np.mean([first.position, last.position], axis=0))
    solid.until(lambda: not viewer.flight.playing, 1)
    assert viewer.camera.position == pytest.approx(last.position) and viewer.settings.sun_elevation == 10

    solid.files.save()
    solid.answer(tmp_path / "a.voxca")
    reopened = bench(tmp_path / "a.voxca", None).viewer
    assert (reopened.flight.path, reopened.settings) == (viewer.flight.path, viewer.settings)
    assert not solid.session.opened.unsaved

    one, other = viewer.flight.path.key
    viewer.set_path(CameraPath(key=(one, other.model_copy(update={"time": 0.09}))))
    solid.files.photographer.resolution = (16, 12)
    solid.files.ask_to_record(flying=True)
    solid.answer(tmp_path / "f.png")
    solid.until(lambda: solid.files.recorder.output is None)
    assert solid.files.recorder.frames == 4 and viewer.camera.position == pytest.approx(last.position)


def test_a_click_to_focus_paints_nothing(solid):
    solid.session.do(lambda world: world.set_types(np.ones((16, 16, 16), np.uint8)))
    solid.settle()
    solid.viewer.focusing = True
    solid.drag((80, 60))
    to_middle = math.dist(solid.viewer.camera.position, (8, 8, 8))
    assert to_middle - 14 < solid.viewer.settings.focus < to_middle - 7
    assert not solid.viewer.focusing and not solid.session.opened.unsaved


def test_a_path_traced_picture_is_drawn_between_frames_and_can_be_cancelled(solid, tmp_path, monkeypatch):
    monkeypatch.setattr("voxca.app.files.photographer._SPELL", 0)
    photographer = solid.files.photographer
    photographer.resolution, photographer.samples, photographer.denoise = (16, 12), 4, False
    solid.viewer.choose("path")
    photographer.save(tmp_path / "dropped.png")
    solid.until(lambda: photographer.progress)
    solid.key("escape")
    photographer.save(tmp_path / "kept.png")
    solid.settle()
    assert [path.name for path in tmp_path.glob("*.png")] == ["kept.png"]


def test_the_camera_is_free_while_a_traced_picture_waits_for_its_shader(solid, tmp_path, monkeypatch):
    photographer, compiled, draw = solid.files.photographer, Future(), PathTracer.draw
    photographer.resolution, photographer.samples, photographer.denoise = (16, 12), 2, False
    solid.viewer.choose("path")
    photographer.save(tmp_path / "at-once.png")
    solid.settle()

    def once_compiled(*arguments):
        if not compiled.done():
            raise StillCompiling(compiled)
        draw(*arguments)

    monkeypatch.setattr(PathTracer, "draw", once_compiled)
    photographer.save(tmp_path / "later.png")
    solid.until(lambda: photographer.progress == 0)
    before = solid.viewer.camera
    solid.controls.handle(Key("w", "w"))
    solid.frame(0.5)
    assert solid.viewer.camera != before
    compiled.set_result(None)
    solid.settle()
    assert np.array_equal(Image.open(tmp_path / "later.png"), Image.open(tmp_path / "at-once.png"))
