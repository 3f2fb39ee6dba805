// Copies whole bricks from a buffer to chosen places in a volume, a group a brick.
#pragma group 4 16
#pragma volume cells
#pragma readonly int wanted
#pragma readonly uint gathered

void run(PARAMS) {
    ivec3 counts = (cells_size + (BRICK - 1)) / BRICK;
    int brick = wanted[group_index];
    int x = brick % counts.x * BRICK + local_id.x * 4;
    int y = brick / counts.x % counts.y * BRICK + local_id.y;
    int z = brick / (counts.x * counts.y) * BRICK;
    for (int layer = 0; layer < BRICK; layer++)
        store_voxels4(cells, x, y, z + layer, gathered[((group_index * BRICK + layer) * BRICK + local_id.y) * 4 + local_id.x]);
}
