// Copies chosen bricks of a volume to a buffer, a group a brick.
#pragma group 4 16
#pragma readonly_volume cells
#pragma readonly int wanted
#pragma buffer uint gathered
#pragma scalar int layers

void run(PARAMS) {
    ivec3 counts = (cells_size + (BRICK - 1)) / BRICK;
    int brick = wanted[group_index];
    int x = brick % counts.x * BRICK + local_id.x * 4;
    int y = brick / counts.x % counts.y * BRICK + local_id.y;
    for (int layer = 0; layer < layers; layer++) {
        int z = brick / (counts.x * counts.y) * BRICK + layer;
        uint word = 0u;
        for (int i = 0; i < 4; i++)
            if (x + i < cells_size.x && y < cells_size.y && z < cells_size.z)
                word |= load_voxel(cells, x + i, y, z) << (8 * i);
        gathered[((group_index * layers + layer) * BRICK + local_id.y) * 4 + local_id.x] = word;
    }
}
