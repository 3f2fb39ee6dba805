"""The part that a cell plays in holding others up."""

EMPTY = 0  # bears no weight
GROUND = 1  # a solid that never falls
FRAME = 2  # a solid that can fall, and holds whatever it touches
HEAP = 3  # a powder, which bears only from below
