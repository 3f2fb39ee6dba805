"""H.264 video, piped to ffmpeg."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.formats.video import Encoder

# Players need even sides and 4:2:0, and guess the colour space unless it is stated.
_ENCODING = (
    "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,"
    "setparams=color_primaries=bt709:color_trc=iec61966-2-1 "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "
    "-c:v libx264 -crf 18 -preset veryfast -movflags +faststart -f mp4"
)


def _ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return imageio_ffmpeg.get_ffmpeg_exe()
    except (ImportError, RuntimeError):
        raise VoxcaError("MP4 needs ffmpeg; run pip install imageio-ffmpeg, or write a .gif") from None


class Mp4Encoder(Encoder):
    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        source = f"-v error -y -f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # In a group of its own ffmpeg does not hear Ctrl+C, so an interrupted run can still finish its video.
        self._process = subprocess.Popen(
            [_ffmpeg(), *source.split(), *_ENCODING.split(), str(path)],
            stdin=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin is not None
        self._pipe = self._process.stdin

    @classmethod
    def check_installed(cls) -> None:
        _ffmpeg()

    def add(self, frame: Array) -> None:
        try:
            self._pipe.write(frame.data)
        except OSError:
            raise self._failure() from None

    def finish(self) -> None:
        self._process.communicate()
        # A full disk at the very end is only logged: the status stays 0.
        if self._process.returncode or self._log.seek(0, 2):
            raise self._failure()

    def abort(self) -> None:
        self._process.kill()
        self._process.wait()
        self._log.close()
        with suppress(OSError):
            self._pipe.close()

    def _failure(self) -> VoxcaError:
        status = self._process.wait()
        self._log.seek(0)
        cause = self._log.readline().decode(errors="replace").strip() or f"status {status}"
        return VoxcaError(f"ffmpeg failed ({cause}); check that the disk has room")
