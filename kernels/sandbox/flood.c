// Grows a fill's region both ways along AXIS, a thread a line.
#include "sandbox/grid.h"
#pragma buffer int grew
#pragma scalar ivec3 start

int seen_as(int cell) { return cell >= 0 && mass_in(cell) < HALF ? AIR : kind_of(cell); }

void run(PARAMS) {
    ivec3 lines = extent * (ivec3(1, 1, 1) - AXIS_STEP) + AXIS_STEP;
    if (thread_index >= lines.x * lines.y * lines.z) return;
    int first = index_of(ARGS, place_in(lines, thread_index)), stride = index_of(ARGS, AXIS_STEP);
    int source = index_of(ARGS, start + ivec3(1, 1, 0)), wanted = seen_as(cells[source]);
    bool inside = false;
    for (int j = 1 - AXIS_LENGTH; j < AXIS_LENGTH; j++) {
        int at = first + int(abs(j)) * stride;
        inside = (inside || at == source || pressures[at] >= MARKED) && seen_as(cells[at]) == wanted;
        if (inside && pressures[at] < MARKED) {
            pressures[at] = MARKED;
            grew[0] = 1;
        }
    }
}
