"""The 32-bit word that holds a cell, and the constants that numba and the kernels share.

A cell is *open* (air, with a mass each of water and oil) or *whole* (one grain, drop or puff of any other
material). A whole cell is negative, and carries all that moving it needs, so that moving reads no table.
"""

# Both sorts of cell
WHOLE = -(1 << 31)
SUPPORTED = 1 << 30  # it rests on a solid, through powder and liquid alone

# Open cells. Water is the lowest bits.
MASS_MASK = (1 << 13) - 1
OIL_SHIFT = 13
MASSES = (1 << 26) - 1
FLOW_SHIFT = 26
FLOW_MASK = 7 << FLOW_SHIFT
FLOW_X = 4 << FLOW_SHIFT
FLOW_Z = 6 << FLOW_SHIFT
FLOW_BACK = 1 << FLOW_SHIFT  # with FLOW_X or FLOW_Z: towards lower coordinates
AFLOAT = 1 << 29  # its oil has no water above it

# Whole cells. The lowest bits count the liquid that the cell came from, so that steam gives back as much.
AMOUNT_MASK = (1 << 9) - 1
AMOUNT_UNIT = 4
AGE_SHIFT = 9
AGE_MASK = 7 << AGE_SHIFT
KIND_SHIFT = 12
KIND_MASK = 127
RANK_SHIFT = 19
RANK_MASK = 63
PHASE_SHIFT = 25
PHASE_MASK = 3
TUMBLING = 1 << 27  # it has slid off a slope, and flies outwards: so an avalanche is many grains thick
HEADING = 1 << 28  # it runs or tumbles towards lower coordinates
LIVELY = 1 << 29  # it ages or reacts

SOLID, POWDER, LIQUID, GAS, OPEN = range(5)

# A kind is a material's index, or EMBER plus that while it burns. Air cannot burn: that is the wall.
AIR, STONE, SAND, WATER, OIL = range(5)
EMBER = 64
WALL = EMBER + AIR
KINDS = 2 * EMBER

# Ranks put materials in order of density.
AIR_RANK, OIL_RANK, WATER_RANK = 15, 31, 47

# Mass. Pressure is in the same unit: the mass that weighs on a cell's floor, or 0 if that is unknown.
FULL = 2048
HALF = FULL // 2
DROPLET = FULL // 4  # less oil than this is not a bubble of its own
FILM = FULL // 32  # less does not wet dry ground
CURRENT = FULL // 32  # mass through a face in a step, from which liquid counts as flowing
MASS_SLACK = 4  # smaller differences are left alone, so that liquid comes to rest
PRESSURE_SLACK = FULL // 16
MAX_PRESSURE = (1 << 24) - 1
SQUEEZE_SHIFT = 13  # a cell holds its pressure >> this more than FULL
PUSH_SHIFT = 7  # a difference in pressure moves this shift of itself in mass
REACH = 6  # dry cells that water wets in a step

# One thread owns each segment of a line. The cuts repeat after PERIOD steps, and dice decide only what has
# already counted as a stir. So a tile that has not stirred for PERIOD steps is at rest, and may be skipped.
SEGMENT = 64
PERIOD = 32
SHEAF = 32  # neighbouring columns that are cut alike, so that their threads read the same rows
TILE = SEGMENT

# Where each part of the material table starts.
FRESH = 0  # [kind]: a new, full cell
AGEING = KINDS  # [kind]: chance in CERTAIN of growing older in a pass
REMAINS = 2 * KINDS  # [kind]: what it leaves at the end of its life
PAIRS = 3 * KINDS  # [kind, kind]: where the outcomes of their meeting start, and FEEDS_ bits
OUTCOMES = PAIRS + KINDS * KINDS  # threshold << 14 | kind << 7 | kind; a zero ends each list
FEEDS_FIRST = 1 << 29
FEEDS_SECOND = 1 << 30
CERTAIN = 1 << 16

# Palette entries after the kinds.
WATER_FILM = KINDS
OIL_FILM = KINDS + 1

DEFINES: dict[str, int | float | str] = {n: f"({value})" for n, value in globals().items() if n.isupper()}
DEFINES["WHOLE"] = "(1 << 31)"
