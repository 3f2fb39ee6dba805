"""The four 32-bit words that hold a cell, and the constants that numba and the kernels share."""

# A page holds one 16x16 slice of a brick: each of the four words, for all of its cells in turn.
SLICE = 256
MATTER = 0  # the bits below
DRIFT = SLICE  # velocity along x in the low half, and along z in the high half
HEAT = 2 * SLICE  # velocity along y in the low half; temperature, above that of the air, in the high half
LOAD = 3 * SLICE  # pressure, SEALED and STAGNATION, which belong to the place and do not move
WORDS = 4

# The matter word. A kind is a material's index, and a state is a kind that burns or does not.
BURNING = 1
KIND_SHIFT = 1
KIND_BITS = 255 << KIND_SHIFT
STATE_BITS = KIND_BITS | BURNING
STATES = STATE_BITS + 1
MASS_SHIFT = 9
MAX_MASS = (1 << 13) - 1
AGE_SHIFT = 22
MAX_AGE = 7
PHASE_BITS = 3 << 25
GAS, LIQUID, POWDER, SOLID = (phase << 25 for phase in range(4))
LIVELY = 1 << 27  # it ages, reacts or swirls
RISING = 1 << 28  # its velocity is upward
SUPPORTED = 1 << 29  # this place rests on a solid, through powder and liquid alone
GROUNDED = 1 << 30  # this place rests on a solid, through powder alone
FOOTING = SUPPORTED | GROUNDED

AIR, STONE, SAND, WATER, OIL = range(5)
MAX_MATERIALS = 200

# Mass. Pressure is the weight on a cell's floor, in the mass of water that weighs as much; 0 is unknown.
FULL = 2048
HALF = FULL // 2
FILM = FULL // 16  # less does not spread onto dry ground
MASS_SLACK = 4  # smaller differences are left alone, so that liquid comes to rest
PRESSURE_SLACK = FULL // 8  # the same for pressures within a segment of a row
PIPE_SLACK = FULL // 4  # the same where liquid is sealed, and would take long to seep level
MEAN_SLACK = 16  # a sealed cell this near the mean pressure of its row keeps its own
MAX_PRESSURE = (1 << 24) - 1
SEALED = 1 << 24  # the liquid's column has no free surface
WATER_WEIGHT = 256
MOST_LIFTED = 8  # cells of powder and gas, with the air above them, that rising liquid can lift
WALL = -1  # in place of the pressure at an outlet

# Liquid in pores can drive itself round for ever, so a place there stagnates while its pressure gets nowhere.
LEVEL_SHIFT = 25  # 3 bits: its pressure when it began to, in steps of 1 << LEVEL_STEP, modulo 8
LEVEL_STEP = 10
STALE_SHIFT = 28  # 3 bits: how far it has got
STAGNANT = 7
STAGNATION = 63 << LEVEL_SHIFT
STALING = 32  # the mean number of pushes that make it one more stale
FRESHENING = 256  # a faster current than this ends it
STRAIN = FULL // 64  # so does a change of pressure, but not in a sealed cell this far from full

# Velocity
SPEED_SHIFT = 12
SPEED = 1 << SPEED_SHIFT  # one cell a step
REACH = 4  # the most cells that anything moves along one axis in a step
WINDOW = 8  # a power of two that covers a falling cell and all that it can touch
MAX_SPEED = REACH * SPEED
GRAVITY = SPEED // 16
GOLDEN = 2531  # SPEED by the golden ratio: adding it each step rounds speeds up and down evenly
THRUST = GRAVITY * WATER_WEIGHT // FULL  # velocity by weight, from a unit of pressure across one cell
BED_DRAG = SPEED // 64  # the share of its velocity that liquid loses to the ground in a step
LEAST_PUSH = 2  # from a slope in open liquid. Friction takes 1, and seepage alone levels a lake too slowly
SHALLOW = 64  # cells. Deeper liquid is slowed under a rough surface, or its crests would keep it rough

# Temperature
DEGREE = 8
HEAT_SLACK = 2 * DEGREE
NEVER = 1 << 20  # a temperature that no cell reaches

# One thread owns each segment of a row. Segments and blocks repeat after PERIOD steps, and any cell that a
# random draw could change stirs its brick. So a brick that has not stirred for PERIOD steps is at rest.
SEGMENT = 32
TAPER = 8  # cells over which a current fades towards each end of a segment
PERIOD = 8

# The table starts with settings, then has a row of traits for each state, and then the reactions.
CERTAIN = 1 << 16
EROSION, WIND_X, WIND_Z, OPEN_SKY, BLAST_STATE, STATE_COUNT = range(6)
FIRST_ROW = 16
ROW = 16
FRESH = 0  # the matter word of a new, full cell
WEIGHT = 1  # of a full cell, where water's is WATER_WEIGHT
RANK = 2  # its place in the order of density
DRAG = 3  # the share of its velocity, in SPEED, that a liquid loses in a step
WARMTH = 4  # its temperature when new
KEEPS_WARM = 5  # 1 if it holds that temperature
CONDUCTION = 6  # the share of a difference in temperature, in CERTAIN, that passes at a meeting
AGEING = 7  # ages in a step, in CERTAIN
REMAINS = 8  # the state that it leaves at the end of its life
RESIDUE = 9  # the state that it leaves instead, by chance
RESIDUE_CHANCE = 10
HEATED_AT, HEATED_INTO, COOLED_AT, COOLED_INTO = range(11, 15)
OTHER_LOOK = 15  # its palette index while it burns or, for a liquid, while it is not full
PAIRS = FIRST_ROW + STATES * ROW  # [state, state]: where the outcomes of a meeting start, and FEEDS_ bits
FEEDS_FIRST = 1 << 29
FEEDS_SECOND = 1 << 30
OUTCOME = 3  # words in an outcome: its threshold and two states. A threshold of 0 ends a list

# Ways to draw
SIDE_ON, IN_DEPTH, HEAT_MAP = range(3)
AT_AIR_TEMPERATURE = 128  # an index of the heat map

# A brick's entry in the table of homes; the record of a home; and the status. See storage.py.
ACTIVE, OPEN, HOME_AT = 1, 2, 2
BRICK_HELD, STIRRED, WANTED, OPENED, PACKED = range(5)
WET, REACTING = 5, 6  # on a GPU, the last step in which it had liquid to weigh, and blocks to step
BUSY = 7  # a bit for each of its levels that a step must read: see survey.c and cpu/homes.py
HOLDS_RISING, HOLDS_LOAD, HOLDS_LIVELY = 1 << 16, 1 << 17, 1 << 18  # in BUSY
RECORD = 8
HOMES_USED, HALTED_AT, LAST_AWAKE_AT = range(3)
ESCAPED = 4  # for each kind, the mass that has left through the sky: a low word and a high one

CONSTANTS: dict[str, int | float | str] = {name: value for name, value in globals().items() if name.isupper()}
