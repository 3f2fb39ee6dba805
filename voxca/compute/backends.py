"""Chooses and opens a back end. Each is opened once, and only when it is asked for."""

import functools
import pkgutil

from voxca.compute.device import Device
from voxca.core.errors import VoxcaError, unknown

BACKENDS = {
    "gl": "voxca.compute.gl:Gl",
    "opencl": "voxca.compute.opencl:OpenCl",
    "cpu": "voxca.compute.cpu:Cpu",
}


@functools.cache
def open_device(name: str) -> Device:
    """`auto` takes hardware GL 4.3, else an OpenCL GPU, else the CPU. Any other name is that or an error."""
    if name == "auto":
        return next(filter(None, map(_hardware, ("gl", "opencl"))), None) or open_device("cpu")
    if name not in BACKENDS:
        raise unknown("back end", name, ["auto", *BACKENDS])
    try:
        device_type = pkgutil.resolve_name(BACKENDS[name])
    except ImportError as error:
        raise VoxcaError(f"the {name} back end cannot start ({error}); reinstall voxca") from error
    return device_type()


def _hardware(name: str) -> Device | None:
    try:
        device = open_device(name)
    except VoxcaError:
        return None
    return device if device.hardware else None
