// Fills each of a volume's first bricks with its own index, a group a brick.
#pragma group 4 16 4
#pragma volume cells

void run(PARAMS) {
    ivec3 counts = cells_size / BRICK;
    int x = group_index % counts.x * BRICK + local_id.x * 4;
    int y = group_index / counts.x % counts.y * BRICK + local_id.y;
    int z = group_index / (counts.x * counts.y) * BRICK + local_id.z * 4;
    for (int layer = 0; layer < 4; layer++) store_voxels4(cells, x, y, z + layer, uint(group_index) * 0x01010101u);
}
