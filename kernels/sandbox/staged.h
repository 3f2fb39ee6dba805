// Makes cell.h work on a copy of STAGED cells of a line. They are read and changed many
// times, and each time would be a wait for the device's memory.
// The kernel declares `staged`, in which SPACING such copies lie side by side.

#define AT(j) (((j) & (STAGED - 1)) * SPACING + local_id.x % SPACING)
#define WORD_OF(at, word) staged[(at) + (word) * STAGED * SPACING]
#define MATTER_OF(at) WORD_OF(at, 0)
#define DRIFT_OF(at) WORD_OF(at, 1)
#define HEAT_OF(at) WORD_OF(at, 2)
#define LOAD_OF(at) WORD_OF(at, 3)

// The sign of a copy's matter says that it must be stored, and its brick stirred.
#define CHANGED (-2147483647 - 1)
#define PLACE_BITS (FOOTING | CHANGED)
#define STIR(j) MATTER_OF(AT(j)) |= CHANGED

#include "sandbox/line.h"

// These take the three words that move with the matter.
void stage(PARAMS, int j, ivec3 cell) {
    int at = AT(j);
    MATTER_OF(at) = cell.x;
    DRIFT_OF(at) = cell.y;
    HEAT_OF(at) = cell.z;
}

ivec3 staged_cell(PARAMS, int at) { return ivec3(MATTER_OF(at), DRIFT_OF(at), HEAT_OF(at)); }
ivec3 stored_cell(PARAMS, int at) { return ivec3(words[at], words[at + DRIFT], words[at + HEAT]); }

void store_cell(PARAMS, int at, ivec3 cell) {
    words[at] = cell.x & ~CHANGED;
    words[at + DRIFT] = cell.y;
    words[at + HEAT] = cell.z;
}
