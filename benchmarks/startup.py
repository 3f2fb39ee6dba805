"""From starting the program to its first frame, against a bare moderngl-window and imgui program."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.harness import Row, can_choose_cores, on_cores
from voxca.compute.device import Device

# Each prints the clock at its first frames. The bare program uses imgui-bundle's own renderer.
_BARE = """
import time
from imgui_bundle import imgui
from moderngl_window.context.glfw import Window

window = Window(title="bare", gl_version=(3, 3), size=(1280, 720))
imgui.create_context()
imgui.get_io().set_ini_filename(None)
imgui.get_io().display_size = imgui.ImVec2(*window.size)
imgui.backends.opengl3_init("#version 330")
imgui.backends.opengl3_new_frame()
imgui.new_frame()
imgui.get_background_draw_list().add_text((10, 10), 0xFFFFFFFF, "bare")
imgui.render()
window.clear()
imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
window.swap_buffers()
print(time.time())
"""

# It joins in only once the window is open, so that the imports keep their order.
_VOXCA = """
import os, time
from voxca import cli
from voxca.app.input.window import Window

def show(window, show=Window.show):
    show(window)
    from voxca.app.application import Application

    def timed(application, seconds, frame=Application.frame, marks={}):
        frame(application, seconds)
        status = application.state.session.status
        for mark in range(1 + bool(status) + bool(status and status.generation)):
            marks.setdefault(mark, time.time())
        if len(marks) == 3:
            print(*marks.values(), flush=True)
            os._exit(0)

    Application.frame = timed

Window.show = show
cli.main()
"""
_MARKS = ("the first frame", "the first frame with the tree in it", "a growing tree")
_CACHES = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH")

_TIMER = "import subprocess, sys, time; print(time.time(), flush=True); subprocess.check_call(sys.argv[1:])"


def with_display(*command: str) -> list[str] | None:
    """The command, under a virtual display if there is no other. None if there can be neither."""
    if sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
        return list(command)
    launcher = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x900x24"]
    return [*launcher, *command] if shutil.which("xvfb-run") else None


def _seconds(launcher: list[str], scratch: str, program: str, *arguments: str, **more: str) -> list[float]:
    # Both programs get cached bytecode, as an install gives them, and no recovery is on offer.
    settings = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch, "XDG_STATE_HOME": scratch}
    command = [*launcher, sys.executable, "-c", _TIMER, sys.executable, "-c", program, *arguments]
    start, *marks = map(float, subprocess.check_output(command, env=os.environ | settings | more).split())
    return [mark - start for mark in marks]


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    if (launcher := with_display()) is None:
        return
    with tempfile.TemporaryDirectory() as scratch:
        for device in devices:
            _, *rounds = (  # the first only fills the caches
                _seconds(launcher, scratch, _BARE)
                + _seconds(launcher, scratch, _VOXCA, "--backend", device.name)
                for _ in range(4 if quick else 8)
            )
            bare, *ours = map(statistics.median, zip(*rounds, strict=True))
            for work, seconds in zip(_MARKS, ours, strict=True):
                note = f"{seconds:.2f} s; a bare window takes {bare:.2f} s"
                yield Row(f"start to {work}", device.name, seconds / bare, "x", note)
        yield _cold_start(launcher, scratch, "")
        if can_choose_cores():
            with on_cores(1):
                row = _cold_start(launcher, scratch, ", on one core")
            yield row


def _cold_start(launcher: list[str], scratch: str, how: str) -> Row:
    later = statistics.median([_seconds(launcher, scratch, _VOXCA)[-1] for _ in range(4)][1:])
    with tempfile.TemporaryDirectory() as empty:
        *_, first = _seconds(launcher, scratch, _VOXCA, **dict.fromkeys(_CACHES, empty))
    note = f"{first:.2f} s against {later:.2f} s"
    return Row(f"start to a growing tree, with no compiled code{how}", "auto", first / later, "x", note)
