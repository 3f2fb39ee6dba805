"""What this machine can do, for `voxca info`."""

import platform
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from voxca.compute.backends import BACKENDS, open_device, passed_over
from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.resources import version


def findings() -> Iterator[tuple[str, str]]:
    yield "voxca", f"{version()}, Python {platform.python_version()} on {platform.system()}"
    for name in BACKENDS:
        yield name, _tried(partial(_device, name))
    auto = open_device("auto")
    reasons = [reason.partition(";")[0] for reason in takewhile(bool, map(passed_over, BACKENDS)) if reason]
    yield "auto", f"picks {auto.name}" + (f", since {', and '.join(reasons)}" if reasons else "")
    yield "pictures", _tried(_drawing)
    yield "video", _tried(_video)


def _tried(probe: Callable[[], str]) -> str:
    try:
        return probe()
    except VoxcaError as error:
        return f"missing: {error}"


def _device(name: str) -> str:
    device = open_device(name)
    software = "" if device.hardware or name == "cpu" else " (software)"
    return f"{device.description}{software}, {in_bytes(device.memory())} of memory"


def _drawing() -> str:
    try:
        from voxca.compute import context
    except ImportError as error:
        raise VoxcaError(f"{error}; run pip install moderngl") from None
    return f"drawn by {context.current().info['GL_RENDERER']}"


def _video() -> str:
    from voxca.formats.mp4 import Mp4Encoder

    Mp4Encoder.check_installed()
    return ".gif and .mp4"
