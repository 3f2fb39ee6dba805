import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import voxca
import voxca.app
from tests.files.worlds import listing, model, scatter
from voxca import cli, terminal
from voxca.core import activity


@pytest.fixture
def command(capsys):
    def run(line):
        return cli.main(shlex.split(line)), *capsys.readouterr()

    return run


def test_run_writes_every_output_and_says_which_back_end(command):
    status, said, errors = command("run B3/S23 --size 30x20 --seed 4 --steps 6 --out a.npy --out b.VOXCA")
    assert (status, errors) == (0, "")
    world = voxca.load("B3/S23", (30, 20), 4)
    world.step(6)
    assert f"on {world.backend} (" in said
    assert str(Path("a.npy").absolute()) in said
    assert np.array_equal(np.load("a.npy"), world.types())
    assert voxca.load("b.VOXCA").generation == 6


def test_steps_default_to_what_the_scene_still_needs(command):
    command("run life --size 16 --backend cpu --steps 5 --out a.voxca")
    command("run a.voxca --backend cpu --out b.voxca")
    assert voxca.load("b.voxca").generation == voxca.sources.read("life").scene.steps


def test_camera_flags_are_the_options_of_render(command):
    world = model(scatter((8, 8, 8)))
    world.save("a.vox")
    flags = "--resolution 40x30 --yaw -70 --pitch 50 --zoom 2 --fov 30 --target 4,2,4 --sun=-10,60"
    assert command(f"run a.vox {flags} --no-shadows --samples 2 --cutaway=-x --out a.png")[0] == 0
    camera = {"yaw": -70, "pitch": 50, "zoom": 2, "fov": 30, "target": (4, 2, 4)}
    expected = world.render((40, 30), sun=(-10, 60), shadows=False, samples=2, cutaway="-x", **camera)
    assert np.array_equal(Image.open("a.png"), expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu life", "did you mean 'run'"),
        ("run", "Missing argument"),
        ("run lief", "did you mean 'life'"),
        ("run life --stpes 3", "--steps"),
        ("run life --steps many", "--steps"),
        ("run life --steps -1", "steps must be"),
        ("run life --size 3x", "--size cannot be '3x'"),
        ("run life --size 30000x30000x30000", "needs"),
        ("run life --backend cuda", "unknown back end"),
        ("run life --dispatch fused", "unknown life dispatch"),
        ("run life --resolution 800 --out a.png", "--resolution"),
        ("run life --position 1,2 --out a.png", "--position"),
        ("run life --renderer mseh --out a.png", "did you mean 'mesh'"),
        ("run life --renderer mseh --out a.npy", "did you mean 'mesh'"),
        ("run life --out a.pgn", "did you mean '.png'"),
        ("run life --out a.dat", "writes only"),
        ("run life --out missing/a.png", "no folder"),
        ("run life --out folder.png", "not a file"),
        ("run life --out a.npy --out a.txt", "cannot hold a life rule"),
        (f"run life --out {'a' * 300}.png", "too long"),
    ],
    ids=range(20),
)
def test_a_mistake_is_one_line_before_any_step(command, monkeypatch, line, message):
    Path("folder.png").mkdir()
    monkeypatch.delattr(voxca.World, "step")
    status, _, errors = command(line)
    assert (status, errors.count("\n"), listing()) == (2, 1, ["folder.png"])
    assert message in errors


def test_a_warning_is_one_line(command):
    model(np.ones((4, 4, 4), np.uint8)).save("a.vox")
    status, _, errors = command("run a.vox --size 2 --out a.npy")
    assert (status, errors) == (
        0,
        "voxca: warning: a.vox: the stored world is 4x4x4, and was clipped to 2x2x2\n",
    )


def test_presets_lists_each_under_its_kind_with_a_line(command):
    groups = {}
    for heading, *lines in map(str.splitlines, command("presets")[1].split("\n\n")):
        groups[heading] = dict(line.split(maxsplit=1) for line in lines)
    assert sorted(name for group in groups.values() for name in group) == voxca.presets()
    kinds = {name: heading for heading, group in groups.items() for name in group}
    assert [kinds[name] for name in ("oak", "maple", "volcano", "life-445", "forest")] == [
        *("Trees", "Trees", "Sandboxes", "Life", "Others")
    ]


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("", ("live-oak", None, None, "auto", "auto", None)),
        ("4/4/5/M --size 64", ("4/4/5/M", 64, None, "auto", "auto", None)),
        ("--seed 3 life --size 8X9 --backend gl --renderer mesh", ("life", (8, 9), 3, "gl", "auto", "mesh")),
    ],
)
def test_with_a_display_the_window_opens(command, monkeypatch, line, arguments):
    calls = []
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setattr(voxca.app, "main", SimpleNamespace(run=lambda *a: calls.append(a)), raising=False)
    assert command(line)[0] == 0
    assert [call[:6] for call in calls] == [arguments]


def test_with_no_display_it_draws_a_picture_and_overwrites_nothing(command, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    Path("life.png").write_text("earlier")
    status, said, _ = command("life --size 16x9")
    assert (status, Path("life.png").read_text()) == (0, "earlier")
    assert Image.open(said.split()[-1]).size == (1280, 720)


def test_a_terminal_shows_a_compile(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with terminal.progress("Loading") as bar, activity.compiling("a kernel"):
        bar.refresh()
    assert "Compiling a kernel" in capsys.readouterr().err


def test_mp4_without_ffmpeg_says_how_to_get_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert "pip install imageio-ffmpeg" in command("run life --out a.mp4")[2]
    assert "pip install imageio-ffmpeg" in command("info")[1]


def test_with_no_gl_and_no_opencl_the_rest_still_works(folder):
    def bare(line):
        drivers = {"__EGL_VENDOR_LIBRARY_DIRS": str(folder), "OCL_ICD_VENDORS": str(folder)}
        words = [sys.executable, "-m", "voxca", *line.split()]
        return subprocess.run(words, env=os.environ | drivers, capture_output=True, text=True)

    found = dict(line.split(maxsplit=1) for line in bare("info").stdout.splitlines())
    assert all("apt install" in found[name] for name in ("gl", "opencl", "pictures"))
    assert found["auto"].startswith("picks cpu")
    assert bare("run life --size 16 --steps 3 -oa.voxca -oa.vox -oa.glb -oa.npy -oa.rle").returncode == 0
    assert len(listing()) == 5
    refused = bare("run life --size 16 --steps 2000000000 --out a.png")
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "apt install" in refused.stderr


def test_the_command_starts_no_compiler_and_opens_no_context():
    script = "import sys, voxca.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "voxca.cli" in loaded
    assert not {"numba", "pyopencl", "moderngl", "PIL", "rich", "imgui_bundle"} & set(loaded)
