"""The twins of kernels/growth."""

from voxca.automata.growth.cpu.showing import show
from voxca.automata.growth.cpu.summing import step

__all__ = ["show", "step"]
