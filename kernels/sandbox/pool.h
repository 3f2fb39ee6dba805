// What lies on pooled liquid. A run is pooled liquid with nothing else between.
#define AXIS 1
#pragma buffer int status
#include "sandbox/line.h"

bool blocks_lifting(int cell) { return phase_of(cell) == SOLID || phase_of(cell) == LIQUID; }

// Whether a cell on a run seals it, if it cannot be lifted.
bool seals(int cover) { return phase_of(cover) != GAS && (cover & RISING) == 0; }

// How much the liquid at the top of a run can rise: the place of the air that what lies on it would move into, or
// -1. Only a little gas or powder can be lifted.
int headroom(PARAMS, ivec4 line, int top) {
    for (int y = top; y < min(top + MOST_LIFTED, size.y); y++) {
        int cell = MATTER_OF(AT(y));
        if (is_air(cell)) return is_wanted(ARGS, AT(y) >> HOME_SHIFT) ? y : -1;
        if (blocks_lifting(cell)) return -1;
    }
    return -1;
}

bool is_sealed(PARAMS, ivec4 line, int top) {
    return top == size.y || (seals(MATTER_OF(AT(top))) && headroom(ARGS, line, top) < 0);
}

bool is_wet(PARAMS, int home) { return RECORD_OF(home, WET) == clock && is_wanted(ARGS, home); }

// The foot of this thread's column in its brick, if the brick is wet in this step. Otherwise it is outside the world.
ivec3 own_foot(PARAMS) {
    int home = thread_index / (BRICK * SLICES), column = thread_index % (BRICK * SLICES);
    if (home >= capacity || !is_wet(ARGS, home)) return ivec3(-1, -1, -1);
    return origin_of(ARGS, home) + ivec3(column % BRICK, 0, column / BRICK);
}
