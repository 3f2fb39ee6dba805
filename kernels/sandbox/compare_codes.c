// Lists the cells whose codes are not those that are known, which it brings up to date. A group takes a brick.
// The list starts with its length, and then has an x, a y, a z and a code for each cell. If that passes its
// room, the rest are left for another launch. A closed brick is listed once, as its number and CLOSED.
#pragma readonly ivec2 chosen
#pragma buffer int known found
#pragma scalar int room
#include "sandbox/cell.h"

int code_of(PARAMS, int cell) {
    int code = (cell & KIND_BITS) >> KIND_SHIFT | (cell & BURNING) * ALIGHT;
    if (phase_of(cell) != phase_of(trait_of(ARGS, cell, FRESH))) code |= FALLEN;
    return phase_of(cell) == LIQUID && mass_of(cell) < HALF ? code | THIN : code;
}

bool list_cell(PARAMS, ivec3 place, int code) {
    int row = 1 + atomicAdd(found[0], 1);
    if (row > room) return false;
    found[4 * row] = place.x;
    found[4 * row + 1] = place.y;
    found[4 * row + 2] = place.z;
    found[4 * row + 3] = code;
    return true;
}

void run(PARAMS) {
    int brick = chosen[group_index].x, first = chosen[group_index].y * (BRICK * SLICE / 2);
    int home = homes[brick] >> HOME_AT;
    if (home == 0 && local_id.x == 0) list_cell(ARGS, ivec3(brick, 0, 0), CLOSED);
    ivec3 origin = origin_of(ARGS, home);
    for (int pair = local_id.x; pair < BRICK * SLICE / 2 && home != 0; pair += GROUP) {
        int before = known[first + pair], after = before;
        for (int side = 0; side < 2; side++) {
            int index = 2 * pair + side, old = before >> (16 * side) & 0xFFFF;
            int code = code_of(ARGS, words[(home << HOME_SHIFT) + index / SLICE * (WORDS * SLICE) + index % SLICE]);
            ivec3 place = origin + ivec3(index % BRICK, index / BRICK % BRICK, index / SLICE);
            if (code != old && list_cell(ARGS, place, code)) after ^= (code ^ old) << (16 * side);
        }
        if (after != before) known[first + pair] = after;
    }
}
