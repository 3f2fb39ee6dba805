"""The twins of kernels/sandbox, which explains them. A function that both have has one name.

A GPU's thread looks at every cell of its line. The CPU looks at 16 at once, and skips the quiet levels.
"""

from voxca.automata.sandbox.cpu.blocks import blocks
from voxca.automata.sandbox.cpu.columns import columns
from voxca.automata.sandbox.cpu.look import draw_deep, draw_flat
from voxca.automata.sandbox.cpu.opening import find_footing, paint, plan, unpack
from voxca.automata.sandbox.cpu.rows import rows

__all__ = ["blocks", "columns", "draw_deep", "draw_flat", "find_footing", "paint", "plan", "rows", "unpack"]
