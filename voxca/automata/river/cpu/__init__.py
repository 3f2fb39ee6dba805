"""The twins of kernels/river. An item is a row of the grid, counted from inside the padding."""

from voxca.automata.river.cpu.solver import coarsen, descend, direct, measure, refine
from voxca.automata.river.cpu.stencils import correct, diffuse, diverge, draw_water
from voxca.automata.river.cpu.transport import advect, carry

__all__ = [
    "advect",
    "carry",
    "coarsen",
    "correct",
    "descend",
    "diffuse",
    "direct",
    "diverge",
    "draw_water",
    "measure",
    "refine",
]
