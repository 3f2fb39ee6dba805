// Zeroes a volume.
#pragma group 16 16
#pragma volume cells

void run(PARAMS) {
    ivec3 at = global_id;
    if (at.x * 4 < cells_size.x && at.y < cells_size.y) store_voxels4(cells, at.x * 4, at.y, at.z, 0u);
}
