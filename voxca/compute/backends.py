"""Chooses and opens a back end. Each is opened once, and only when it is asked for."""

import functools
import pkgutil
import threading
import warnings

from voxca.compute.device import Device
from voxca.core.errors import DriverError, VoxcaError, VoxcaWarning, unknown

BACKENDS = {
    "gl": "voxca.compute.gl:Gl",
    "opencl": "voxca.compute.opencl:OpenCl",
    "cpu": "voxca.compute.cpu:Cpu",
}
"""In the order that `auto` tries them."""

_opening = threading.Lock()


def open_device(name: str) -> Device:
    """`auto` takes hardware GL 4.3, else an OpenCL GPU, else the CPU. Any other name is that or an error."""
    if not isinstance(name, str) or name not in ("auto", *BACKENDS):
        raise unknown("back end", name, ["auto", *BACKENDS])
    if name == "auto":
        return _first_suitable(*BACKENDS)
    with _opening:
        return _open(name)


def fall_back(device: Device, refusal: DriverError) -> Device:
    """The back end that `auto` goes on to when a driver has refused a world. It warns of the change."""
    names = list(BACKENDS)
    if not (later := names[names.index(device.name) + 1 :]):
        raise refusal
    successor = _first_suitable(*later)
    warnings.warn(f"using {successor.name}, since {refusal}", VoxcaWarning, stacklevel=3)
    return successor


def passed_over(name: str) -> str | None:
    """Why `auto` does not take a back end, or None if it would."""
    try:
        device = open_device(name)
    except VoxcaError as error:
        return str(error)
    return None if device.hardware or name == "cpu" else f"{name} has only a software driver"


@functools.cache
def _first_suitable(*names: str) -> Device:
    return open_device(next((name for name in names if not passed_over(name)), "cpu"))


@functools.cache
def _open(name: str) -> Device:
    try:
        device_type = pkgutil.resolve_name(BACKENDS[name])
    except ImportError as error:
        raise VoxcaError(f"the {name} back end cannot start ({error}); reinstall voxca") from error
    return device_type()
