"""Where things lie in the store's arrays. Kernels get every constant here as a define."""

from voxca.core import grid

PAGE_BYTES = grid.BRICK**3
PAGE_COST = PAGE_BYTES + 16
"""With its place in a free list, which must not fail to grow once the pages have."""
PAGE_ROWS = grid.BRICK**2
CONSTANT_PAGES = 256
"""Page v, below this, holds v in every cell. Uniform bricks share these, and so need no page of their own."""

# A slot is a row of entries, each two numbers. The first entry is the slot's brick, and whether it is stale.
# Then each layer has one: its page, and a code. With a code above 0 the page is *packed*: several layers
# share it, and a cell is (byte >> shift & mask) * scale. A code below 0 is minus a *spare* page, which the
# layer's next change is written to. So a busy layer takes turns between two pages, and they stay in order:
# under OpenGL, pages scattered through a large pool take twice as long to reach.
BACKGROUND_SLOT = 0
"""Shared by every brick that holds nothing but the background."""
FIRST_LAYER = 1
SHIFT_AT, MASK_AT, SCALE_AT = 0, 8, 16
"""The three bytes of a code."""

MAX_SWEEPS = 4
MAX_WRITTEN = 32
"""Layers that one sweep writes: a brick's mark has a bit for each."""
REGION = 1024
"""Bricks that share a flag, which says that one of them is marked."""
DIRECTIONS, HERE = 27, 13
"""A brick and its neighbours, x fastest."""
FACES = 6
"""Low and high along x, then y, then z."""

# A free list is a ring of page numbers after a header. Kernels take at the head and give back at the tail.
HEAD, TAIL, RING_MASK = range(3)
RING = 32

# The rest of the header of the pool's free list is the store's status.
SLOTS = 3  # in use
STALE = 4  # slots whose types are yet to be shown
JOBS = 5  # in the sweep under way
AWAKE = 6  # bricks with a job
NEXT_BRICK = 7  # that a thread of the CPU will take
FIRST_HEAD = 8  # the head as the sweep began
NO_ROOM = 9  # the sweep needs longer lists, more slots or a larger launch, and did nothing
NO_PAGES = 10  # the sweep ran out of pages, and its work was dropped
HALTED = 11  # an earlier sweep failed, so this one does nothing
DONE = 12  # sweeps ever finished
WOKE = 13  # the last sweep marked a brick
LAST_AWAKE = 14
LAST_JOBS = 15  # one for each sweep

DEFINES: dict[str, int | float | str] = {name: value for name, value in globals().items() if name.isupper()}
