// Draws the palette indices or the shades of a run of homes into a paged volume, a group a home. It passes over
// those that have been neither stirred, opened nor written since a clock.
#pragma scalar int first_home since shades
#define ONLY_CHANGES
#include "sandbox/look.h"
#include "store/paged_volume.h"

uint four_looks(PARAMS, int at) {
    uint word = 0u;
    for (int x = 0; x < 4; x++) {
        ivec2 look = look_of(ARGS, at + x);
        word |= uint(shades != 0 ? look.y : look.x) << (8 * x);
    }
    return word;
}

void run(PARAMS) {
    int home = first_home + group_index;
    if (max(RECORD_OF(home, STIRRED), RECORD_OF(home, OPENED)) < since) return;
    int at = (home << HOME_SHIFT) + local_id.x / BRICK * (WORDS * SLICE) + local_id.x % BRICK * BRICK;
    uvec4 row = uvec4(four_looks(ARGS, at), four_looks(ARGS, at + 4),
                      four_looks(ARGS, at + 8), four_looks(ARGS, at + 12));
    put_brick(ARGS, RECORD_OF(home, BRICK_HELD), row);
}
