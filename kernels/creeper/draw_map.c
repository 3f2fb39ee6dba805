// Brings the map view up to date.
#pragma group GROUP
#pragma readonly uint words
#pragma volume looks, heights
#include "creeper/looks.h"

void run(PARAMS) {
    int x = global_id.x, z = global_id.y;
    if (x >= looks_size.x) return;
    uint word = words[z * looks_size.x + x], terrain = word >> TERRAIN_SHIFT;
    uint look = uint(ground_look(ARGS, int(terrain)) + wetness_of(ARGS, int(word) & FLUID_MASK));
    if (look != load_voxel(looks, x, z, 0)) {
        store_voxel(looks, x, z, 0, look);
        touch_brick(looks, x, z, 0);
    }
    if (terrain != load_voxel(heights, x, z, 0)) {
        store_voxel(heights, x, z, 0, terrain);
        touch_brick(heights, x, z, 0);
    }
}
