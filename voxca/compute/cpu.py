"""The `cpu` back end. Its state is NumPy arrays, and its code is compiled by `voxca.compute.jit`."""

import math
import os

from voxca.compute.device import Device
from voxca.compute.volume import HostVolume
from voxca.core.grid import Size, size_text


class Cpu(Device):
    name = "cpu"

    def __init__(self) -> None:
        self.description = f"numba on {os.cpu_count()} threads"

    def volume(self, size: Size) -> HostVolume:
        self.require(math.prod(size), f"a {size_text(size)} world")
        return HostVolume(size)
