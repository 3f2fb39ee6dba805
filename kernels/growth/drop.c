// Moves those of some sleeping bricks that hold only background to the shared page, and lists them.
#pragma group 64
#pragma scalar int job_count
#include "growth/table.h"
#include "growth/report.h"

void run(PARAMS) {
    int job = group_index * 64 + local_id.x;
    if (job >= job_count) return;
    int brick = jobs[job].x;
    uint held = 0u;
    for (int slab = 0; slab < SLABS; slab++) held |= ENTRY(brick, 0, slab).y;
    if ((held & uint(VARIED)) != 0u) return;
    for (int i = 0; i < 2 * SLABS; i++) ENTRY(brick, i / SLABS, i % SLABS) = uvec2(uint(BACKGROUND), 0u);
    list_brick(ARGS, brick);
}
