// Raises a map into a relief, a thread a column. voxca/automata/river/relief.py describes the arguments.
#pragma group 64 4
#pragma volume types, shade, looks, tints, ground, surface
#pragma readonly uint strata
#pragma scalar int unit

void run(PARAMS) {
    int x = global_id.x, z = global_id.y;
    if (x >= types_size.x || z >= types_size.z) return;
    uint look = load_voxel(looks, x, z, 0), tint = load_voxel(tints, x, z, 0);
    int bed = int(load_voxel(ground, x, z, 0)) * unit;
    int end = min(max(bed, int(load_voxel(surface, x, z, 0)) * unit), types_size.y);
    int start = min(bed, end - 1);
    for (int y = 0; y < types_size.y; y++) {
        bool top = y >= start && y < end;
        uint new_type = top ? look : y < start ? strata[y] : 0u;
        uint new_shade = top ? tint : 0u;
        if (load_voxel(types, x, y, z) != new_type) {
            store_voxel(types, x, y, z, new_type);
            touch_brick(types, x, y, z);
        }
        if (load_voxel(shade, x, y, z) != new_shade) {
            store_voxel(shade, x, y, z, new_shade);
            touch_brick(shade, x, y, z);
        }
    }
}
