// Makes new, still cells from a list of codes, in those of its bricks that are open. A group takes a brick.
#pragma readonly int listed cells
#include "sandbox/cell.h"

void run(PARAMS) {
    int home = homes[listed[2 * group_index + 1]] >> HOME_AT, last = home != 0 ? listed[2 * group_index + 2] : 0;
    if (home != 0 && local_id.x == 0) RECORD_OF(home, OPENED) = clock;
    for (int n = listed[2 * group_index] + local_id.x; n < last; n += GROUP) {
        int index = cells[n] % (BRICK * SLICE), code = cells[n] >> VALUE_AT, kind = code & KIND;
        int at = (home << HOME_SHIFT) + index / SLICE * (WORDS * SLICE) + index % SLICE;
        int state = kind << KIND_SHIFT | ((code & ALIGHT) != 0 && kind != AIR ? BURNING : 0);
        int cell = trait_of(ARGS, state, FRESH);
        words[at] = (code & FALLEN) != 0 && phase_of(cell) == SOLID ? cell ^ SOLID ^ POWDER : cell;
        words[at + DRIFT] = 0;
        words[at + HEAT] = halves(0, trait_of(ARGS, state, WARMTH));
        words[at + LOAD] = 0;
    }
}
