"""The real window, under real key and mouse events."""

import math
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import voxca
from tests.app.desktop import PATIENCE, App, virtual_screen

SMALL = (700, 560)
"""Software drawing costs by the pixel."""
MIDDLE = (520, 280)
"""Of the picture, in a small window."""


@pytest.fixture(scope="module")
def display():
    with virtual_screen() as name:
        yield name


def shrink_and_pause(app):
    app.xdotool("windowsize", app.window, *SMALL, "key", "space")
    app.wait(lambda now: now.paused and now.window == list(SMALL))
    return app.settle()


def test_growing_flying_and_the_panel(display, tmp_path):
    with App(display, tmp_path, "oak", "--size", "48", "--backend", "gl", "--dispatch", "per-type") as app:
        assert app.now.window == [1280, 720] and not app.now.paused
        start = shrink_and_pause(app)
        assert app.key("period").generation == start.generation + 1

        app.xdotool("keydown", "w")
        app.wait(lambda now: math.dist(now.camera["position"], start.camera["position"]) > 3)
        stopped = app.send("keyup", "w").camera
        assert app.settle().camera == stopped
        assert app.drag(3, MIDDLE, (560, 280)).camera["yaw"] % 360 > stopped["yaw"] % 360
        assert app.send("mousedown", 3, "click", 4, "mouseup", 3).speed > start.speed
        framed = app.key("f").camera
        assert framed["yaw"] == start.camera["yaw"]

        app.click("World")
        app.click("Seed")
        typed = app.enter("wasd r")
        assert typed.camera == framed and typed.paused and "not a seed" in typed.messages[-1]
        app.click("Size")
        assert "smaller size" in app.enter("30000").messages[-1]
        assert app.now.generation == typed.generation
        app.click("Seed")
        assert (app.enter("42").seed, app.now.generation) == (42, 0)

        app.key("Escape")
        plain = app.screen()
        assert app.key("F1").help and np.abs(app.screen() - plain.astype(int)).mean() > 10
        assert app.key("F1", "Tab").renderer == "mesh"
        app.click("View")
        assert app.click("z").view["cutaway"]["axis"] == "z"
        assert app.click("Heat map").dialog and not app.key("Escape").dialog
        app.click("Heat map")
        assert app.click("bark").overlay == "bark"
        app.click("Rule")
        app.click("Files")
        app.key("F12")
        assert Image.open(next(tmp_path.glob("voxca-oak-*.png"))).size == (SMALL[0] - 340, SMALL[1])
        assert app.key("F11").window == [1400, 900]
        app.xdotool("key", "ctrl+q")
        assert app.process.wait(PATIENCE) == 0 and "Traceback" not in app.log


def test_painting_saving_and_recovering_on_opengl_3(display, tmp_path):
    arguments, old_gl = ("life", "--size", "36x56", "--backend", "cpu"), {"MESA_GL_VERSION_OVERRIDE": "3.3"}
    with App(display, tmp_path, *arguments, **old_gl) as app:
        shrink_and_pause(app)
        app.click("Clear")
        empty = app.screen()
        assert app.drag(1, (445, 275), (595, 275)).undos == 2
        assert app.send("mousemove", 1000, 700).target is None
        assert np.abs(app.screen()[275, 450:590] - empty[275, 450:590].astype(int)).max(axis=1).min() > 50
        app.key("ctrl+z")
        assert np.array_equal(app.screen()[275, 450:590], empty[275, 450:590])
        app.key("ctrl+y")
        app.click("Engine")
        assert "OpenGL 4.3" in app.click("gl").messages[-1] and app.key("Escape").backend == "cpu"

        assert app.key("ctrl+q").dialog
        assert not app.click("Cancel").dialog
        app.key("ctrl+s")
        assert not app.enter("line").unsaved
        assert voxca.load(tmp_path / "line.voxca", backend="gl").totals()["alive"] == 16

        app.click("Preset")
        assert app.enter("B36/S23").settings["rule"] == "B36/S23"
        app.key("ctrl+o")
        app.click("line.voxca")
        assert app.click("Open").name == "line.voxca"
        app.click("Rule")
        app.click("dead")
        app.wait(lambda _: list(tmp_path.glob("voxca/autosave/*.voxca")))
        app.process.send_signal(signal.SIGKILL)
        assert "Traceback" not in app.log

    with App(display, tmp_path, *arguments, **old_gl) as app:
        recovered = app.click("Recover")
        assert recovered.unsaved and recovered.settings["edges"] == "dead"


def test_a_world_that_cannot_open_ends_the_command_with_one_line(display, tmp_path):
    app = App(display, tmp_path, "life-445", "--size", "30000", "--backend", "gl")
    assert app.process.wait(PATIENCE) == 2
    assert len(app.log.splitlines()) == 1 and "smaller size" in app.log


def test_every_branch_that_only_a_gpu_takes(display, tmp_path):
    gpu = {"force_gl_renderer": "A GPU", "MESA_EXTENSION_OVERRIDE": "+GL_NVX_gpu_memory_info"}
    with App(display, tmp_path, "life-445", "--size", "16", PROBE_FAKE_MEMORY="1", **gpu) as app:
        app.xdotool("windowsize", app.window, 480, 320)
        assert app.key("space").backend == "gl"
        app.click("Size")
        assert "has 137.4 GB" in app.enter("30000").messages[-1]
        app.key("Escape", "F12")
        app.click("Engine")
        assert app.click("cpu").backend == "cpu"
        app.key("Escape")
        assert {app.key("period", "Tab").renderer for _ in app.now.renderers} == set(app.now.renderers)
        assert [message[:5] for message in app.now.messages] in ([], ["Saved"])
        assert list(tmp_path.glob("voxca-*.png")) and "Traceback" not in app.log


def test_wayland_with_no_xwayland_is_named_as_the_cause():
    environment = os.environ | {"DISPLAY": "", "WAYLAND_DISPLAY": "absent"}
    command = [sys.executable, "-m", "voxca", "life"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 2 and "needs XWayland" in result.stderr
