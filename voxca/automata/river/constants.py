"""Numbers that the CPU's kernels and the GPU's share."""

TOP_SPEED = 8.0
"""Cells a step along each axis. Faster water is slowed to this before its pressure is found."""
TRACE = 1e-12
"""Smaller amounts become zero, before they decay into subnormal numbers, which are slow."""
DIRECT_CELLS = 320
"""A level of the solver with no more unknowns than this is solved outright, by its inverse matrix."""

FOAM_LASTING = 0.988
"""The share of foam that is left after a step."""
FOAM_CURL, FOAM_GAIN = 0.12, 0.08
"""Water with more vorticity than this foams, and gains this share of the excess in a step."""
SPECK, SPECK_CHANCE = 0.8, 2e-4
"""The foam in a new speck, and the chance in a step that a square of four cells gets one."""

OVERLAYS = ("speed", "vorticity", "pressure")
SHOW_SPEED, SHOW_VORTICITY, SHOW_PRESSURE = range(len(OVERLAYS))
HALF_SPEED, HALF_VORTICITY, HALF_PRESSURE = 0.8, 0.08, 4.0
"""The values at which an overlay is half as bright as it can be."""
