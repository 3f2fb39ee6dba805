import subprocess
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

import voxca
from voxca.formats import registry
from voxca.formats.video import Recorder


def record(name):
    recorder = Recorder(registry.output(name))
    recorder.add(np.zeros((16, 16, 3), np.uint8))
    return recorder.finish()


def test_an_mp4_states_its_colour_space():
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", str(record("a.mp4"))]
    assert "bt709/bt709/iec61966-2-1" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_video_whose_target_is_open_in_a_player_is_kept_under_another_name(monkeypatch):
    def replace_as_windows_does(source, target, replace=Path.replace):
        if Path(target).name == "a.gif":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    Path("a.gif").write_bytes(b"earlier")
    monkeypatch.setattr(Path, "replace", replace_as_windows_does)
    with pytest.warns(voxca.VoxcaWarning, match="a.gif: .*a-2.gif"):
        written = record("a.gif")
    assert written.name == "a-2.gif" and written.read_bytes().startswith(b"GIF89a")
    assert Path("a.gif").read_bytes() == b"earlier"
