"""Numbers that the CPU's kernels and the GPU's share."""

TOP_SPEED = 8.0
"""Cells a step along each axis. Faster water is slowed to this before its pressure is found."""
TRACE = 1e-12
"""Smaller amounts become zero, before they decay into subnormal numbers, which are slow."""

FOAM_LASTING = 0.988
"""The share of foam that is left after a step."""
FOAM_CURL = 0.12
"""Water that turns faster than this, in radians every two steps, foams."""
FOAM_GAIN = 0.08
SPECK = 0.8
"""The foam in a new speck, which is two cells square."""
SPECK_CHANCE = 2e-4

OVERLAYS = ("speed", "vorticity", "pressure")
SHOW_SPEED, SHOW_VORTICITY, SHOW_PRESSURE = range(len(OVERLAYS))
HALF_SPEED, HALF_VORTICITY, HALF_PRESSURE = 0.8, 0.08, 4.0
"""The values at which an overlay is half as bright as it can be."""
