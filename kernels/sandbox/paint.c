// Makes new cells in open bricks wherever a mask, a bit a cell, is set. A group takes a brick.
#pragma readonly int chosen, bits
#pragma scalar int kind, replaces
#include "sandbox/cell.h"

void run(PARAMS) {
    int home = chosen[group_index], state = kind << KIND_SHIFT;
    for (int index = local_id.x; index < SLICES * SLICE; index += GROUP) {
        int bit = group_index * SLICES * SLICE + index;
        int at = (home << HOME_SHIFT) + index / SLICE * (WORDS * SLICE) + index % SLICE;
        if (((bits[bit / 32] >> (bit % 32)) & 1) == 0 || (replaces == 0 && phase_of(words[at]) != GAS)) continue;
        words[at] = trait_of(ARGS, state, FRESH);
        words[at + DRIFT] = 0;
        words[at + HEAT] = halves(0, trait_of(ARGS, state, WARMTH));
        words[at + LOAD] = 0;
    }
}
