import errno
import os
import re
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import voxca
from tests.files.worlds import listing, model, scatter
from voxca import cli, run
from voxca.formats import registry


@contextmanager
def full_disk():
    """The kernel fails any write past a file's first few bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("suffix", [".voxca", ".vox", ".npy", ".toml", ".glb", ".png", ".gif", ".mp4"])
def test_a_full_disk_leaves_the_earlier_file_whole(suffix):
    world, path = model(scatter((9, 9, 9))), Path(f"a{suffix}")
    options = {} if registry.WRITERS[suffix].kind == "data" else {"size": (32, 32)}
    world.save(path, **options)
    earlier = path.read_bytes()
    with pytest.raises(voxca.VoxcaError, match=rf"^a\{suffix}: (File too large|ffmpeg failed)"), full_disk():
        world.save(path, **options)
    assert (path.read_bytes(), listing()) == (earlier, [path.name])


def test_an_unwritable_folder_leaves_the_earlier_file_whole(monkeypatch):
    def denied(*_, **__):  # permissions would not stop a test that runs as root
        raise PermissionError(errno.EACCES, "Permission denied")

    Path("a.vox").write_text("earlier")
    monkeypatch.setattr(Path, "touch", denied)
    with pytest.raises(voxca.VoxcaError, match=r"^a\.vox: Permission denied"):
        model(scatter((3, 3, 3))).save("a.vox")
    assert Path("a.vox").read_text() == "earlier"


def test_a_kill_in_mid_save_leaves_the_earlier_file_whole():
    model(scatter((9, 9, 9))).save("a.voxca")
    earlier = Path("a.voxca").read_bytes()
    script = """
import os, signal, numpy, voxca
world = voxca.load("a.voxca", backend="cpu")
numpy.lib.format.write_array_header_1_0 = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
world.save("a.voxca")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert Path("a.voxca").read_bytes() == earlier


def test_a_save_keeps_a_link_and_the_permissions():
    Path("real.npy").touch(0o600)
    Path("link.npy").symlink_to("real.npy")
    model(np.ones((1, 1, 1), np.uint8)).save("link.npy")
    assert Path("link.npy").is_symlink()
    assert (np.load("real.npy").item(), Path("real.npy").stat().st_mode & 0o777) == (1, 0o600)


def test_ctrl_c_keeps_the_world_and_the_video_and_replaces_nothing():
    for name in ("a.voxca", "a.gif"):
        Path(name).write_text("earlier")
    flags = "--size 24x16 --backend cpu --steps 100000000 --every 1000 --resolution 32x32"
    command = [sys.executable, "-m", "voxca", "run", "life", *flags.split()]
    command += ["-oa.voxca", "-oa.gif", "-oa.mp4", "-oa{}.npy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        while not Path("a1.npy").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        said, _ = process.communicate()
    assert process.returncode == 130
    kept = voxca.load(re.search(r"kept in (.+)", said)[1], backend="cpu")
    twin = voxca.load("life", (24, 16), backend="cpu")
    twin.step(kept.generation)
    assert kept.generation >= 1000
    assert np.array_equal(kept.types(), twin.types())
    assert Path("a.voxca").read_text() == Path("a.gif").read_text() == "earlier"
    assert Image.open("a-partial.gif").n_frames >= 2
    assert b"moov" in Path("a-partial.mp4").read_bytes()


def test_a_long_run_whose_output_fails_keeps_its_world(monkeypatch, capsys):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(run, "_WORTH_KEEPING", 0)
    monkeypatch.setattr("voxca.formats.exports.vox", fail)
    arguments = "run life --size 16 --backend cpu --steps 9 --out a.vox --out b.npy"
    assert cli.main(arguments.split()) == 2
    assert "kept in life-gen9.voxca" in capsys.readouterr().err
    assert np.array_equal(voxca.load("life-gen9.voxca", backend="cpu").types(), np.load("b.npy"))


def test_the_hint_to_go_on_is_quoted_as_windows_needs(monkeypatch, capsys):
    world = voxca.load("life", 8, backend="cpu")
    monkeypatch.setattr(run.sys, "platform", "win32")
    run._say_kept(world, Path("my trees/a.voxca"), 5)
    assert 'voxca run "my trees/a.voxca" --steps 5' in capsys.readouterr().out
