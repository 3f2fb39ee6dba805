// Brings the 3D relief up to date. `drawn` says how each column was last drawn, so most are left alone.
#pragma group GROUP
#pragma readonly uint words
#pragma buffer int drawn
#pragma volume relief
#include "creeper/looks.h"

void run(PARAMS) {
    int x = global_id.x, z = global_id.y, cell = z * relief_size.x + x;
    if (x >= relief_size.x) return;
    int terrain = int(words[cell] >> TERRAIN_SHIFT), fluid = int(words[cell]) & FLUID_MASK;
    int top = terrain + (fluid + FULL - FILM) / FULL, wetness = wetness_of(ARGS, fluid);
    int before = drawn[cell], column = top << 16 | wetness << 8 | terrain;
    if (column == before) return;
    drawn[cell] = column;
    for (int y = min(terrain, before & 255); y < min(max(top, before >> 16), relief_size.y); y++) {
        int look = y < terrain ? ground_look(ARGS, y + 1) : ground_look(ARGS, terrain) + wetness;
        store_voxel(relief, x, y, z, y < top ? look : 0);
        touch_brick(relief, x, y, z);
    }
}
