// Gives one type to the cells of a box whose bits are set in a mask.
#pragma group 16 16
#pragma volume cells
#pragma readonly uint mask
#pragma scalar ivec3 low
#pragma scalar ivec3 extent
#pragma scalar uint kind

void run(PARAMS) {
    ivec3 at = global_id;
    if (at.x >= extent.x || at.y >= extent.y) return;
    uint bit = uint(at.z * extent.y + at.y) * uint(extent.x) + uint(at.x);
    if (((mask[bit >> 5] >> (bit & 31u)) & 1u) == 0u) return;
    at += low;
    store_voxel(cells, at.x, at.y, at.z, kind);
    touch_brick(cells, at.x, at.y, at.z);
}
