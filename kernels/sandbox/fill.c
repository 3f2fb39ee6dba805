// Makes new cells throughout the region that flood.c has marked.
#include "sandbox/grid.h"
#pragma scalar int word

void run(PARAMS) {
    int at = thread_index;
    if (at >= extent.x * extent.y * extent.z || pressures[at] < MARKED) return;
    cells[at] = word;
    pressures[at] = 0;
}
