// Gives the air its footing in each brick that has just been opened or edited, or lies on one that has.
// Nothing stores that footing, since it follows from the cell below.
#include "sandbox/cell.h"

void run(PARAMS) {
    int home = group_index;
    if (RECORD_OF(home, OPENED) == 0) return;
    ivec3 origin = origin_of(ARGS, home), down = ivec3(0, -1, 0);
    int under = origin.y > 0 ? home_at(ARGS, origin + down) : 0;
    if (RECORD_OF(home, OPENED) != clock && RECORD_OF(under, OPENED) != clock) return;
    RECORD_OF(home, PACKED) = 0;
    for (int index = local_id.x; index < SLICES * SLICE; index += GROUP) {
        ivec3 place = origin + ivec3(index % BRICK, index / BRICK % BRICK, index / SLICE);
        int at = cell_at(ARGS, place), cell = words[at];
        if (!is_air(cell) || (place.y > 0 && home_at(ARGS, place + down) == 0)) continue;
        words[at] = (cell & ~FOOTING) | (place.y == 0 ? FOOTING : footing_on(words[cell_at(ARGS, place + down)]));
    }
}
