import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxca
from voxca import VoxcaError
from voxca.core.grid import Box
from voxca.render.camera import Camera, MapCamera, corners, vector
from voxca.render.options import parse_options

SIZE = (96, 64)


@pytest.fixture(scope="module")
def world():
    """A small tower in one corner of a larger world."""
    world, cells = voxca.load("ball", 64, backend="gl"), np.zeros((64, 64, 64), np.uint8)
    cells[4:10, :20, 50:60] = 7
    world.set_types(cells)
    return world


def cover(world, **options):
    return world.render(SIZE, transparent=True, **options)[..., 3] > 0


def test_a_picture_frames_what_is_there(world):
    picture = world.render(SIZE)
    assert (picture.shape, picture.dtype) == ((64, 96, 3), np.uint8)
    rows, columns = np.nonzero(cover(world))
    assert 0 < rows.min() < 8
    assert 55 < rows.max() < 63
    assert abs(columns.min() + columns.max() - 95) <= 3


def test_options_move_the_camera(world):
    whole = cover(world).sum()
    assert cover(world, zoom=0.5).sum() == pytest.approx(whole / 4, rel=0.15)
    assert cover(world, frame=Box((0, 0, 0), (64, 64, 64))).sum() < whole / 5
    assert cover(world, cutaway="y=0.15").sum() == pytest.approx(whole / 2, rel=0.25)
    front = cover(world, yaw=0, pitch=0, distance=100, fov=20)
    assert np.array_equal(front, cover(world, position=(55, 10, 107), target=(55, 10, 7), fov=20))
    assert not cover(world, position=(55, 10, 107), target=(55, 10, 200)).any()


def test_an_empty_world_is_ground_and_sky():
    world = voxca.load("ball", 9, backend="gl")
    world.set_types(np.zeros((9, 9, 9)))
    assert not cover(world).any()
    assert world.render((1, 1)).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"yaww": 3}, "did you mean 'yaw'"),
        ({"pitch": 120}, "pitch cannot be 120: .* 90"),
        ({"yaw": float("nan")}, "yaw cannot be nan"),
        ({"zoom": 0}, "zoom cannot be 0"),
        ({"samples": 0}, "samples cannot be 0"),
        ({"sun": (3,)}, "sun .* more numbers"),
        ({"view": "costs"}, "'cost'"),
        ({"cutaway": "w"}, "cutaway cannot be 'w': give an axis"),
        ({"cutaway": ("x", 40)}, "from 0 to 1"),
        ({"position": (1, 2, 3), "yaw": 4}, "position and yaw"),
        ({"position": (1, 2, 3), "target": (1, 2, 3)}, "same point"),
        ({"size": (0, 10)}, "from 1 to 16384"),
        ({"size": 640}, r"\(width, height\)"),
        ({"renderer": "raymarh"}, "did you mean 'raymarch'"),
        ({"renderer": "slice"}, "flat worlds"),
    ],
)
def test_a_bad_option_is_named(world, options, message):
    with pytest.raises(VoxcaError, match=message):
        world.render(**options)


def test_a_picture_too_large_for_memory_is_refused_and_the_next_is_drawn(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
        with pytest.raises(VoxcaError, match=r"9000x9000 picture needs 6\.5 GB, and there is 1\.0 GB"):
            world.render((9000, 9000))
    assert cover(world).any()


sides = st.integers(1, 2000)


@given(st.tuples(sides, sides, sides), st.floats(-360, 360), st.floats(-90, 90), st.booleans(), sides)
def test_framing_keeps_every_corner_in_the_picture(high, yaw, pitch, turntable, width):
    box, size = Box((0, 0, 0), high), (width, 500)
    options = parse_options({"yaw": yaw, "pitch": pitch, "turntable": turntable})
    for camera in (Camera.framing(box, width / 500, yaw, pitch), options.camera(box, size)):
        pixels = np.array([camera.project(vector(corner), size) for corner in corners(box)])
        assert (pixels > -1e-3).all()
        assert (pixels < np.add(size, 1e-3)).all()


def test_a_turntable_keeps_its_distance():
    box = Box((0, 0, 0), (100, 30, 20))
    cameras = [parse_options({"yaw": yaw, "turntable": True}).camera(box, SIZE) for yaw in (0, 33, 90)]
    assert np.ptp([np.linalg.norm(np.subtract(each.position, (50, 15, 10))) for each in cameras]) < 1e-6


@pytest.mark.parametrize(("plane", "top_left"), [("xy", (0, 19, 0)), ("xz", (0, 0, 0))])
def test_a_map_has_y_up_or_z_down(plane, top_left):
    camera = MapCamera.framing(Box((0, 0, 0), (30, 20, 20)), (90, 60), plane)
    assert camera.cell((1, 1), (90, 60)) == top_left
    assert camera.pixel(camera.point((17, 41), (90, 60)), (90, 60)) == pytest.approx((17, 41))


def test_cameras_and_options_need_no_gl():
    code = "import sys, voxca.render.still, voxca.render.settings; sys.exit('moderngl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


def test_an_orthographic_picture_has_parallel_sides_and_one_scale_on_a_turntable(world):
    front = cover(world, orthographic=True, yaw=0, pitch=0)
    assert len(set(front.sum(axis=1)) - {0}) == 1
    assert front.any(axis=1).sum() == pytest.approx(2 * front.any(axis=0).sum(), abs=2)
    turned = [cover(world, orthographic=True, turntable=True, yaw=yaw, pitch=0) for yaw in (0, 40, 90)]
    assert len({tuple(each.any(axis=1)) for each in turned}) == 1
    assert np.array_equal(front, cover(world, orthographic=True, yaw=0, pitch=0, renderer="mesh"))
