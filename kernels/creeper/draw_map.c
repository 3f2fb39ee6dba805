// Brings the map up to date. A cell's look is that of its ground, plus an offset for how wet it is.
#pragma group GROUP
#pragma readonly uint words, grounds, wetness
#pragma volume looks, heights

void run(PARAMS) {
    int x = global_id.x, z = global_id.y;
    if (x >= looks_size.x) return;
    uint word = words[z * looks_size.x + x], terrain = word >> TERRAIN_SHIFT;
    uint look = grounds[terrain] + wetness[min((int(word) & FLUID_MASK) / FILM, DEEPEST)];
    if (look != load_voxel(looks, x, z, 0)) {
        store_voxel(looks, x, z, 0, look);
        touch_brick(looks, x, z, 0);
    }
    if (terrain != load_voxel(heights, x, z, 0)) {
        store_voxel(heights, x, z, 0, terrain);
        touch_brick(heights, x, z, 0);
    }
}
