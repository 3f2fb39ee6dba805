// Sets a list of distinct cells, each an x, a y and a z, to one byte.
#pragma group GROUP
#pragma buffer uint cells
#pragma volume shown
#pragma readonly int points
#pragma scalar int count
#pragma scalar uint cell

void run(PARAMS) {
    int i = group_index * GROUP + local_id.x;
    if (i >= count) return;
    int x = points[3 * i], y = points[3 * i + 1], z = points[3 * i + 2];
    int index = (z * shown_size.y + y) * ((shown_size.x + 3) >> 2) + (x >> 2), shift = 8 * (x & 3);
    // Other threads may be changing the word's other bytes. Adding the difference leaves those alone.
    atomicAdd(cells[index], (cell - ((cells[index] >> shift) & 255u)) << shift);
    store_voxel(shown, x, y, z, cell);
    touch_brick(shown, x, y, z);
}
