// Makes new cells wherever a mask over a box, a bit a cell, is set.
#include "sandbox/grid.h"
#pragma readonly uint mask
#pragma scalar ivec3 low, sides
#pragma scalar int word

void run(PARAMS) {
    int bit = thread_index;
    if (bit >= sides.x * sides.y * sides.z || ((mask[bit / 32] >> (bit % 32)) & 1u) == 0u) return;
    ivec3 at = low + place_in(sides, bit) + ivec3(1, 1, 0);
    cells[index_of(ARGS, at)] = word;
    pressures[index_of(ARGS, at)] = 0;
    stir(ARGS, at);
}
