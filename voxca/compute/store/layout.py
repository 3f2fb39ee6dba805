"""Where things lie in the store's arrays. Kernels get every constant here as a define."""

from voxca.core.grid import BRICK

PAGE_BYTES = BRICK**3
PAGE_WORDS = PAGE_BYTES // 4
PAGE_ROWS = BRICK**2
CONSTANT_PAGES = 256
"""Page v, below this, holds v in every cell. Uniform bricks share these, and so need no page of their own."""

# A free list is a ring of page numbers after a header. Kernels take at the head and give back at the tail.
HEAD, TAIL, RING_MASK = range(3)
RING = 16

DEFINES: dict[str, int | float | str] = {name: value for name, value in globals().items() if name.isupper()}
del DEFINES["BRICK"]
