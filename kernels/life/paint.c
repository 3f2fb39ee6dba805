// Sets the masked cells of a box of words to one value.
#pragma group GROUP_X GROUP_Y
#pragma buffer uint cells
#pragma volume shown
#pragma readonly uint masks
#pragma scalar ivec3 corner, extent
#pragma scalar uint cell

void run(PARAMS) {
    ivec3 at = global_id;
    if (at.x >= extent.x || at.y >= extent.y) return;
    uint mask = masks[(at.z * extent.y + at.y) * extent.x + at.x];
    if (mask == 0u) return;
    at += corner;
    int index = (at.z * shown_size.y + at.y) * ((shown_size.x + 3) >> 2) + at.x;
    uint word = (cells[index] & ~mask) | (cell * 0x01010101u & mask);
    cells[index] = word;
    store_voxels4(shown, at.x * 4, at.y, at.z, word);
    touch_brick(shown, at.x * 4, at.y, at.z);
}
