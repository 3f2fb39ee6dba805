"""How often the host acts, in generations."""

TURN = 4
"""From one of the host's turns to the next. A nursery that is due takes as many of its own."""
TENDING = 32
"""From one look at the weather, and at what holds things up, to the next."""
VISIT = 256
"""From one visit to a tree to the next. Each turn visits its share of them."""
