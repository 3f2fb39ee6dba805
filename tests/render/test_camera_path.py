import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import voxca
from voxca import VoxcaError
from voxca.cli import main
from voxca.core.errors import VoxcaWarning
from voxca.formats import camera_path, registry
from voxca.render.camera import Camera
from voxca.render.camera_path import CameraPath
from voxca.render.settings import Settings

TEXT = """version = 1

[[key]]
time = 0
position = [60, 30, 60]
target = [12, 12, 12]
sun = [-30, 50]

[[key]]
time = 0.5
position = [-40, 20, 50]
yaw = 52
pitch = 8
fov = 30
sun = [-60, 4]
"""
cameras = st.builds(
    Camera,
    st.tuples(*[st.floats(-500, 500)] * 3),
    st.floats(-720, 720),
    st.floats(-89, 89),
    st.floats(5, 120),
)


def through(*views):
    flight = CameraPath()
    for camera in views:
        flight = flight.with_key(camera, Settings())
    return flight


@given(st.lists(cameras, min_size=2, max_size=5))
def test_a_flight_meets_its_keyframes_and_never_jumps(views):
    flight = through(*views)
    for key, view in zip(flight.key, views, strict=True):
        before, at, after = (flight.camera_at(key.time + step) for step in (-1e-4, 0, 1e-4))
        assert np.allclose(at.basis, view.basis, atol=1e-6)
        assert np.allclose((*at.position, at.fov), (*view.position, view.fov))
        for name in ("position", "forward"):  # its speed is the same on both sides
            first, middle, last = (np.array(getattr(each, name)) for each in (before, at, after))
            assert np.allclose(middle - first, last - middle, atol=1e-4 if name == "position" else 1e-6)


def test_it_turns_the_short_way_and_holds_still_between_equal_keyframes():
    held = Camera((9, 2, 0), yaw=-170)
    flight = through(Camera((0, 9, 0), yaw=170), held, held, Camera((20, 9, 5)))
    assert abs(flight.camera_at(1.5).yaw) > 170
    assert flight.camera_at(4).position == held.position
    assert flight.camera_at(4).yaw == pytest.approx(-170)


def test_the_sun_and_the_focus_move_between_the_keyframes_that_have_them():
    flight = CameraPath().with_key(Camera(), Settings(sun_elevation=60, focus=10))
    flight = flight.with_key(Camera(), Settings(sun_elevation=0)).with_key(Camera(), Settings(focus=30))
    assert 20 < flight.settings_at(1.5)["sun_elevation"] < 40
    assert flight.settings_at(3)["focus"] == pytest.approx(20)
    assert "focus" not in through(Camera(), Camera()).settings_at(1)


def test_a_path_is_kept_in_a_file_and_in_a_save(tmp_path):
    flight = through(Camera((1, 2, 3), 4, 5, 6), Camera((7, 8, 9), -10, 11))
    camera_path.write(tmp_path / "a.toml", flight)
    snapshot = voxca.load("ball", 8, backend="cpu").snapshot()
    registry.write_snapshot(tmp_path / "a.voxca", snapshot, camera_path.as_notes(flight))
    assert camera_path.read(tmp_path / "a.toml") == camera_path.read(tmp_path / "a.voxca") == flight
    with pytest.warns(VoxcaWarning, match="damaged"):
        assert camera_path.from_notes({"camera_path": [3]}) == CameraPath()


def test_a_run_flies_the_path_as_the_world_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fly.toml").write_text(TEXT)
    flags = "--size 24 --backend gl --steps 6 --fps 4 --resolution 40x30"
    assert main(f"run ball {flags} --camera fly.toml -o f_%02d.png -o end.png".split()) == 0
    frames = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("f_*.png"))]
    assert len(frames) == 3
    world = voxca.load("ball", 24, backend="gl")
    first = world.render((40, 30), position=(60, 30, 60), target=(12, 12, 12), fov=30, sun=(-30, 50))
    world.step(6)
    last = Camera((-40, 20, 50), 52, 8)
    end = world.render(
        (40, 30), position=last.position, target=tuple(last.position + last.forward), fov=30, sun=(-60, 4)
    )
    for found, expected in zip((*frames[::2], Image.open("end.png")), (first, end, end), strict=True):
        assert abs(np.asarray(found, int) - expected).mean() < 0.1


@pytest.mark.parametrize(
    ("old", "new", "options", "message"),
    [
        ("time = 0.5", "time = 0", {}, r"fly.toml: line \d+, key\[2\].time: 0 is not after 0"),
        ("yaw", "yaww", {}, "did you mean 'yaw'"),
        ("fov = 30", "target = [1, 2, 3]", {}, r"key\[2\]: aim the camera"),
        ("pitch = 8", "pitch = nan", {}, r"key\[2\].pitch"),
        ("[-40, 20, 50]", "[-40, 20]", {}, r"key\[2\].position"),
        ("[-60, 4]", "[-60, 4", {}, "not valid TOML"),
        ("version = 1", "version = 2", {}, "reads version 1"),
        ("version = 1", 'version = "1"', {}, "write version = 1"),
        ("pitch = 8", "pitch =\N{NO-BREAK SPACE}8", {}, r"correct that line: 'pitch =\\xa08'"),
        (TEXT[TEXT.rindex("[[key]]") :], "", {}, "at least two keyframes"),
        ("", "", {"yaw": 3}, "leave out yaw"),
        ("", "", {"turntable": True}, "leave out turntable"),
    ],
)
def test_a_bad_path_is_refused_before_the_first_step(tmp_path, old, new, options, message):
    (tmp_path / "fly.toml").write_text(TEXT.replace(old, new), encoding="utf-8")
    world = voxca.load("ball", 8, backend="cpu")
    with pytest.raises(VoxcaError, match=message):
        world.save(tmp_path / "a.gif", steps=5, camera=tmp_path / "fly.toml", **options)
    assert world.generation == 0
    assert [path.name for path in tmp_path.iterdir()] == ["fly.toml"]
